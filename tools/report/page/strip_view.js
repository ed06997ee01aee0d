// A strip with a tooltip, clicks, and an outline around the selection. A selection is {block, range}.
import {pickRange} from "./blocks.js";
import {createHtml, formatBoxStyle, getPointerPosition, setChildren} from "./dom.js";
import {formatCountedNoun} from "./format.js";
import {computeStripLayout, listRangeRectangles, locateStripPixel, paintStrip} from "./strip.js";
import {attachTooltip} from "./tooltip.js";

/** `describeSelection(selection)` returns lines of text. A click calls `onSelect(selection)`. */
export function createStripView({describeSelection, onSelect}) {
  let layout;
  const canvas = createHtml("canvas", {
    click: event => {
      const selection = findSelection(...getPointerPosition(canvas, event));
      if (selection) onSelect(selection);
    },
  });
  const outlines = createHtml("div", {});

  function findSelection(x, y) {
    const location = locateStripPixel(layout, x, y);
    return location && {block: location.block, ...pickRange(location.block, location.from, location.to)};
  }
  attachTooltip(canvas, (x, y) => {
    const selection = findSelection(x, y);
    return (
      selection && [
        selection.rangeCount > 1 && `The largest of ${formatCountedNoun(selection.rangeCount, "allocation")} here:`,
        ...describeSelection(selection),
      ]
    );
  });

  function drawSpans(spans, width, bytesPerPixel, matches) {
    layout = computeStripLayout(spans, width, bytesPerPixel);
    paintStrip(canvas, layout, matches);
  }

  /** Returns the first outline of the range, or else of the block, if this strip shows either. */
  function markSelection(selection) {
    const createOutlines = (className, range) =>
      range
        ? listRangeRectangles(layout, selection.block, range).map(box =>
            createHtml("i", {class: className, style: formatBoxStyle(box)}),
          )
        : [];
    const blockOutlines = createOutlines("block-outline", selection && {offset: 0, size: selection.block.size});
    const rangeOutlines = createOutlines("range-outline", selection?.range);
    setChildren(outlines, blockOutlines, rangeOutlines);
    return rangeOutlines[0] ?? blockOutlines[0];
  }
  return {element: createHtml("div", {class: "strip"}, canvas, outlines), drawSpans, markSelection};
}
