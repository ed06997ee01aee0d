// The trade-off between memory and driver time, as a scatter plot with its Pareto front.
import {createHtml, createSvg, fillElement, getPointerPosition, setChildren} from "../dom.js";
import {formatMetric} from "../format.js";
import {computeMax, findMaxItem} from "../numbers.js";
import {attachTooltip} from "../tooltip.js";
import {createChartFrame, createLinearAxis, createLogAxis} from "./axes.js";
import {createSeriesLabel} from "./series.js";

/** The measured time if there is one, else the modelled time, as for `pareto_optimal`. */
const getTime = row => row.real_total_ms ?? row.driver_ms;

/** A run with failed allocations did less work, so it is not comparable. */
export const listComparableRows = ranking =>
  ranking.filter(row => row.failed === 0 && row.committed_per_live !== null && getTime(row) > 0);

/** Labels each of `points` on the first side that is free. Earlier points have priority. */
function createPointLabels(points, width) {
  const usedBoxes = points.map(({x, y}) => ({x: x - 4, y, width: 8}));
  return points.map(({x, y, row}) => {
    const labelWidth = 6.5 * row.algorithm.length;
    const box = [0, -12, 12]
      .flatMap(shift => [x - 9 - labelWidth, x + 9].map(start => ({x: start, y: y + shift, width: labelWidth})))
      .find(
        candidate =>
          candidate.x >= 62 &&
          candidate.x + labelWidth <= width &&
          !usedBoxes.some(
            used =>
              Math.abs(used.y - candidate.y) < 11 &&
              used.x < candidate.x + labelWidth &&
              candidate.x < used.x + used.width,
          ),
      );
    if (!box) return null;
    usedBoxes.push(box);
    const isLeft = box.x < x;
    return createSvg(
      "text",
      {
        x: isLeft ? x - 9 : box.x,
        y: box.y + 4,
        "text-anchor": isLeft ? "end" : "start",
        "data-allocator": row.algorithm,
      },
      row.algorithm,
    );
  });
}

/** The ranking's table has the same values for the keyboard. */
export function createParetoPlot(rows, styles, selection) {
  const front = rows.filter(row => row.pareto_optimal).sort((lhs, rhs) => getTime(lhs) - getTime(rhs));
  const times = rows.map(getTime);
  const xAxis = createLogAxis(Math.min(...times), Math.max(...times), value => formatMetric(value, "milliseconds"));
  const yAxis = createLinearAxis({
    max: 1.08 * Math.max(computeMax(rows.map(row => row.committed_per_live - 1)), 0.01),
    base: 10,
    factors: [1, 2, 5],
    formatValue: waste => formatMetric(1 + waste, "ratio"),
  });
  let points;

  function findRow(x, y) {
    const getDistance = point => Math.hypot(point.x - x, point.y - y),
      point = findMaxItem(points, each => -getDistance(each));
    return getDistance(point) <= 24 && point.row;
  }
  const element = createHtml("div", {
    id: "pareto",
    class: "chart",
    role: "img",
    "aria-label": `Pareto front: ${front.map(row => row.algorithm).join(", ")}`,
    click: event => {
      const row = findRow(...getPointerPosition(element, event));
      if (row) selection.update({allocator: row.algorithm});
    },
  });
  attachTooltip(element, (x, y) => {
    const row = findRow(x, y);
    return (
      row && [
        createSeriesLabel(styles.get(row.algorithm), row.algorithm),
        `Committed / live: ${formatMetric(row.committed_per_live, "ratio")}`,
        `Time: ${formatMetric(getTime(row), "milliseconds")}`,
      ]
    );
  });

  function drawPlot() {
    const {svg, toX, toY} = createChartFrame(element.clientWidth, xAxis, yAxis);
    const toPoint = row => ({
      row,
      x: toX(xAxis.toPosition(getTime(row))),
      y: toY(yAxis.toPosition(row.committed_per_live - 1)),
    });
    const getPriority = row => (row.algorithm === selection.allocator ? 2 : Number(row.pareto_optimal));
    points = rows.toSorted((lhs, rhs) => getPriority(rhs) - getPriority(lhs)).map(toPoint);
    const steps = front.map(toPoint).map(({x, y}, index) => (index === 0 ? `M${x} ${toY(1)}V${y}` : `H${x}V${y}`));
    setChildren(
      element,
      fillElement(
        svg,
        {},
        createSvg("path", {class: "front", d: `${steps.join("")}H${toX(1)}`}),
        points
          .toReversed()
          .map(({row, x, y}) =>
            createSvg("circle", {
              cx: x,
              cy: y,
              r: 4.5,
              class: row.pareto_optimal ? "optimal" : "",
              style: styles.get(row.algorithm),
              "data-allocator": row.algorithm,
            }),
          ),
        createPointLabels(points, element.clientWidth),
      ),
    );
  }
  return {element, drawPlot};
}
