#include "allocator/aliasing/greedy_layout.hpp"

#include <ashlar/bits.hpp>

#include "allocator/aliasing/occupancy.hpp"

namespace ashlar::detail {
namespace {

/// The work of sorting an item and inserting its range.
constexpr std::uint64_t greedy_work_per_item = 256;

std::uint64_t get_greedy_priority(const ConflictGraph::Item& item, GreedyOrder order) {
    if (order == GreedyOrder::earliest_begin) return UINT32_MAX - item.sections.begin;
    if (order == GreedyOrder::largest_size) return 0;  // Ties are broken by size.
    return (std::min)(item.size, bit(36) - 1) * (item.sections.end - item.sections.begin);  // below 2^64
}

/// The first gap from `gap_begin` that fits `item`. Above the last range, its end is UINT64_MAX.
ByteRange find_next_gap(HostArray<ByteRangeCursor>& cursors, const ConflictGraph::Item& item,
                        std::uint64_t gap_begin, std::uint64_t& work) {
    for (;;) {
        const std::uint64_t previous_begin = gap_begin;
        std::uint64_t gap_end = UINT64_MAX;
        for (ByteRangeCursor& cursor : cursors) {
            const ByteRange* next = cursor.next;
            for (; next != cursor.end && next->begin < align_up(gap_begin, item.alignment) + item.size;
                 ++next)
                gap_begin = (std::max)(gap_begin, next->end);
            if (next != cursor.end) gap_end = (std::min)(gap_end, next->begin);
            work += 1 + static_cast<std::uint64_t>(next - cursor.next);
            cursor.next = next;
        }
        if (gap_begin == previous_begin) return {gap_begin, gap_end};
    }
}

std::uint64_t find_best_fit(HostArray<ByteRangeCursor>& cursors, const ConflictGraph::Item& item,
                            std::uint64_t& work) {
    ByteRange gap = find_next_gap(cursors, item, 0, work);
    ByteRange best = gap;
    while (gap.end != UINT64_MAX && best.end - best.begin != item.size) {
        gap = find_next_gap(cursors, item, gap.end, work);
        if (gap.end - gap.begin < best.end - best.begin) best = gap;
    }
    return align_up(best.begin, item.alignment);
}

template <class Occupancy>
Result<std::uint64_t> place_in_order(const ConflictGraph& graph, GreedyOrder greedy_order,
                                     HostArray<std::uint64_t>& offsets) {
    HostArray<std::uint32_t> order(graph.host);
    ASHLAR_TRY(order.reserve(graph.items.size()));
    for (std::uint32_t index = 0; index < graph.get_item_count(); ++index) order.push_reserved(index);
    const auto precedes = [&](std::uint32_t lhs_index, std::uint32_t rhs_index) {
        const ConflictGraph::Item& lhs = graph.items[lhs_index];
        const ConflictGraph::Item& rhs = graph.items[rhs_index];
        const std::uint64_t lhs_priority = get_greedy_priority(lhs, greedy_order);
        const std::uint64_t rhs_priority = get_greedy_priority(rhs, greedy_order);
        if (lhs_priority != rhs_priority) return lhs_priority > rhs_priority;
        return lhs.size != rhs.size ? lhs.size > rhs.size : lhs.input_index < rhs.input_index;
    };
    std::sort(order.begin(), order.end(), precedes);

    // No item can use the padding up to `min_alignment`. Including it lets more ranges merge.
    const auto get_range = [&](std::uint32_t index) {
        return ByteRange{offsets[index],
                         align_up(offsets[index] + graph.items[index].size, graph.min_alignment)};
    };
    Occupancy occupancy(graph.host);
    ASHLAR_TRY(occupancy.initialize(graph));
    HostArray<ByteRangeCursor> cursors(graph.host);
    ASHLAR_TRY(cursors.reserve(Occupancy::max_cursor_count + 1));
    ByteRangeSet explicit_ranges(graph.host);
    std::uint64_t work = 0;
    for (const std::uint32_t index : order) {
        work += greedy_work_per_item + graph.explicit_conflicts[index].size() + occupancy.get_query_work();
        explicit_ranges.clear();
        for (const std::uint32_t other : graph.explicit_conflicts[index]) {
            if (precedes(other, index)) ASHLAR_TRY(insert_byte_range(explicit_ranges, get_range(other)));
        }
        cursors.clear();
        cursors.push_reserved({explicit_ranges.begin(), explicit_ranges.end()});
        occupancy.add_cursors(graph.items[index].sections, cursors);
        offsets[index] = find_best_fit(cursors, graph.items[index], work);
        ASHLAR_TRY(occupancy.insert_range(graph.items[index].sections, get_range(index)));
    }
    return work;
}

}  // namespace

Result<std::uint64_t> compute_greedy_layout(const ConflictGraph& graph, GreedyOrder greedy_order,
                                            HostArray<std::uint64_t>& offsets) {
    // Both give the same layout. The list is faster if more than 1/16 of the items are live at once. Those in
    // one section or in all, such as a model's weights, do not count: the tree merges their ranges.
    std::uint64_t membership_count = 0;
    for (const ConflictGraph::Item& item : graph.items) {
        const std::uint32_t section_count = item.sections.end - item.sections.begin;
        if (section_count != 1 && section_count != graph.get_section_count())
            membership_count += section_count;
    }
    const bool is_dense =
        membership_count > std::uint64_t{graph.get_item_count()} * graph.get_section_count() / 16;
    return is_dense ? place_in_order<OccupancyList>(graph, greedy_order, offsets)
                    : place_in_order<OccupancyTree>(graph, greedy_order, offsets);
}

}  // namespace ashlar::detail
