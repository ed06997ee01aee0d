// Each allocator's line style, which is the same in every chart and table.
import {createHtml, createSvg} from "../dom.js";

const seriesColorCount = 8;
const dashPatterns = ["none", "7 3", "2 3", "8 3 2 3", "14 4", "8 3 2 3 2 3"];

/** Maps each allocator to its CSS. The colors repeat with another dash pattern. */
export const createSeriesStyles = ranking =>
  new Map(
    ranking.map(({algorithm}, index) => [
      algorithm,
      `color: var(--series-${index % seriesColorCount}); ` +
        `stroke-dasharray: ${dashPatterns[Math.floor(index / seriesColorCount) % dashPatterns.length]}`,
    ]),
  );

export const createSeriesLabel = (style, label) =>
  createHtml(
    "span",
    {},
    createSvg("svg", {class: "sample", "aria-hidden": true}, createSvg("path", {d: "M0 5h24", style})),
    label,
  );
