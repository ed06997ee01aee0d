// A treemap of the live bytes by tag, and within each tag by name.
import {createHtml, formatBoxStyle, setChildren} from "../dom.js";
import {formatBytes, formatCount, formatShare} from "../format.js";
import {computeSum} from "../numbers.js";
import {attachTooltip, showFocusTooltip} from "../tooltip.js";
import {createButton} from "../widgets.js";

const treemapHeight = 340;
const treemapHeaderHeight = 24;

/**
 * The squarified layout of Bruls, Huizing and van Wijk. `tiles` have positive `bytes`, about in descending order.
 * Returns a box for each.
 */
function computeTreemapBoxes(tiles, {x, y, width, height}) {
  const areaPerByte = (width * height) / computeSum(tiles.map(tile => tile.bytes));
  const areas = tiles.map(tile => tile.bytes * areaPerByte),
    boxes = [];
  while (boxes.length < tiles.length) {
    const side = Math.min(width, height),
      first = boxes.length;
    const computeWorstAspect = end => {
      const rowAreas = areas.slice(first, end),
        square = (computeSum(rowAreas) / side) ** 2;
      return Math.max(...rowAreas.map(area => Math.max(area / square, square / area)));
    };
    let end = first + 1;
    while (end < tiles.length && computeWorstAspect(end + 1) <= computeWorstAspect(end)) ++end;

    const thickness = computeSum(areas.slice(first, end)) / side,
      isColumn = width >= height;
    let position = isColumn ? y : x;
    for (const area of areas.slice(first, end)) {
      const length = area / thickness;
      boxes.push(
        isColumn
          ? {x, y: position, width: thickness, height: length}
          : {x: position, y, width: length, height: thickness},
      );
      position += length;
    }
    if (isColumn) [x, width] = [x + thickness, width - thickness];
    else [y, height] = [y + thickness, height - thickness];
  }
  return boxes;
}

/** Tiles {label, text, bytes} for `entries` of [label, bytes]. Those under `minBytes` merge into one without a label. */
function createTiles(entries, minBytes, attribute) {
  const {large = [], small = []} = Object.groupBy(entries, ([, bytes]) => (bytes >= minBytes ? "large" : "small"));
  const tiles = [...large, ...(small.length === 1 ? small.splice(0) : [])]
    .sort((lhs, rhs) => rhs[1] - lhs[1])
    .map(([label, bytes]) => ({label, bytes, text: label || `(no ${attribute})`}));
  tiles.push({
    bytes: computeSum(small.map(([, bytes]) => bytes)),
    text: `(${formatCount(small.length)} smaller ${attribute}s)`,
  });
  return tiles.filter(tile => tile.bytes > 0);
}

/** Maps each tag to a map from name to bytes. */
function sumBytesByTagAndName({labels, tag: tags, name: names, own_bytes: sizes}) {
  const totals = new Map();
  sizes.forEach((size, resource) => {
    const tag = labels[tags[resource]],
      name = labels[names[resource]];
    if (!totals.has(tag)) totals.set(tag, new Map());
    totals.get(tag).set(name, (totals.get(tag).get(name) ?? 0) + size);
  });
  return totals;
}

/** A tile calls `onSelect({tag, name})`, with the attributes that it has. */
export function createTreemap(resources, liveBytes, onSelect) {
  const totals = sumBytesByTagAndName(resources);
  const tagEntries = [...totals].map(([tag, names]) => [tag, computeSum([...names.values()])]);
  const element = createHtml("div", {class: "treemap", style: `height: ${treemapHeight}px`});

  function createTileElement(tile, box, className, attributes, parentText) {
    const lines = [tile.text, parentText, `${formatBytes(tile.bytes)}, ${formatShare(tile.bytes / liveBytes)} of live`];
    const hasText = box.width >= 44 && box.height >= 20;
    // A clipped size would read as another number. A tag's size is beside its text, and a name's is below.
    const hasSize = parentText ? box.width >= 66 && box.height >= 40 : box.width >= 76 + 8 * tile.text.length;
    const content = hasText && [
      createHtml("b", {}, tile.text),
      hasSize && createHtml("span", {}, formatBytes(tile.bytes)),
    ];
    const button = createButton(content, () => onSelect(attributes), {
      // The table of totals by name is the keyboard's route to the many inner tiles.
      class: className,
      style: formatBoxStyle(box),
      tabindex: parentText ? -1 : 0,
      "aria-label": lines.filter(Boolean).join(", "),
      keyup: event => event.key === "Tab" && showFocusTooltip(button, 0, treemapHeaderHeight, lines),
    });
    return attachTooltip(button, () => lines);
  }

  function drawTreemap() {
    const bounds = {x: 0, y: 0, width: element.clientWidth, height: treemapHeight};
    const minBytes = (liveBytes * 900) / (bounds.width * bounds.height); // 30 by 30 pixels
    const tagTiles = createTiles(tagEntries, minBytes, "tag");
    setChildren(
      element,
      computeTreemapBoxes(tagTiles, bounds).map((box, index) => {
        const tagTile = tagTiles[index],
          tag = tagTile.label;
        const inner = {
          x: box.x + 3,
          y: box.y + treemapHeaderHeight,
          width: box.width - 6,
          height: box.height - treemapHeaderHeight - 3,
        };
        const nameTiles =
          tag !== undefined && inner.width >= 40 && inner.height >= 24
            ? createTiles(totals.get(tag), minBytes, "name")
            : [];
        return createHtml(
          "div",
          {style: `--tile: var(${tag ? `--series-${index % 8}` : "--soft"})`},
          createTileElement(tagTile, box, "tag-tile", {tag}),
          computeTreemapBoxes(nameTiles, inner).map((nameBox, nameIndex) =>
            createTileElement(
              nameTiles[nameIndex],
              nameBox,
              "name-tile",
              {tag, name: nameTiles[nameIndex].label},
              tagTile.text,
            ),
          ),
        );
      }),
    );
  }
  return {element, drawTreemap};
}
