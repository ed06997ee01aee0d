#include "compare/metrics.hpp"
#include "report/report.hpp"
#include "support/join.hpp"
#include "support/spreadsheet.hpp"

#include <format>
#include <iomanip>
#include <ostream>
#include <sstream>

namespace ashlar::tools::report {
namespace {

std::string format_text_cell(const std::string& text) {
    std::ostringstream cell;
    cell << std::quoted(escape_formula(text), '"', '"');
    return cell.str();
}

/// Without an exponent, which the shortest form has for a value such as 10^9.
std::string format_number_cell(std::optional<double> value) {
    if (!value) return "";
    return *value == std::floor(*value) ? std::format("{:.0f}", *value) : std::format("{}", *value);
}

/// The name and the cell of each column.
std::vector<std::pair<std::string, std::string>> list_cells(const compare::Comparison& comparison,
                                                            const compare::TraceComparison& trace,
                                                            const compare::Entry& entry) {
    std::vector<std::pair<std::string, std::string>> cells{{"trace", format_text_cell(trace.name)},
                                                           {"device", format_text_cell(trace.device)},
                                                           {"algorithm", format_text_cell(entry.algorithm)},
                                                           {"rank", format_number_cell(entry.rank)},
                                                           {"allocator", format_text_cell(entry.allocator)}};
    for (const Setting& setting : comparison.provenance.settings)
        cells.emplace_back(setting.key,
                           entry.parameters.contains(setting.key) ? entry.parameters.at(setting.key) : "");
    cells.emplace_back("seeds", std::to_string(entry.get_seed_count()));
    for (const compare::Metric& metric : compare::get_metrics()) {
        for (const auto& [key, value] :
             list_statistics(metric.key, metric.compute(entry), metric.is_timed(), comparison))
            cells.emplace_back(key, format_number_cell(value));
    }
    return cells;
}

}  // namespace

void write_csv(std::ostream& out, const compare::Comparison& comparison) {
    const compare::TraceComparison& first = comparison.traces.front();
    out << join_strings(list_cells(comparison, first, first.entries.front()) | std::views::keys, ",") << '\n';
    for (const compare::TraceComparison& trace : comparison.traces) {
        for (const compare::Entry& entry : trace.entries)
            out << join_strings(list_cells(comparison, trace, entry) | std::views::values, ",") << '\n';
    }
}

}  // namespace ashlar::tools::report
