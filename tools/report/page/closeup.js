// The selected block, zoomed in far enough to show the selected range, and a description of that range.
import {formatBlockName, formatOccupancy, formatOffset, getRangeEnd} from "./blocks.js";
import {createHtml, setChildren} from "./dom.js";
import {formatBytes} from "./format.js";
import {clampNumber} from "./numbers.js";
import {createStripView} from "./strip_view.js";
import {createButton} from "./widgets.js";

const closeupRowCount = 4;

/** `stripHandlers` are those of `createStripView`. */
export function createCloseup(stripHandlers) {
  let selection, matches, span;
  const strip = createStripView(stripHandlers);
  const title = createHtml("h3", {}),
    spanText = createHtml("span", {});
  const details = createHtml("div", {id: "details", "aria-live": "polite"});
  const element = createHtml(
    "div",
    {id: "closeup"},
    title,
    strip.element,
    createHtml(
      "div",
      {class: "toolbar"},
      createButton("Zoom in", () => zoomTo(span.size / 4)),
      createButton("Zoom out", () => zoomTo(span.size * 4)),
      spanText,
    ),
    details,
  );
  const getPixelCount = () => closeupRowCount * strip.element.clientWidth;

  function drawSpan() {
    strip.drawSpans([span], strip.element.clientWidth, span.size / getPixelCount(), matches);
    strip.markSelection(selection);
    spanText.textContent =
      span.size === span.block.size ? "The whole block" : `${formatBytes(span.size)} from ${formatOffset(span.offset)}`;
  }

  /** Shows about `requestedSize` bytes around the start of the selected range. */
  function zoomTo(requestedSize) {
    const {block, range} = selection;
    const size = Math.min(Math.max(Math.ceil(requestedSize), 64), block.size);
    span = {block, size, offset: clampNumber(Math.floor((range?.offset ?? 0) - 0.375 * size), 0, block.size - size)};
    drawSpan();
  }

  function showSelection(newSelection, groupName, newMatches) {
    [selection, matches] = [newSelection, newMatches];
    element.hidden = !selection;
    if (!selection) return;
    const {block, range} = selection;
    setChildren(
      title,
      createHtml("span", {}, `${formatBlockName(block)} of ${groupName}`),
      createHtml("span", {}, formatOccupancy([block])),
    );
    setChildren(
      details,
      range &&
        stripHandlers
          .describeSelection(selection)
          .slice(0, -1)
          .map(line => createHtml("div", {}, line)),
    );
    const isRangeVisible =
      range &&
      span?.block === block &&
      (range.size / span.size) * getPixelCount() >= 3 &&
      range.offset < getRangeEnd(span) &&
      getRangeEnd(range) > span.offset;
    if (isRangeVisible) drawSpan();
    else zoomTo(range ? (range.size * getPixelCount()) / 12 : block.size);
  }
  return {element, showSelection};
}
