#include "report/report.hpp"

#include <algorithm>
#include <format>
#include <ostream>

namespace ashlar::bench {
namespace {

std::string get_group_name(const CaseResult& case_result) {
    return case_result.name.substr(0, case_result.name.find('/'));
}

std::string format_target(const Target& target) {
    const char* const scope = target.aggregation == Aggregation::mean ? "mean" : "each";
    if (target.measure == Measure::speedup) return std::format("{} >= {:.3g}x", scope, target.limit);
    return std::format("{} <= {:.5g}{}", scope, target.limit,
                       target.measure == Measure::share ? " of it" : "");
}

std::string format_target(const Target& target, const TargetResult& target_result) {
    std::string text = format_number(target_result.score) + (target.measure == Measure::speedup ? "x " : " ");
    text += target_result.is_met ? "met" : "**MISSED**";
    if (target.measure != Measure::absolute)
        text += std::format(" ({} vs {})", format_number(target_result.value),
                            format_number(target_result.reference));
    if (target.aggregation == Aggregation::each && target_result.cases > 1)
        text += ", " + strip_group_name(target_result.name);
    if (target_result.measured_count < target_result.cases)
        text += std::format(", {} of {} cases", target_result.measured_count, target_result.cases);
    return text;
}

void write_section(std::ostream& out, const Section& section, const Results& results) {
    std::vector<TableRow> rows{{"what", "figure", "target", native_adapter_name, drop_in_adapter_name}};
    bool has_result = false;
    for (const Target& target : section.targets) {
        TableRow& row = rows.emplace_back(TableRow{target.description, target.metric, format_target(target)});
        for (const char* adapter_name : ashlar_adapter_names) {
            const std::optional<TargetResult> target_result = evaluate_target(target, results, adapter_name);
            row.push_back(target_result                              ? format_target(target, *target_result)
                          : is_exempt(target, results, adapter_name) ? ""
                                                                     : "unmeasured");
            has_result = has_result || target_result;
        }
    }
    if (has_result) write_table(out, "### " + section.title, rows);
}

/// VMA first, then Ashlar's two interfaces, then the others.
std::vector<std::string> list_adapter_names(const Results& group) {
    std::vector<std::string> adapter_names{vma_adapter_name, native_adapter_name, drop_in_adapter_name};
    for (const CaseResult& case_result : group) {
        for (const auto& [adapter_name, metrics] : case_result.metrics_by_adapter) {
            if (std::ranges::find(adapter_names, adapter_name) == adapter_names.end())
                adapter_names.push_back(adapter_name);
        }
    }
    std::erase_if(adapter_names, [&](const std::string& adapter_name) {
        return std::ranges::none_of(group, [&](const CaseResult& case_result) {
            return case_result.metrics_by_adapter.contains(adapter_name);
        });
    });
    return adapter_names;
}

/// A value with its ratio to VMA's: a speed-up for a measured time, else value / VMA's value.
std::string format_metric_cell(const CaseResult& case_result, const std::string& adapter_name,
                               const std::string& metric) {
    const std::optional<double> value = case_result.find(adapter_name, metric);
    const std::optional<double> peer = case_result.find(vma_adapter_name, metric);
    if (!value) return "";
    if (!peer || adapter_name == vma_adapter_name) return format_number(*value);
    const bool is_time =
        metric.ends_with("_ns") || metric.ends_with("_us") || metric == "planning_ms" || metric == "total_ms";
    return std::format("{} ({})", format_number(*value),
                       is_time ? format_number(*peer / *value) + 'x' : format_number(*value / *peer));
}

void write_group(std::ostream& out, const Results& group) {
    const std::vector<std::string> adapter_names = list_adapter_names(group);
    std::map<std::string, std::vector<TableRow>> rows_by_metric;
    for (const CaseResult& case_result : group) {
        Metrics all;
        for (const auto& [adapter_name, metrics] : case_result.metrics_by_adapter)
            all.insert(metrics.begin(), metrics.end());
        for (const auto& [metric, value] : all) {
            TableRow& row =
                rows_by_metric[metric].emplace_back(TableRow{metric, strip_group_name(case_result.name)});
            for (const std::string& adapter_name : adapter_names)
                row.push_back(format_metric_cell(case_result, adapter_name, metric));
        }
    }
    std::vector<TableRow> rows{{"figure", "case"}};
    rows.front().insert(rows.front().end(), adapter_names.begin(), adapter_names.end());
    for (const auto& [metric, more] : rows_by_metric) rows.insert(rows.end(), more.begin(), more.end());
    write_table(out, "#### " + get_group_name(group.front()), rows);
}

}  // namespace

void write_table(std::ostream& out, const std::string& heading, const std::vector<TableRow>& rows) {
    if (rows.size() > 1) out << '\n' << heading << "\n\n" << format_table(rows, TableStyle::markdown);
}

std::string format_number(double value) {
    return std::format("{:.{}f}", value, value >= 100 ? 0 : value >= 10 ? 1 : value >= 0.1 ? 2 : 4);
}

void write_markdown(std::ostream& out, const std::vector<Section>& targets, const Results& results) {
    for (const Section& section : targets) write_section(out, section, results);

    out << "\n### Every figure\n\nIn brackets: how many times as fast as VMA (with an x), or the share of "
           "VMA's figure.\n";
    Results rest = results;
    std::erase_if(rest, [](const CaseResult& case_result) { return case_result.metrics_by_adapter.empty(); });
    for (auto begin = rest.begin(); begin != rest.end();) {
        const auto end = std::stable_partition(
            begin, rest.end(), [name = get_group_name(*begin)](const CaseResult& case_result) {
                return get_group_name(case_result) == name;
            });
        write_group(out, {begin, end});
        begin = end;
    }
}

}  // namespace ashlar::bench
