#include "aliasing/overlap_count.hpp"
#include "aliasing/trace_lifetimes.hpp"
#include "compare/runs.hpp"

namespace ashlar::tools::compare {

std::optional<std::uint64_t> find_offline_span(const trace::Trace& trace) {
    constexpr std::uint64_t max_overlap_count = 2'000'000'000;  // a few seconds of greedy layout
    const std::vector<AliasingItem> items = aliasing::list_trace_lifetimes(trace);
    if (aliasing::count_overlapping_pairs(items) > max_overlap_count) return std::nullopt;
    const std::uint64_t search_work = 5000 * std::max<std::uint64_t>(items.size(), 10'000);  // from 0.1 s
    Result<AliasingPlanner> planner = AliasingPlanner::create({items.data(), items.size()});
    if (!planner || !planner->improve_plan(search_work)) return std::nullopt;
    return planner->get_plan().height;
}

}  // namespace ashlar::tools::compare
