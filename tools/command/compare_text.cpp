#include "command/compare_text.hpp"

#include "support/join.hpp"
#include "support/text_table.hpp"
#include "support/units.hpp"

#include <format>

namespace ashlar::tools::command {
namespace {

using compare::MetricValue;
using compare::Unit;

/// A table with wider columns of values in all is split.
constexpr std::size_t max_value_columns_width = 130;

std::string format_mean(const std::optional<MetricValue>& mean, Unit unit) {
    if (!mean) return "-";
    return format_metric(mean->value, unit) + (mean->ci95 ? " +- " + format_metric(*mean->ci95, unit) : "");
}

std::string format_metrics_table(const compare::Comparison& comparison,
                                 std::span<const compare::Entry> entries) {
    std::vector<TableRow> rows{{""}};
    for (const compare::Entry& entry : entries) rows[0].push_back(entry.algorithm);
    std::string_view group;
    for (const compare::Metric& metric : compare::get_metrics()) {
        if (!metric.is_measured_in(comparison)) continue;
        if (std::exchange(group, metric.group) != metric.group) rows.push_back({std::string(group)});
        TableRow values{std::format("  {}", metric.label)};
        TableRow spreads{"    spread"};
        for (const compare::Entry& entry : entries) {
            const std::optional<MetricValue> mean = metric.compute(entry);
            values.push_back(format_mean(mean, metric.unit));
            spreads.push_back(mean ? format_metric(mean->max_value - mean->min_value, metric.unit) : "-");
        }
        rows.push_back(values);
        if (metric.is_timed() && comparison.repeats > 1) rows.push_back(spreads);
    }
    return format_table(rows);
}

/// How many of the first entries fit in one table.
std::size_t count_table_columns(std::span<const compare::Entry> entries) {
    std::size_t count = 0;
    for (std::size_t width = 0; count < entries.size(); ++count) {
        width += 2 + std::max<std::size_t>(entries[count].algorithm.size(),
                                           entries[count].later_seeds.empty() ? 9 : 22);
        if (count != 0 && width > max_value_columns_width) break;
    }
    return count;
}

std::string format_trace_tables(const compare::Comparison& comparison,
                                const compare::TraceComparison& trace) {
    std::string text =
        std::format("{}: {} in {}\n", escape_control_characters(comparison.format_label(trace)),
                    format_counted_noun(trace.summary.allocations, "allocation"),
                    format_counted_noun(trace.summary.frames, "frame"));
    for (std::span<const compare::Entry> remaining = trace.entries; !remaining.empty();) {
        const std::size_t count = count_table_columns(remaining);
        text += '\n' + format_metrics_table(comparison, remaining.first(count));
        remaining = remaining.subspan(count);
    }
    for (const compare::Entry& entry : trace.entries) {
        for (const auto& [cause, count] : entry.count_failures_by_cause())
            text += std::format("  {}, {} failed: {}\n", entry.algorithm, format_count(count), cause);
    }
    return text + '\n';
}

std::string format_ranking_table(const compare::Comparison& comparison, compare::RankingOrder order) {
    std::vector<TableRow> rows{
        {"", "committed / live", "driver time", "median call", "spilled", "failed", "Pareto"}};
    if (comparison.has_real_time) rows[0].insert(rows[0].begin() + 3, "real time");
    for (const compare::RankingEntry& row : compute_ranking(comparison, order)) {
        rows.push_back({std::format("{:>2} {}", row.rank ? std::to_string(*row.rank) : "-", row.algorithm),
                        format_mean(row.committed_per_live, Unit::ratio),
                        format_mean(row.driver_ms, Unit::milliseconds),
                        format_mean(row.p50_ns, Unit::nanoseconds), format_bytes(row.peak_spilled_bytes),
                        format_count(row.failed)});
        if (comparison.has_real_time)
            rows.back().insert(rows.back().begin() + 3, format_mean(row.real_total_ms, Unit::milliseconds));
        if (row.is_pareto_optimal) rows.back().emplace_back("optimal");
    }
    return format_table(rows);
}

}  // namespace

std::string format_metric(double value, Unit unit) {
    // clang-format off
    switch (unit) {
        case Unit::bytes: return format_bytes(value);
        case Unit::share: return std::format("{:.1f}%", 100 * value);
        case Unit::ratio: return std::format("{:.3f}", value);
        case Unit::milliseconds: return format_duration(value * 1e6);
        case Unit::nanoseconds: return format_duration(value);
        case Unit::count: break;
    }
    // clang-format on
    const bool is_small_fraction = value < 100 && value != std::floor(value);  // a mean over seeds
    return is_small_fraction ? std::format("{:.3g}", value)
                             : format_count(static_cast<std::uint64_t>(std::round(value)));
}

std::string format_comparison(const compare::Comparison& comparison, compare::RankingOrder order) {
    std::string text;
    for (const compare::TraceComparison& trace : comparison.traces)
        text += format_trace_tables(comparison, trace);

    text += std::format("Ranking by committed memory{}, on {}",
                        order == compare::RankingOrder::time ? ", sorted by time" : "",
                        escape_control_characters(join_strings(comparison.devices, "; ")));
    if (comparison.traces.size() > 1)
        text +=
            std::format(" (geometric means of {})",
                        format_counted_noun(comparison.traces.size() / comparison.devices.size(), "trace"));
    if (comparison.seed_count > 1)
        text += std::format("\n+- is the 95% confidence interval over {} seeds", comparison.seed_count);
    return text + "\n\n" + format_ranking_table(comparison, order);
}

}  // namespace ashlar::tools::command
