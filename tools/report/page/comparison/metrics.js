// The table of all metrics on one trace.
import {createHtml} from "../dom.js";
import {formatCountedNoun, formatMetric} from "../format.js";
import {createCard} from "../widgets.js";
import {createSeriesLabel} from "./series.js";

/** The value, with its confidence interval over seeds and its range over repeats, if it has them. */
function createMetricCell({key, unit}, result) {
  const formatStatistic = suffix => formatMetric(result[key + suffix], unit);
  return createHtml(
    "td",
    {"data-allocator": result.algorithm},
    formatStatistic(""),
    result[`${key}_ci95`] > 0 && createHtml("small", {}, `± ${formatStatistic("_ci95")}`),
    result[`${key}_least`] < result[`${key}_greatest`] &&
      createHtml("small", {}, `${formatStatistic("_least")} – ${formatStatistic("_greatest")}`),
  );
}

/** `results` give the columns, in order. */
export function createMetricsCard({metrics}, results, styles) {
  const createMetricRow = metric =>
    createHtml(
      "tr",
      {},
      createHtml("th", {scope: "row"}, metric.label),
      results.map(result => createMetricCell(metric, result)),
    );
  const measuredMetrics = metrics.filter(({key}) => results.some(result => result[key] !== null));
  const bodies = [...Map.groupBy(measuredMetrics, metric => metric.group)].map(([group, members]) =>
    createHtml(
      "tbody",
      {},
      createHtml(
        "tr",
        {class: "group"},
        createHtml("th", {scope: "rowgroup"}, group),
        createHtml("td", {colspan: results.length}),
      ),
      members.map(createMetricRow),
    ),
  );
  const header = createHtml(
    "tr",
    {},
    createHtml("th", {scope: "col"}, "Metric"),
    results.map(({algorithm}) =>
      createHtml(
        "th",
        {scope: "col", "data-allocator": algorithm},
        createSeriesLabel(styles.get(algorithm), algorithm),
      ),
    ),
  );
  const failureNotes = results.flatMap(({algorithm, failures}) =>
    Object.entries(failures).map(([cause, count]) =>
      createHtml("p", {class: "bad"}, `${algorithm} failed ${formatCountedNoun(count, "time")}: ${cause}`),
    ),
  );
  return createCard(
    "metrics",
    "All metrics",
    "All but the measured times are the same in every run.",
    failureNotes,
    createHtml(
      "div",
      {class: "scroll", tabindex: 0, role: "group", "aria-label": "All metrics"},
      createHtml("table", {}, createHtml("thead", {}, header), bodies),
    ),
  );
}
