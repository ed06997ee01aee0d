#include "report/publication.hpp"
#include "support/join.hpp"
#include "support/units.hpp"

#include <format>
#include <ostream>

namespace ashlar::tools::report {
namespace {

using compare::MetricValue;
using compare::RankingEntry;

struct LatexColumn {
    std::string_view key;
    std::string_view title;
    std::string_view unit;
    double divisor;
    int decimals;
    /// Null if the ranking has no mean of it.
    std::optional<MetricValue> RankingEntry::* mean = nullptr;

    std::string format_number(double value) const {
        return std::format("{:.{}f}", value / divisor, decimals);
    }
};

constexpr LatexColumn latex_columns[] = {
    {"committed_per_live", "Committed", "/ live", 1, 3, &RankingEntry::committed_per_live},
    {"peak_committed_bytes", "Peak", "(MiB)", mebibyte, 1},
    {"peak_spilled_bytes", "Spilled", "(MiB)", mebibyte, 1},
    {"device_allocations", "Driver", "allocations", 1, 0},
    {"driver_ms", "Driver", "(ms)", 1, 1, &RankingEntry::driver_ms},
    {"p50_ns", "Median", "call (ns)", 1, 0, &RankingEntry::p50_ns},
    {"real_total_ms", "Real time", "(ms)", 1, 1, &RankingEntry::real_total_ms},
    {"real_slow_frames", "Slow", "frames", 1, 0},
};

std::string escape_latex(const std::string& text) {
    std::string escaped = escape_text(text, {{'\\', R"(\textbackslash{})"},
                                             {'~', R"(\textasciitilde{})"},
                                             {'^', R"(\textasciicircum{})"},
                                             {'<', R"(\textless{})"},
                                             {'>', R"(\textgreater{})"},
                                             {'|', R"(\textbar{})"},
                                             {'{', R"(\{)"},
                                             {'}', R"(\})"},
                                             {'$', R"(\$)"},
                                             {'&', R"(\&)"},
                                             {'#', R"(\#)"},
                                             {'%', R"(\%)"},
                                             {'"', R"(\texttt{\char34})"},
                                             {'\'', R"(\textquotesingle{})"},
                                             {'`', R"(\textasciigrave{})"},
                                             {'_', R"(\_)"}});
    // Two hyphens would form a dash.
    for (std::size_t index = 0; (index = escaped.find("--", index)) != std::string::npos;)
        escaped.insert(++index, "{}");
    return escaped;
}

struct LatexRow {
    std::string name;
    bool is_ranked = false;
    bool has_failures = false;
    std::vector<std::optional<MetricValue>> values;  ///< By column.
};

std::string format_latex_cell(const LatexColumn& column, const std::optional<MetricValue>& value,
                              bool is_bold) {
    if (!value) return "--";
    return (is_bold ? "\\textbf{" + column.format_number(value->value) + '}'
                    : column.format_number(value->value)) +
           (value->ci95 ? R"(\,$\pm$\,)" + column.format_number(*value->ci95) : "");
}

/// The best ranked value of a column is bold, unless all are equal.
void write_latex_group(std::ostream& out, const std::string& title, std::span<const LatexColumn> columns,
                       const std::vector<LatexRow>& rows) {
    std::vector<std::set<double>> ranked_values(columns.size());
    for (const LatexRow& row : rows) {
        for (std::size_t index = 0; index < columns.size(); ++index) {
            if (row.is_ranked && row.values[index]) ranked_values[index].insert(row.values[index]->value);
        }
    }
    out << std::format("\\midrule\n\\multicolumn{{{}}}{{l}}{{\\textit{{{}}}}} \\\\\n", columns.size() + 1,
                       escape_latex(title));
    for (const LatexRow& row : rows) {
        out << escape_latex(row.name) << (row.has_failures ? " (failures)" : "");
        for (std::size_t index = 0; index < columns.size(); ++index) {
            const std::optional<MetricValue>& value = row.values[index];
            const std::set<double>& ranked = ranked_values[index];
            const auto is_printed_as = [&](double other) {
                return columns[index].format_number(value->value) == columns[index].format_number(other);
            };
            const bool is_best =
                row.is_ranked && value && is_printed_as(*ranked.begin()) && !is_printed_as(*ranked.rbegin());
            out << " & " << format_latex_cell(columns[index], value, is_best);
        }
        out << " \\\\\n";
    }
}

}  // namespace

void write_latex(std::ostream& out, const compare::Comparison& comparison, compare::RankingOrder order) {
    std::vector<LatexColumn> columns;
    std::ranges::copy_if(latex_columns, std::back_inserter(columns), [&](const LatexColumn& column) {
        return compare::find_metric(column.key).is_measured_in(comparison);
    });
    out << std::format("% ashlar {} compare, on {}. Needs \\usepackage{{booktabs}}.\n",
                       comparison.provenance.version, escape_latex(join_strings(comparison.devices, "; ")));
    if (comparison.seed_count > 1)
        out << std::format("% Means with 95% confidence intervals over {} seeds.\n", comparison.seed_count);
    out << std::format("\\begin{{tabular}}{{l{}}}\n\\toprule\n & {} \\\\\nAllocator & {} \\\\\n",
                       std::string(columns.size(), 'r'),
                       join_strings(columns | std::views::transform(&LatexColumn::title), " & "),
                       join_strings(columns | std::views::transform(&LatexColumn::unit), " & "));

    // Every group has the order of the ranking.
    const std::vector<RankingEntry> ranking = compute_ranking(comparison, order);
    for (const compare::TraceComparison& trace : comparison.traces) {
        std::vector<LatexRow> rows;
        for (const RankingEntry& ranked : ranking) {
            const compare::Entry& entry =
                *std::ranges::find(trace.entries, ranked.algorithm, &compare::Entry::algorithm);
            rows.push_back({entry.algorithm, entry.rank.has_value(), entry.count_worst_failures() != 0});
            for (const LatexColumn& column : columns)
                rows.back().values.push_back(compare::find_metric(column.key).compute(entry));
        }
        write_latex_group(out, comparison.format_label(trace), columns, rows);
    }
    if (comparison.traces.size() > 1) {
        std::vector<LatexRow> rows;
        for (const RankingEntry& ranked : ranking) {
            rows.push_back({ranked.algorithm, ranked.rank.has_value(), ranked.failed != 0});
            for (const LatexColumn& column : columns)
                rows.back().values.push_back(column.mean ? ranked.*column.mean : std::nullopt);
        }
        write_latex_group(out, "Geometric mean", columns, rows);
    }
    out << "\\bottomrule\n\\end{tabular}\n";
}

}  // namespace ashlar::tools::report
