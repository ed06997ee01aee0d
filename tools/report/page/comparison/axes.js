// Axes and the frame of a chart. An axis is {toPosition(value), ticks, formatValue(value)}, with positions from 0 to 1.
import {createSvg} from "../dom.js";
import {listIndices} from "../numbers.js";

/** From 0 to `max`, in at most `maxStepCount` steps that are a power of `base` times one of `factors`. */
export function createLinearAxis({max, base, factors, formatValue, maxStepCount = 6}) {
  const minStep = max / maxStepCount,
    power = base ** Math.floor(Math.log(minStep) / Math.log(base));
  const step = power * (factors.find(factor => factor * power >= minStep) ?? base);
  return {
    toPosition: value => value / max,
    ticks: listIndices(Math.floor(max / step) + 1).map(index => index * step),
    formatValue,
  };
}

/** The decades that include `min` and `max`, which are positive. */
export function createLogAxis(min, max, formatValue) {
  const firstExponent = Math.floor(Math.log10(min)),
    decadeCount = Math.max(1, Math.ceil(Math.log10(max)) - firstExponent);
  return {
    toPosition: value => Math.max(Math.log10(value) - firstExponent, 0) / decadeCount,
    ticks: listIndices(decadeCount + 1).map(decade => 10 ** (firstExponent + decade)),
    formatValue,
  };
}

/** Returns the `svg` with its grid and tick labels, and `toX` and `toY`, which map a position to a pixel. */
export function createChartFrame(width, xAxis, yAxis) {
  const height = 260,
    left = 62,
    right = width - 26,
    top = 10,
    bottom = height - 24;
  const toX = position => left + position * (right - left),
    toY = position => bottom - position * (bottom - top);
  const svg = createSvg(
    "svg",
    {class: "frame", width, height, "aria-hidden": true},
    yAxis.ticks.map(tick => {
      const y = toY(yAxis.toPosition(tick));
      return [
        createSvg("line", {class: "grid", x1: left, x2: right, y1: y, y2: y}),
        createSvg("text", {x: left - 8, y: y + 4, "text-anchor": "end"}, yAxis.formatValue(tick)),
      ];
    }),
  );
  let labelEnd = -Infinity;
  for (const tick of xAxis.ticks) {
    const x = toX(xAxis.toPosition(tick)),
      label = xAxis.formatValue(tick),
      halfWidth = 3.5 * label.length;
    if (x - halfWidth < labelEnd) continue;
    labelEnd = x + halfWidth;
    svg.append(createSvg("text", {x, y: height - 6, "text-anchor": "middle"}, label));
  }
  return {svg, toX, toY};
}
