// The comparison page's data: the JSON report, plus the curves and the block maps.
#include "compare/metrics.hpp"
#include "report/page.hpp"
#include "report/report.hpp"

namespace ashlar::tools::report {
namespace {

using namespace compare;

void add_chart_data(Document& item, const TraceComparison& trace) {
    item["peak_event"] = trace.summary.peak_event;
    item["live_curve"] = trace.live_curve;
    item["moments"] = Document::array();
    for (const Snapshot& snapshot : trace.timeline.snapshots) {
        Document& point = item["moments"].emplace_back();
        point["events"] = snapshot.events;
        point["frames"] = snapshot.frames;
    }
    item["resources"] = to_columns(trace.timeline.resources);
    item["resources"]["birth"] = trace.timeline.allocation_indices;
    for (std::size_t index = 0; const Entry& entry : trace.entries) {
        Document& row = item["results"][index++];
        row["committed_curve"] = entry.memory.committed_curve;
        row["peak_committed_event"] = entry.memory.peak_committed_event;
        row["arrangement"] = to_columns(entry.memory.block_map);
        for (const double share : timed_quantiles) {
            if (const auto time = compute_time_quantile(entry, share))
                row["quantile_ns"].push_back(time->value);
        }
    }
}

}  // namespace

void write_html(std::ostream& out, const Comparison& comparison) {
    Document data = to_document(comparison);
    data["quantiles"] = timed_quantiles;
    for (const Metric& metric : get_metrics()) {
        if (!metric.is_measured_in(comparison)) continue;
        Document& item = data["metrics"].emplace_back();
        item["group"] = metric.group;
        item["key"] = metric.key;
        item["label"] = metric.label;
        item["unit"] = unit_names[static_cast<std::size_t>(metric.unit)];
    }
    for (std::size_t index = 0; const TraceComparison& trace : comparison.traces) {
        Document& item = data["traces"][index++];
        item["trace"] = comparison.format_label(trace);
        add_chart_data(item, trace);
    }
    write_page(out, Page::comparison, data);
}

}  // namespace ashlar::tools::report
