// The aliasing planner, on files in MiniMalloc's format and on generated problems.
#include <ashlar/bits.hpp>

#include "aliasing/generators.hpp"
#include "cases/cases.hpp"
#include "harness/timing.hpp"
#include "import/minimalloc_csv.hpp"
#include "support/unwrap.hpp"
#include "trace/random.hpp"

#include <set>

namespace ashlar::bench {
namespace {

using Items = std::vector<AliasingItem>;

struct PlannerRun {
    double total_ns = 0;
    double greedy_height = 0;
    double height = 0;
    double lower_bound = 0;
};

PlannerRun time_planner(const Items& items, std::uint64_t work, std::optional<std::uint64_t> capacity = {}) {
    PlannerRun run;
    run.total_ns = measure_wall_ns([&] {
        AliasingPlanner planner = unwrap_result(AliasingPlanner::create(
            {.items = items.data(), .item_count = items.size(), .capacity = capacity}));
        run.greedy_height = static_cast<double>(planner.get_plan().height);
        unwrap_result(planner.improve_plan(work));
        run.height = static_cast<double>(planner.get_plan().height);
        run.lower_bound = static_cast<double>(planner.get_plan().lower_bound);
    });
    return run;
}

/// The name is NAME.CAPACITY.csv. `transformed_ms` is with time reversed and the rows shuffled.
Metrics time_fitting_file(const std::filesystem::path& file, std::uint64_t seed) {
    const std::string suffix = file.stem().extension().string();
    const std::optional<std::int64_t> capacity =
        csv::parse_integer(suffix.empty() ? suffix : suffix.substr(1), ',');
    if (!capacity) throw std::runtime_error("the file's name is not NAME.CAPACITY.csv");
    Items items;
    for (const minimalloc::Buffer& buffer : minimalloc::read_table(file).buffers)
        items.push_back({buffer.size, buffer.alignment, buffer.lower, buffer.upper});
    const auto measure_ms = [&] {
        const PlannerRun run = time_planner(items, 10'000'000'000, static_cast<std::uint64_t>(*capacity));
        if (run.height > static_cast<double>(*capacity))
            throw std::runtime_error("no layout fits the capacity");
        return run.total_ns / 1e6;
    };
    const double fit_ms = measure_ms();
    for (AliasingItem& item : items) item = {item.size, item.alignment, -item.end, -item.begin};
    std::ranges::shuffle(items, std::mt19937_64(seed));
    return {{"fit_ms", fit_ms}, {"transformed_ms", measure_ms()}};
}

Metrics time_render_graphs(std::size_t item_count, std::uint64_t seed) {
    constexpr std::uint64_t graph_count = 100;
    Metrics metrics;
    for (std::uint64_t index = 0; index < graph_count; ++index) {
        const Items items = aliasing::generate_render_graph(item_count, seed * graph_count + index);
        // The faster of two runs, so that one preemption does not decide the worst graph.
        const PlannerRun run = time_planner(items, default_aliasing_work);
        const double us = std::min(run.total_ns, time_planner(items, default_aliasing_work).total_ns) / 1000;
        metrics["mean_us"] += us / graph_count;
        metrics["worst_us"] = std::max(metrics["worst_us"], us);
        metrics["excess_percent"] += 100 * (run.height / run.lower_bound - 1) / graph_count;
        metrics["greedy_excess_percent"] += 100 * (run.greedy_height / run.lower_bound - 1) / graph_count;
    }
    return metrics;
}

Items generate_random_items(std::size_t item_count, std::uint64_t max_duration, std::uint64_t seed) {
    trace::Random random(seed);
    Items items(item_count);
    for (AliasingItem& item : items) {
        item = {random.between(1, mib), std::uint64_t{1} << random.below(13),
                static_cast<std::int64_t>(random.below(item_count))};
        item.end = item.begin + static_cast<std::int64_t>(random.between(1, max_duration));
    }
    return items;
}

/// The work is that of `ashlar plan` for 20,000 buffers.
Metrics time_large_problem(const Items& items) {
    const PlannerRun run = time_planner(items, 100'000'000);
    return {{"total_ms", run.total_ns / 1e6},
            {"excess_percent", 100 * (run.height / run.lower_bound - 1)},
            {"greedy_ratio", run.height / run.greedy_height}};
}

}  // namespace

void register_aliasing_cases(Suite& suite) {
    const CaseRegistrar registrar{suite, native_adapter_name};
    const std::uint64_t seed = suite.settings.seed;
    std::set<std::filesystem::path> files;
    if (!suite.settings.aliasing_problems.empty())
        files = {std::filesystem::directory_iterator(suite.settings.aliasing_problems), {}};
    for (const std::filesystem::path& file : files) {
        if (file.extension() == ".csv")
            registrar.add("aliasing/files/" + file.stem().string(), 3,
                          [=] { return time_fitting_file(file, seed); });
    }
    for (const std::size_t count : {50U, 150U, 300U})
        registrar.add("aliasing/render-graphs/" + std::to_string(count), 3,
                      [=] { return time_render_graphs(count, seed); });

    constexpr std::size_t large_count = 20'000;
    registrar.add("aliasing/20000/render-graph", 3,
                  [=] { return time_large_problem(aliasing::generate_render_graph(large_count, seed)); });
    registrar.add("aliasing/20000/planted", 3, [=] {
        return time_large_problem(aliasing::generate_planted_problem(large_count, 30, gib, seed));
    });
    for (const std::uint64_t duration : {100U, 2000U, 20'000U})
        registrar.add("aliasing/20000/random-" + std::to_string(duration), 3,
                      [=] { return time_large_problem(generate_random_items(large_count, duration, seed)); });
}

}  // namespace ashlar::bench
