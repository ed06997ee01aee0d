#include "allocator/aliasing/conflict_graph.hpp"

#include <ashlar/bits.hpp>

#include <numeric>
#include <tuple>

namespace ashlar::detail {
namespace {

constexpr std::size_t max_aliasing_item_count = std::size_t{1} << 28;
constexpr std::uint64_t max_aliasing_bytes = bit(62);

Status check_aliasing_problem(const AliasingProblem& problem) {
    if (problem.item_count != 0 && !problem.items) return make_failure(Error::missing_data, "items");
    if (problem.item_count > max_aliasing_item_count)
        return make_failure(Error::size_overflow, "item_count is {}, above 2^28", problem.item_count);
    std::uint64_t total_bytes = 0;
    for (std::size_t index = 0; index < problem.item_count; ++index) {
        const AliasingItem& item = problem.items[index];
        if (item.size == 0) return make_failure(Error::zero_size, "items[{}].size", index);
        if (!is_power_of_two(item.alignment))
            return make_failure(Error::bad_alignment, "items[{}].alignment is {}", index, item.alignment);
        if (item.end < item.begin)
            return make_failure(Error::bad_lifetime, "items[{}].end is below begin", index);
        if (!range_fits(item.size, item.alignment, max_aliasing_bytes - total_bytes))
            return make_failure(Error::size_overflow, "the sum of sizes and alignments up to items[{}]",
                                index);
        total_bytes += item.size + item.alignment;
    }
    return check_aliasing_conflicts(problem.conflicts, problem.conflict_count, problem.item_count);
}

/// Sweeps over time. A section ends at the first end of a lifetime that follows a beginning.
Status assign_sections(ConflictGraph& graph, const AliasingProblem& problem) {
    struct Event {
        std::int64_t time;
        bool is_begin;
        std::uint32_t item_index;
    };
    HostArray<Event> events(graph.host);
    ASHLAR_TRY(events.reserve(2 * problem.item_count));
    ASHLAR_TRY(graph.loads.reserve(problem.item_count));
    for (std::uint32_t index = 0; index < graph.get_item_count(); ++index) {
        const AliasingItem& item = problem.items[index];
        if (item.begin == item.end) {
            graph.items[index].sections = {graph.get_section_count(), graph.get_section_count() + 1};
            graph.loads.push_reserved(item.size);
        } else {
            events.push_reserved({item.begin, true, index});
            events.push_reserved({item.end, false, index});
        }
    }
    std::sort(events.begin(), events.end(), [](const Event& lhs, const Event& rhs) {
        return lhs.time != rhs.time ? lhs.time < rhs.time : lhs.is_begin < rhs.is_begin;
    });
    std::uint64_t load = 0;
    bool is_section_open = false;
    for (const Event& event : events) {
        ConflictGraph::Item& item = graph.items[event.item_index];
        if (is_section_open && !event.is_begin) graph.loads.push_reserved(load);
        is_section_open = event.is_begin;
        (event.is_begin ? item.sections.begin : item.sections.end) = graph.get_section_count();
        load = event.is_begin ? load + item.size : load - item.size;
    }
    return {};
}

Status add_explicit_conflicts(ConflictGraph& graph, const AliasingProblem& problem) {
    HostArray<std::uint32_t> sorted_indices(graph.host);
    ASHLAR_TRY(sorted_indices.grow_to(problem.item_count));
    for (std::uint32_t index = 0; index < graph.get_item_count(); ++index)
        sorted_indices[graph.items[index].input_index] = index;
    return graph.explicit_conflicts.build(problem.item_count, [&](const auto& add) {
        for (std::size_t index = 0; index < problem.conflict_count; ++index) {
            const auto [first, second] = problem.conflicts[index];
            add(sorted_indices[first], sorted_indices[second]);
            add(sorted_indices[second], sorted_indices[first]);
            graph.lower_bound =
                (std::max)(graph.lower_bound, problem.items[first].size + problem.items[second].size);
        }
    });
}

}  // namespace

Status check_aliasing_conflicts(const AliasingConflict* conflicts, std::size_t conflict_count,
                                std::size_t item_count) {
    if (conflict_count != 0 && !conflicts) return make_failure(Error::missing_data, "conflicts");
    for (std::size_t index = 0; index < conflict_count; ++index) {
        const auto [first, second] = conflicts[index];
        if (first == second || (std::max)(first, second) >= item_count)
            return make_failure(Error::bad_lifetime, "conflicts[{}] is ({}, {}), and there are {} items",
                                index, first, second, item_count);
    }
    return {};
}

Status ConflictGraph::build(const AliasingProblem& problem) {
    ASHLAR_TRY(check_aliasing_problem(problem));
    ASHLAR_TRY(items.reserve(problem.item_count));
    for (std::uint32_t index = 0; index < problem.item_count; ++index) {
        const AliasingItem& item = problem.items[index];
        items.push_reserved({item.size, item.alignment, {}, index});
        min_alignment = index == 0 ? item.alignment : (std::min)(min_alignment, item.alignment);
        max_alignment = (std::max)(max_alignment, item.alignment);
        height_step = index == 0 ? item.size : std::gcd(height_step, item.size);
    }
    // Aligning a multiple of a power of two gives another multiple of it.
    if (padding_for(height_step, max_alignment) != 0) height_step &= 0 - height_step;

    ASHLAR_TRY(assign_sections(*this, problem));
    for (const std::uint64_t load : loads) lower_bound = (std::max)(lower_bound, load);
    for (const Item& item : items) membership_count += item.sections.end - item.sections.begin;
    std::sort(items.begin(), items.end(), [](const Item& lhs, const Item& rhs) {
        return std::tie(lhs.sections.begin, lhs.sections.end, lhs.size, lhs.alignment, lhs.input_index) <
               std::tie(rhs.sections.begin, rhs.sections.end, rhs.size, rhs.alignment, rhs.input_index);
    });
    return add_explicit_conflicts(*this, problem);
}

}  // namespace ashlar::detail
