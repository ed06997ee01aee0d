#include "command/plan.hpp"

#include "aliasing/overlap_count.hpp"
#include "aliasing/plan_page.hpp"
#include "aliasing/trace_lifetimes.hpp"
#include "command/bundled.hpp"
#include "command/output_file.hpp"
#include "import/minimalloc_csv.hpp"
#include "support/spreadsheet.hpp"
#include "support/units.hpp"
#include "support/unwrap.hpp"
#include "trace/reader.hpp"

#include <chrono>
#include <format>
#include <iostream>

namespace ashlar::tools::command {
namespace {

using PlanClock = std::chrono::steady_clock;

/// As many as 100,000 buffers have if all are live together. The greedy layout then takes about 15 s.
constexpr std::uint64_t max_overlap_count = 5'000'000'000;

struct PlanInput {
    std::vector<AliasingItem> items;
    std::vector<std::string> names;
    csv::Row header;
    std::vector<csv::Row> rows;
    bool has_gaps = false;
};

/// A file with another extension is a trace if it begins like one. A pipe can be read only once, and is CSV.
bool is_trace_file(const std::filesystem::path& file) {
    if (file.extension() == ".trace") return true;
    if (file.extension() == ".csv" || !is_regular_file(file)) return false;
    trace::LineReader lines(file);
    while (const std::optional<std::string_view> line = lines.next()) {
        if (line->empty() || line->starts_with('#')) continue;
        return line->starts_with(trace::version_keyword) || line->starts_with("a ") || line == "n";
    }
    return false;
}

PlanInput read_trace_input(const std::filesystem::path& file) {
    PlanInput input{.items = aliasing::list_trace_lifetimes(trace::load(file)),
                    .header = {"id", "lower", "upper", "size", "alignment"}};
    for (const AliasingItem& item : input.items) {
        input.names.push_back(std::to_string(input.names.size()));
        input.rows.push_back({input.names.back(), std::to_string(item.begin), std::to_string(item.end),
                              std::to_string(item.size), std::to_string(item.alignment)});
    }
    return input;
}

PlanInput read_csv_input(const std::filesystem::path& file) {
    minimalloc::Table table = minimalloc::read_table(file);
    PlanInput input{
        .header = std::move(table.header), .rows = std::move(table.rows), .has_gaps = table.has_gaps};
    for (minimalloc::Buffer& buffer : table.buffers) {
        input.items.push_back({buffer.size, buffer.alignment, buffer.lower, buffer.upper});
        input.names.push_back(std::move(buffer.id));
    }
    return input;
}

std::optional<std::uint64_t> parse_capacity(const std::optional<std::string>& text) {
    if (!text) return std::nullopt;
    if (const std::optional<std::uint64_t> bytes = parse_bytes(*text)) return bytes;
    throw std::runtime_error(std::format("--capacity: '{}' is not a size such as 1048576 or 64MiB", *text));
}

/// Without a time limit, the work is fixed, so that the layout is the same in each run.
void search_layout(AliasingPlanner& planner, const AliasingProblem& problem, std::optional<double> time_limit,
                   PlanClock::time_point start) {
    constexpr std::uint64_t work_per_millisecond = 500'000;
    if (!time_limit) {
        // A minimisation seldom ends with a proof, and gains less from search the larger the problem is.
        // A large one needs 10 µs for each buffer, for the other greedy orders.
        const std::uint64_t milliseconds =
            problem.capacity ? 30'000
                             : std::max(2'000'000 / std::max<std::size_t>(problem.item_count, 1000),
                                        problem.item_count / 100);
        return unwrap_result(planner.improve_plan(milliseconds * work_per_millisecond), "planning");
    }
    while (!planner.is_finished() &&
           std::chrono::duration<double>(PlanClock::now() - start).count() < *time_limit)
        unwrap_result(planner.improve_plan(work_per_millisecond), "planning");
}

std::string format_plan(const AliasingProblem& problem, const AliasingPlan& plan, std::uint64_t greedy_height,
                        bool has_gaps) {
    // A solver that reuses memory during the gaps may go lower.
    const std::string condition = has_gaps ? " if buffers stay live during their gaps" : "";
    const auto format_height = [&](std::uint64_t height) {
        const double excess = static_cast<double>(height - plan.lower_bound) /
                              static_cast<double>(std::max<std::uint64_t>(plan.lower_bound, 1));
        return std::format("{} bytes, {:.2f}% above the lower bound", format_count(height), 100 * excess);
    };
    std::uint64_t total_bytes = 0;
    for (const AliasingItem& item : std::span(problem.items, problem.item_count)) total_bytes += item.size;
    std::string text =
        std::format("{}, {} bytes without aliasing\nLower bound: {} bytes{}\nGreedy: {}\nHeight: {}{}\n",
                    format_counted_noun(problem.item_count, "buffer"), format_count(total_bytes),
                    format_count(plan.lower_bound), condition, format_height(greedy_height),
                    format_height(plan.height), plan.is_optimal ? ", proven optimal" + condition : "");
    if (!problem.capacity) return text;
    std::string verdict = "no layout was found, and none is ruled out; try a longer --time-limit";
    if (plan.height <= *problem.capacity) verdict = "the layout fits";
    if (plan.is_infeasible) verdict = "proven infeasible" + condition;
    return text + std::format("Capacity of {} bytes: {}\n", format_count(*problem.capacity), verdict);
}

/// Replaces an existing offset column.
void write_rows(std::ostream& out, PlanInput& input, const AliasingPlan& plan) {
    const auto column =
        static_cast<std::size_t>(std::ranges::find(input.header, "offset") - input.header.begin());
    const auto write_row = [&](csv::Row& row, std::string offset) {
        row.resize(std::max(row.size(), column + 1));
        row[column] = std::move(offset);
        for (std::string& field : row) {
            const bool is_negative_number = field.starts_with('-') && csv::parse_integer(field, ',');
            if (!is_negative_number) field = escape_formula(field);
        }
        out << csv::format_row(row);
    };
    write_row(input.header, "offset");
    for (std::size_t index = 0; index < input.rows.size(); ++index)
        write_row(input.rows[index], std::to_string(plan.offsets[index]));
}

}  // namespace

ExitCode run_plan(const PlanArguments& arguments) {
    const PlanClock::time_point start = PlanClock::now();
    const std::optional<std::uint64_t> capacity = parse_capacity(arguments.capacity);
    if (arguments.time_limit && !(*arguments.time_limit >= 0))
        throw std::runtime_error(
            std::format("--time-limit: {} is not a number of seconds", *arguments.time_limit));
    const std::filesystem::path file = std::filesystem::path(arguments.input).extension() == ".csv"
                                           ? std::filesystem::path(arguments.input)
                                           : find_trace(arguments.input);
    if (arguments.output) check_output_file(*arguments.output, {file});
    if (arguments.html) check_page_file(*arguments.html, {file});
    if (arguments.html && arguments.output &&
        std::filesystem::weakly_canonical(std::filesystem::absolute(*arguments.html)) ==
            std::filesystem::weakly_canonical(std::filesystem::absolute(*arguments.output)))
        throw std::runtime_error(std::format("--html and --output are both '{}'", *arguments.output));

    PlanInput input = is_trace_file(file) ? read_trace_input(file) : read_csv_input(file);
    if (const std::uint64_t count = aliasing::count_overlapping_pairs(input.items); count > max_overlap_count)
        throw std::runtime_error(
            std::format("{}: {} pairs of buffers are live together, above the limit of {}", file.string(),
                        format_count(count), format_count(max_overlap_count)));
    const AliasingProblem problem{
        .items = input.items.data(), .item_count = input.items.size(), .capacity = capacity};
    AliasingPlanner planner = unwrap_result(AliasingPlanner::create(problem), "planning");
    const AliasingPlan& plan = planner.get_plan();
    const std::uint64_t greedy_height = plan.height;
    search_layout(planner, problem, arguments.time_limit, start);

    const std::string summary = format_plan(problem, plan, greedy_height, input.has_gaps);
    const bool fits = !capacity || plan.height <= *capacity;
    (arguments.output == "-" || arguments.html == "-" ? std::cerr : std::cout) << summary;
    if (arguments.output && fits)
        write_output(*arguments.output, [&](std::ostream& out) { write_rows(out, input, plan); });
    if (arguments.html) {
        const aliasing::PlanPage page{file.filename().string(), summary, input.items, input.names, capacity};
        write_output(*arguments.html, [&](std::ostream& out) { aliasing::write_plan_page(out, page, plan); });
    }
    return fits ? ExitCode::success : ExitCode::faults_found;
}

}  // namespace ashlar::tools::command
