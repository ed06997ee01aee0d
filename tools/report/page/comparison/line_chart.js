// A chart with a line for each allocator, and a legend whose buttons select one.
import {createHtml, createKeyListener, createSvg, fillElement, getPointerPosition, setChildren} from "../dom.js";
import {clampNumber, computeMax, findMaxItem, listIndices} from "../numbers.js";
import {attachTooltip, showFocusTooltip} from "../tooltip.js";
import {createButton, createColorLabel} from "../widgets.js";
import {createChartFrame} from "./axes.js";
import {createSeriesLabel} from "./series.js";

/**
 * `series` are {allocator, style, values}, with a value at each of `positions`. `area` is an optional {label, values}.
 * `createYAxis(visibleSeries)` returns an axis, and `formatTitle(index)` the tooltip's first line.
 * A click or Enter calls `onActivate(position, tolerance)`, where `tolerance` is the extent of a few pixels.
 */
export function createLineChart({
  label,
  positions,
  series,
  area,
  xAxis,
  createYAxis,
  formatTitle,
  selection,
  onActivate,
}) {
  let frame,
    yAxis,
    visibleSeries,
    keyboardIndex = 0;
  const cursor = createSvg("line", {class: "cursor"});
  const toPosition = x => (x - frame.toX(0)) / (frame.toX(1) - frame.toX(0));
  const activatePosition = position => onActivate?.(position, toPosition(frame.toX(0) + 8));

  const describePoint = index => [
    formatTitle(index),
    ...visibleSeries
      .toSorted((lhs, rhs) => rhs.values[index] - lhs.values[index])
      .map(({allocator, style, values}) =>
        createSeriesLabel(style, `${allocator}: ${yAxis.formatValue(values[index])}`),
      ),
    area && createColorLabel("--free", `${area.label}: ${yAxis.formatValue(area.values[index])}`),
  ];
  function showPoint(index) {
    keyboardIndex = clampNumber(index, 0, positions.length - 1);
    showFocusTooltip(plot, frame.toX(positions[keyboardIndex]), 0, describePoint(keyboardIndex));
  }
  const plot = createHtml("div", {
    class: "chart",
    tabindex: 0,
    role: "application",
    "aria-label": `${label}. Arrow keys show the values.`,
    click: event => activatePosition(toPosition(getPointerPosition(plot, event)[0])),
    keyup: event => event.key === "Tab" && showPoint(keyboardIndex),
    keydown: createKeyListener({
      ArrowLeft: () => showPoint(keyboardIndex - 1),
      ArrowRight: () => showPoint(keyboardIndex + 1),
      PageUp: () => showPoint(keyboardIndex - 20),
      PageDown: () => showPoint(keyboardIndex + 20),
      Home: () => showPoint(0),
      End: () => showPoint(positions.length),
      Enter: () => activatePosition(positions[keyboardIndex]),
    }),
  });
  attachTooltip(plot, x =>
    describePoint(findMaxItem(listIndices(positions.length), index => -Math.abs(positions[index] - toPosition(x)))),
  );

  const scaleNotes = series.map(() => createHtml("span", {}));
  const legend = createHtml(
    "div",
    {class: "legend"},
    series.map(({allocator, style}, index) =>
      createButton([createSeriesLabel(style, allocator), scaleNotes[index]], () => selection.update({allocator}), {
        "data-allocator": allocator,
      }),
    ),
    area && createColorLabel("--free", area.label),
  );

  function drawChart() {
    const isSelected = ({allocator}) => allocator === selection.allocator;
    visibleSeries = selection.isIsolated ? series.filter(isSelected) : series;
    yAxis = createYAxis(visibleSeries);
    frame = createChartFrame(plot.clientWidth, xAxis, yAxis);
    const {svg, toX, toY} = frame;
    const formatPoints = values =>
      values
        .map((value, index) => `${toX(positions[index]).toFixed(1)},${toY(yAxis.toPosition(value)).toFixed(1)}`)
        .join(" ");
    fillElement(
      svg,
      {},
      area &&
        createSvg("polygon", {
          points: `${toX(positions[0])},${toY(0)} ${formatPoints(area.values)} ${toX(1)},${toY(0)}`,
        }),
      visibleSeries
        .toReversed()
        .sort((lhs, rhs) => isSelected(lhs) - isSelected(rhs))
        .map(({allocator, style, values}) =>
          createSvg("polyline", {points: formatPoints(values), style, "data-allocator": allocator}),
        ),
    );
    setChildren(plot, svg);
    for (const [index, line] of series.entries()) {
      const peak = computeMax(line.values),
        isOffScale = visibleSeries.includes(line) && yAxis.toPosition(peak) > 1;
      scaleNotes[index].textContent = isOffScale ? ` (off the scale, to ${yAxis.formatValue(peak)})` : "";
    }
  }

  function markPosition(position) {
    const {svg, toX, toY} = frame;
    svg.append(fillElement(cursor, {x1: toX(position), x2: toX(position), y1: toY(0), y2: toY(1)}));
  }
  return {element: createHtml("div", {}, plot, legend), drawChart, markPosition};
}
