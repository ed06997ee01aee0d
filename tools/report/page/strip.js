// Paints spans of blocks one after another on a canvas, wrapped into rows. A span is {block, offset, size}.
import {findRangeIndices, getRangeEnd, kindNames} from "./blocks.js";
import {findPartitionPoint} from "./numbers.js";

/** Assigns each span the pixels [start, start + length) of a line that wraps at `width`. */
export function computeStripLayout(spans, width, bytesPerPixel) {
  // A block stays visible however small it is, unless there are too many for that.
  const spacing = spans.length <= 5000 ? 3 : 0;
  let totalLength = 0;
  const segments = spans.map(span => {
    const start = totalLength,
      length = spacing ? Math.max(Math.round(span.size / bytesPerPixel), 2) : span.size / bytesPerPixel;
    totalLength += length + spacing;
    return {span, start, length};
  });
  const rowCount = Math.max(1, Math.ceil((totalLength - spacing) / width));
  const rowPitch = rowCount > 40 ? 11 : 23;
  return {segments, width, rowCount, rowPitch, rowHeight: rowPitch - 3};
}

const toStripPixel = ({span, start, length}, offset) =>
  start + Math.min(Math.max(offset - span.offset, 0) / span.size, 1) * length;

/** The rectangles, one for each row, that cover the pixels [from, to). */
function listStripRectangles({width, rowPitch, rowHeight}, from, to) {
  const rectangles = [];
  for (let row = Math.floor(from / width); row * width < to; ++row) {
    const x = Math.max(from - row * width, 0);
    rectangles.push({x, y: row * rowPitch, width: Math.min(to - row * width, width) - x, height: rowHeight});
  }
  return rectangles;
}

/** The rectangles that show `range` of `block`. */
export function listRangeRectangles(layout, block, range) {
  const segment = layout.segments.find(({span}) => span.block === block);
  if (!segment) return [];
  return listStripRectangles(layout, toStripPixel(segment, range.offset), toStripPixel(segment, getRangeEnd(range)));
}

/** The {block, from, to} that the pixel at (x, y) covers, or null. */
export function locateStripPixel({segments, width, rowPitch}, x, y) {
  const pixel = Math.floor(y / rowPitch) * width + Math.floor(x);
  const segment = segments[findPartitionPoint(segments, ({start, length}) => start + length > pixel)];
  if (!segment || segment.start >= pixel + 1) return null;
  const {span, start, length} = segment;
  const toOffset = position => span.offset + (Math.max(0, position - start) / length) * span.size;
  return {block: span.block, from: toOffset(pixel), to: toOffset(pixel + 1)};
}

/** `matches` is null, or by resource whether it passes the filter. The others are dimmed. */
export function paintStrip(canvas, layout, matches) {
  const {segments, width, rowCount, rowPitch} = layout;
  canvas.width = width * devicePixelRatio;
  canvas.height = rowCount * rowPitch * devicePixelRatio;
  canvas.style = `width: ${width}px; height: ${rowCount * rowPitch}px`;
  const context = canvas.getContext("2d"),
    style = getComputedStyle(document.body);
  context.scale(devicePixelRatio, devicePixelRatio);
  const colors = [...kindNames.map((_, kind) => `--kind-${kind}`), "--dimmed", "--free", "--empty"].map(name =>
    style.getPropertyValue(name),
  );
  const [dimmedIndex, freeIndex, emptyIndex] = [0, 1, 2].map(index => kindNames.length + index);

  /** `bottom` and `top` are fractions of the row's height. */
  function fillPixels(colorIndex, from, to, bottom = 0, top = 1) {
    context.fillStyle = colors[colorIndex];
    for (const box of listStripRectangles(layout, from, to))
      context.fillRect(box.x, box.y + (1 - top) * box.height, box.width, (top - bottom) * box.height);
  }

  // What is too narrow to paint adds to its pixel's column, so the number of fills is bounded by the pixels.
  const coverages = colors.map(() => new Float32Array(rowCount * width + 1));
  function addCoverage(colorIndex, from, to) {
    for (let pixel = Math.floor(from); pixel < to; ++pixel)
      coverages[colorIndex][pixel] += Math.min(to, pixel + 1) - Math.max(from, pixel);
  }
  for (const segment of segments) {
    const {
      span: {block, offset, size},
      start,
      length,
    } = segment;
    const backgroundIndex = block.ranges.length ? freeIndex : emptyIndex;
    if (length >= 1) fillPixels(backgroundIndex, start, start + length);
    else addCoverage(backgroundIndex, start, start + length * (1 - block.liveBytes / block.size));
    for (const range of block.ranges.slice(...findRangeIndices(block, offset, offset + size))) {
      const from = toStripPixel(segment, range.offset),
        to = toStripPixel(segment, getRangeEnd(range));
      const colorIndex = matches && !matches[range.resource] ? dimmedIndex : range.kind;
      if (to - from >= 3) fillPixels(colorIndex, from, range.size === block.size ? to : to - 0.6);
      else addCoverage(colorIndex, from, to);
    }
  }
  for (let pixel = 0; pixel < rowCount * width; ++pixel) {
    let bottom = 0;
    coverages.forEach((coverage, colorIndex) => {
      if (!coverage[pixel]) return;
      // A match stays visible however small it is.
      const top = Math.min(1, bottom + Math.max(coverage[pixel], matches && colorIndex < dimmedIndex ? 0.5 : 0));
      fillPixels(colorIndex, pixel, pixel + 1, bottom, top);
      bottom = top;
    });
  }
}
