#include "compare/ranking.hpp"
#include "report/page.hpp"
#include "report/report.hpp"
#include "support/join.hpp"

namespace ashlar::tools::report {
namespace {

using namespace compare;

/// An integral value becomes a JSON integer, and nullopt becomes null.
Document to_json_number(std::optional<double> value) {
    if (!value) return nullptr;
    const bool is_whole = *value == std::floor(*value) && *value < 0x1p63;
    return is_whole ? Document(static_cast<std::int64_t>(*value)) : Document(*value);
}

Document to_document(const Entry& entry, const Comparison& comparison) {
    Document row;
    row["algorithm"] = entry.algorithm;
    row["allocator"] = entry.allocator;
    row["parameters"] = entry.parameters;
    row["rank"] = to_json_number(entry.rank);
    row["baseline"] = entry.is_baseline;
    row["failures"] = entry.count_failures_by_cause();
    for (const Metric& metric : get_metrics()) {
        for (const auto& [key, value] :
             list_statistics(metric.key, metric.compute(entry), metric.is_timed(), comparison))
            row[key] = to_json_number(value);
    }
    if (entry.later_seeds.empty()) return row;
    for (std::size_t index = 0; index < entry.get_seed_count(); ++index) {
        Document& sample = row["by_seed"].emplace_back();
        sample["seed"] = index + 1;
        for (const Metric& metric : get_metrics()) {
            const std::optional<MetricValue> measured = metric.measure(entry.get_seed(index));
            sample[std::string(metric.key)] = measured ? to_json_number(measured->value) : nullptr;
        }
    }
    return row;
}

Document to_document(const RankingEntry& ranking_entry, const Comparison& comparison) {
    Document row;
    row["algorithm"] = ranking_entry.algorithm;
    row["rank"] = to_json_number(ranking_entry.rank);
    row["baseline"] = ranking_entry.is_baseline;
    row["pareto_optimal"] = ranking_entry.is_pareto_optimal;
    row["failed"] = ranking_entry.failed;
    row["peak_spilled_bytes"] = ranking_entry.peak_spilled_bytes;
    const auto add_mean = [&](std::string_view name, const std::optional<MetricValue>& mean) {
        for (const auto& [key, value] : list_statistics(name, mean, false, comparison))
            row[key] = to_json_number(value);
    };
    add_mean("committed_per_live", ranking_entry.committed_per_live);
    add_mean("driver_ms", ranking_entry.driver_ms);
    add_mean("p50_ns", ranking_entry.p50_ns);
    add_mean("real_total_ms", ranking_entry.real_total_ms);
    return row;
}

void add_provenance(Document& root, const Provenance& provenance) {
    root["version"] = provenance.version;
    root["allocators"] = provenance.allocators;
    root["parameters"] = Document::object();
    for (const Setting& setting : provenance.settings) root["parameters"][setting.key] = setting.values;
    root["max_objects"] = to_json_number(provenance.max_objects);
    root["desktop_alignments"] = provenance.desktop_alignments;
    for (const Input& input : provenance.inputs) {
        Document& item = root["inputs"].emplace_back();
        item["kind"] = input.kind;
        item["name"] = input.name;
        item["sha256"] = input.sha256 ? Document(*input.sha256) : nullptr;
    }
}

}  // namespace

Document to_document(const Comparison& comparison) {
    Document root;
    root["device"] = join_strings(comparison.devices, "; ");
    root["repeats"] = comparison.repeats;
    root["seeds"] = comparison.seed_count;
    root["real_time"] = comparison.has_real_time;
    add_provenance(root, comparison.provenance);
    for (const RankingEntry& ranking_entry : compute_ranking(comparison))
        root["ranking"].push_back(to_document(ranking_entry, comparison));
    for (const TraceComparison& trace : comparison.traces) {
        Document& item = root["traces"].emplace_back();
        item["trace"] = trace.name;
        item["device"] = trace.device;
        item["events"] = trace.summary.events;
        item["frames"] = trace.summary.frames;
        item["allocations"] = trace.summary.allocations;
        item["span_lower_bound_bytes"] = trace.summary.peak_live_bytes;
        for (const Entry& entry : trace.entries) item["results"].push_back(to_document(entry, comparison));
    }
    return root;
}

void write_json(std::ostream& out, const Comparison& comparison) {
    write_document(out, to_document(comparison));
}

}  // namespace ashlar::tools::report
