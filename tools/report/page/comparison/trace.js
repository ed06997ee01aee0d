// The cards of one trace.
import {createHtml} from "../dom.js";
import {formatBytes, formatCount, formatCountedNoun, formatDuration} from "../format.js";
import {computeMax} from "../numbers.js";
import {createCard} from "../widgets.js";
import {createLinearAxis, createLogAxis} from "./axes.js";
import {createLineChart} from "./line_chart.js";
import {createMetricsCard} from "./metrics.js";
import {formatConclusion} from "./ranking.js";
import {createTimeline} from "./timeline.js";

/** The values are the peaks in equal intervals of the events. */
function createMemoryChart({events, live_curve: liveCurve}, series, selection, onActivate) {
  function createYAxis(visibleSeries) {
    // One outlier must not flatten the other lines.
    const peaks = [liveCurve, ...visibleSeries.map(({values}) => values)].map(computeMax).sort((lhs, rhs) => lhs - rhs);
    const max = Math.min(peaks.at(-1), 2.5 * peaks[peaks.length >> 1]) || peaks.at(-1);
    return createLinearAxis({max: Math.max(1.04 * max, 6), base: 2, factors: [1], formatValue: formatBytes});
  }
  return createLineChart({
    label: "Memory over time",
    series,
    selection,
    onActivate,
    createYAxis,
    area: {label: "live", values: liveCurve},
    positions: liveCurve.map((_, index) => (index + 1) / liveCurve.length),
    xAxis: createLinearAxis({
      max: events,
      maxStepCount: Math.min(events, 6),
      base: 10,
      factors: [1, 2, 5],
      formatValue: formatCount,
    }),
    formatTitle: index => `Up to event ${formatCount(Math.ceil(((index + 1) * events) / liveCurve.length))}`,
  });
}

/** The values are the times at `quantiles`. Each nine of a quantile gets the same width. */
function createLatencyChart(quantiles, series, selection) {
  const toPosition = quantile => (quantile === 1 ? 1 : -Math.log10(1 - quantile) / 5);
  const formatValue = quantile => ({0: "min", 1: "max"})[quantile] ?? `p${Number((100 * quantile).toFixed(2))}`;
  return createLineChart({
    label: "Time per call",
    series,
    selection,
    positions: quantiles.map(toPosition),
    xAxis: {toPosition, formatValue, ticks: [0.5, 0.9, 0.99, 0.999, 0.9999, 1]},
    createYAxis: visibleSeries =>
      createLogAxis(10, computeMax(visibleSeries.flatMap(({values}) => values)), formatDuration),
    formatTitle: index => formatValue(quantiles[index]),
  });
}

/** Returns the `element`, and `drawTrace()`. */
export function createTraceView(data, trace, styles, selection) {
  // The overall ranking's order keeps each allocator in the same column on every trace.
  const results = data.ranking.map(({algorithm}) => trace.results.find(result => result.algorithm === algorithm));
  const listSeries = key =>
    results
      .filter(result => result[key])
      .map(({algorithm, [key]: values}) => ({allocator: algorithm, style: styles.get(algorithm), values}));
  const timeline = createTimeline(trace, position => memoryChart.markPosition(position));
  const memoryChart = createMemoryChart(trace, listSeries("committed_curve"), selection, timeline.seekPosition);
  const latencySeries = listSeries("quantile_ns");
  const latencyChart = latencySeries.length > 0 && createLatencyChart(data.quantiles, latencySeries, selection);

  const conclusion = data.traces.length > 1 && formatConclusion(trace.results);
  const contents = `${formatCountedNoun(trace.allocations, "allocation")} in ${formatCountedNoun(trace.frames, "frame")}`;
  const element = createHtml(
    "div",
    {},
    conclusion && createHtml("h2", {id: "conclusion"}, `On ${trace.trace}, ${conclusion}`),
    createHtml(
      "div",
      {class: latencyChart ? "pair" : ""},
      createCard(
        "memory",
        "Memory over time",
        `Committed bytes by event, for ${contents}. Select a point to map it.`,
        memoryChart.element,
      ),
      latencyChart &&
        createCard(
          "latency",
          "Time per call",
          `The median of ${formatCountedNoun(data.repeats, "run")}.`,
          latencyChart.element,
        ),
    ),
    timeline.cards,
    createMetricsCard(data, results, styles),
  );

  function drawTrace() {
    memoryChart.drawChart();
    if (latencyChart) latencyChart.drawChart();
    timeline.showResult(results.find(result => result.algorithm === selection.allocator));
  }
  return {element, drawTrace};
}
