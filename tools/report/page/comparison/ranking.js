// The ranking over all traces.
import {createHtml} from "../dom.js";
import {formatMetric, formatShare} from "../format.js";
import {computeMax, computeSum} from "../numbers.js";
import {createDataTable} from "../table.js";
import {createCard, createLegend, createStackedBar} from "../widgets.js";
import {createParetoPlot, listComparableRows} from "./pareto.js";
import {createSeriesLabel} from "./series.js";

const committedParts = [
  {key: "mean_live_bytes", label: "live", color: "--live_bytes"},
  {key: "mean_rounding_bytes", label: "rounding", color: "--padding_bytes"},
  {key: "mean_hole_bytes", label: "holes", color: "--hole_bytes"},
  {key: "mean_cached_bytes", label: "caches", color: "--cached_bytes"},
  {key: "mean_empty_block_bytes", label: "empty blocks", color: "--empty_block_bytes"},
];

/** The winner of `rows`, which are best first, and its margin. Returns null if there is nothing to compare. */
export function formatConclusion(rows) {
  const winners = rows.filter(row => row.rank === 1).map(row => row.algorithm);
  if (winners.length === 0 || rows.length === 1) return null;
  if (winners.length > 3) return `${winners.length} allocators tie for the least memory`;
  const runnerUp = rows.find(row => row.rank > 1);
  const margin = runnerUp && runnerUp.committed_per_live / rows[0].committed_per_live - 1;
  return (
    `${new Intl.ListFormat("en").format(winners)} commit${winners.length > 1 ? "" : "s"} the least memory` +
    (runnerUp ? `; ${runnerUp.algorithm} takes ${margin < 0.001 ? "under 0.1%" : formatShare(margin)} more` : "")
  );
}

/** The parts add up to the geometric mean, and are divided as the traces' shares are on average. */
function computeCommittedParts(traces, {algorithm, committed_per_live: ratio}) {
  const results = traces.map(trace => trace.results.find(result => result.algorithm === algorithm));
  const [, ...wastes] = committedParts.map(({key}) =>
    computeSum(results.map(result => result[key] / result.mean_live_bytes)),
  );
  const values = [1, ...wastes.map(waste => ((ratio - 1) * waste) / computeSum(wastes) || 0)];
  return committedParts.map((part, index) => ({...part, value: ratio === null ? 0 : values[index]}));
}

/** Returns the `cards`, and `drawRanking()`. */
export function createRanking({ranking, traces, real_time: hasRealTime}, styles, selection) {
  const comparableRows = listComparableRows(ranking);
  const maxRatio = computeMax(ranking.map(row => row.committed_per_live));
  const createMetricColumn = (title, key, unit, isFault = false) => ({
    title,
    isAscending: true,
    getSortKey: row => row[key],
    renderCell: row => createHtml("span", {class: isFault && row[key] ? "bad" : ""}, formatMetric(row[key], unit)),
  });
  const table = createDataTable({
    label: "Ranking",
    rows: ranking,
    sortIndex: 0,
    pageSize: ranking.length,
    onSelect: row => selection.update({allocator: row.algorithm}),
    columns: [
      {
        title: "Rank",
        isText: true,
        isAscending: true,
        getSortKey: row => row.rank,
        renderCell: row => [
          createHtml("span", {class: "rank"}, `${row.rank ?? "–"}`),
          createSeriesLabel(styles.get(row.algorithm), row.algorithm),
        ],
      },
      createMetricColumn("Committed / live", "committed_per_live", "ratio"),
      createMetricColumn("Driver time", "driver_ms", "milliseconds"),
      ...(hasRealTime ? [createMetricColumn("Real time", "real_total_ms", "milliseconds")] : []),
      {title: "Pareto", renderCell: row => row.pareto_optimal && "optimal"},
      createMetricColumn("Median call", "p50_ns", "nanoseconds"),
      createMetricColumn("Peak spilled", "peak_spilled_bytes", "bytes", true),
      createMetricColumn("Failed", "failed", "count", true),
      {
        title: "",
        renderCell: row =>
          createStackedBar(computeCommittedParts(traces, row), maxRatio, value => `${formatShare(value)} of live`),
      },
    ],
  });
  const plot = comparableRows.length > 1 && createParetoPlot(comparableRows, styles, selection);

  const note =
    `By mean committed memory${traces.length > 1 ? ", as geometric means over the traces" : ""}. ` +
    "Unranked: runs that had failures, and dedicated, which shares no memory.";
  const cards = [
    createCard("ranking", "Ranking", note, table.element, createLegend(committedParts)),
    plot &&
      createCard(
        "trade-off",
        `Memory against ${hasRealTime ? "time on the real driver" : "driver time"}`,
        "Committed / live by time; lower left is better. No allocator beats a filled point in both. " +
          "Runs that had failures are omitted.",
        plot.element,
      ),
  ];
  function drawRanking() {
    table.markRow(
      ranking.find(row => row.algorithm === selection.allocator),
      false,
    );
    if (plot) plot.drawPlot();
  }
  return {cards, drawRanking};
}
