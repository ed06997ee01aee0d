// The end-to-end cases as one table: a row for each trace, and a column for each metric.
#include "report/report.hpp"

#include <format>

namespace ashlar::bench {
namespace {

struct Column {
    const char* metric;
    const char* heading;
    bool is_count = false;
};

constexpr Column columns[] = {
    {"total_ms", "total ms"},
    {"device_allocations", "vkAllocateMemory", true},
    {"slow_frames", "slow frames", true},
    {"worst_frame_ms", "worst frame ms"},
    {"driver_ms", "modelled driver ms"},
    {"mean_waste_mib", "mean waste MiB"},
    {"peak_waste_mib", "peak waste MiB"},
    {"peak_committed_mib", "peak committed MiB"},
};

void append_value(std::string& cell, const std::string& value) { cell += (cell.empty() ? "" : "/") + value; }

TableRow make_case_row(const CaseResult& case_result) {
    TableRow row{strip_group_name(strip_group_name(case_result.name))};
    for (const Column& column : columns) {
        std::string& cell = row.emplace_back();
        for (const char* adapter_name : {native_adapter_name, drop_in_adapter_name, vma_adapter_name}) {
            const std::optional<double> value = case_result.find(adapter_name, column.metric);
            append_value(
                cell, value ? std::format("{:.{}f}", *value, !column.is_count && *value < 10 ? 1 : 0) : "-");
        }
    }
    return row;
}

/// The geometric means of the ratios to VMA over the cases that start with `cases`, and their targets.
TableRow make_mean_row(const std::string& cases, const std::vector<Target>& targets, const Results& results) {
    TableRow row{"**" + strip_group_name(cases.substr(0, cases.size() - 1)) + ", mean ratio**"};
    for (const Column& column : columns) {
        const bool is_speedup = column.metric == std::string_view("total_ms");
        const Target ratio{.cases = cases,
                           .metric = column.metric,
                           .measure = is_speedup ? Measure::speedup : Measure::share,
                           .aggregation = Aggregation::mean,
                           .min_value = column.is_count ? 1.0 : 0.0};
        std::string& cell = row.emplace_back();
        for (const char* adapter_name : ashlar_adapter_names) {
            const std::optional<TargetResult> target_result = evaluate_target(ratio, results, adapter_name);
            append_value(cell, target_result
                                   ? std::format("{:.2f}{}", target_result->score, is_speedup ? "x" : "")
                                   : "-");
        }
        for (const Target& target : targets) {
            if (target.cases == cases && target.metric == column.metric &&
                target.aggregation == Aggregation::mean)
                cell += std::format(" ({} {})", is_speedup ? ">=" : "<=", target.limit);
        }
    }
    return row;
}

void write_end_to_end_table(std::ostream& out, const std::string& title, const std::string& prefix,
                            const Results& results) {
    std::vector<TableRow> rows{{"trace"}};
    for (const Column& column : columns) rows.front().emplace_back(column.heading);
    for (const char* group : {"games/", "ml/", "files/", "generated/"}) {
        const std::size_t previous_row_count = rows.size();
        for (const CaseResult& case_result : results) {
            if (case_result.name.starts_with(prefix + group) && !case_result.metrics_by_adapter.empty())
                rows.push_back(make_case_row(case_result));
        }
        if (rows.size() > previous_row_count)
            rows.push_back(make_mean_row(prefix + group, make_end_to_end_targets(prefix), results));
    }
    write_table(out,
                "### " + title +
                    "\n\nCells are native/drop-in/VMA. A ratio is a speed-up (with an x) or a share of VMA's "
                    "value, with its target in brackets.",
                rows);
}

}  // namespace

void write_end_to_end_tables(std::ostream& out, const Results& results) {
    write_end_to_end_table(out, "Traces on the real driver", real_replay_prefix, results);
    write_end_to_end_table(out, "Traces in the model", model_replay_prefix, results);
}

}  // namespace ashlar::bench
