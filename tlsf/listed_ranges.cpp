// The shared operations on ranges, and the searches that are off the fast path.
#include <ashlar/detail/listed_nodes.hpp>

namespace ashlar::detail {

Result<Segment> ListedPlacement::find(RangeId id) const {
    if (!is_live(id)) return Error::not_allocated;
    const Node& node = nodes_[node_of(id)];
    return Segment{{node.offset, size_of(node_of(id)), id, node.span}, node.owner};
}

Status ListedPlacement::set_owner(RangeId id, void* owner) {
    if (!is_live(id)) return Error::not_allocated;
    nodes_[node_of(id)].owner = owner;
    return {};
}

Result<Range> ListedPlacement::split_range(RangeId id, std::uint64_t size) {
    if (!is_live(id)) return Error::not_allocated;
    const Index index = node_of(id);
    if (size == 0) return Error::zero_size;
    if (size >= size_of(index)) return Error::out_of_range;
    ASHLAR_TRY(ensure_spare_nodes(1));

    const Index rest = split_node(index, nodes_[index].offset + size);
    return occupy(rest, size_of(rest), nodes_[index].owner);
}

/// An empty, open span of at least `size`, or nil. Only spans in the same power-of-two class as `size` can be
/// too short, so their list is walked last.
ListedPlacement::Index ListedPlacement::find_empty_span(std::uint64_t size) {
    const unsigned order = highest_bit(size);
    const auto find_first_fit = [&](unsigned role, bool only_first) {
        for (Index hole = first_hole_[role]; hole != nil;) {
            const Index next = nodes_[hole].links.next;
            if (!is_open(hole)) {
                move_to_closed_list(hole);
            } else if (size_of(hole) >= size) {
                return hole;
            } else if (only_first) {
                break;
            }
            hole = next;
        }
        return nil;
    };
    const std::uint64_t large_enough = bit(closed_hole - empty_span) - bit(order);
    for (std::uint64_t orders = bins_.get_other_list_mask() & large_enough; orders != 0; orders &= orders - 1)
        if (const Index hole = find_first_fit(empty_span + lowest_bit(orders), true); hole != nil)
            return hole;
    return find_first_fit(empty_span + order, false);
}

/// The fallback search: scans the holes for the tightest or the lowest that fits, unless the search is quick,
/// and then the empty spans.
ListedPlacement::Index ListedPlacement::scan(const Request& request, std::uint64_t min_hole_size) {
    if (request.search == Search::quick) return find_empty_span(request.size);
    Index lowest = nil;
    for (unsigned bin = bins_.find_first_occupied(Bins::containing(min_hole_size)); bin != Bins::none;
         bin = bins_.find_first_occupied(bin + 1)) {
        for (Index hole = first_hole_[bin]; hole != nil; hole = nodes_[hole].links.next) {
            if (!fits(hole, request) || !is_open(hole, request.alignment)) continue;
            if (request.search != Search::lowest || nodes_[hole].offset == 0) return hole;
            if (lowest == nil || nodes_[hole].offset < nodes_[lowest].offset) lowest = hole;
        }
    }
    const Index empty = find_empty_span(request.size);
    return empty != nil ? empty : lowest;
}

ASHLAR_NOINLINE Status ListedPlacement::add_unused_nodes(std::size_t count) {
    const std::size_t first = nodes_.all.size();
    // Few enough to stay in the cache until they are used.
    const std::size_t extra = std::clamp<std::size_t>(4 * first, 6, 64);
    if (count + extra > UINT32_MAX / Nodes::step - first) return Error::out_of_host_memory;
    ASHLAR_TRY(nodes_.all.grow_to(first + count + extra));
    for (std::size_t index = nodes_.all.size() - 1; index >= first && index != nil; --index)
        release_node(static_cast<Index>(index * Nodes::step));
    return {};
}

}  // namespace ashlar::detail
