// The O(1) steps on single nodes and on the free lists.
#pragma once

#include <ashlar/detail/listed_placement.hpp>

namespace ashlar::detail {

ASHLAR_INLINE std::uint64_t ListedPlacement::size_of(Index index) const {
    return nodes_[nodes_[index].after].offset - nodes_[index].offset;
}

ASHLAR_INLINE bool ListedPlacement::fits(Index hole, const Request& request) const {
    return padding_for(nodes_[hole].offset, request.alignment) + request.size <= size_of(hole);
}

/// Whether a range may begin at the hole's first aligned offset.
ASHLAR_INLINE bool ListedPlacement::is_open(Index hole, std::uint64_t alignment) const {
    return align_up(nodes_[hole].offset, alignment) < get_span(nodes_[hole].span).open_below;
}

/// Empty spans stay out of the size bins, so that they are used last and can be removed.
ASHLAR_INLINE unsigned ListedPlacement::get_free_list_index(Index hole) const {
    const bool is_alone = nodes_[hole].before == nodes_[hole].after;
    return ASHLAR_UNLIKELY(is_alone) ? empty_span + highest_bit(size_of(hole))
                                     : Bins::containing(size_of(hole));
}

ASHLAR_INLINE void ListedPlacement::link(Index hole, unsigned role) {
    const Index next = first_hole_[role];
    nodes_[hole].role = role;
    nodes_[hole].links = {nil, next};
    nodes_[next].links.previous = hole;
    first_hole_[role] = hole;
    bins_.occupy(role);
}

ASHLAR_INLINE void ListedPlacement::unlink(Index hole) {
    const unsigned role = nodes_[hole].role;
    const auto [previous, next] = nodes_[hole].links;
    nodes_[next].links.previous = previous;
    nodes_[previous].links.next = next;
    first_hole_[role * unsigned{previous == nil}] = next;  // bin 0 is unused, and absorbs the write
    bins_.clear_if((previous | next) == nil, role);
}

inline void ListedPlacement::move_to_closed_list(Index hole) {
    unlink(hole);
    link(hole, closed_hole);
    ++skipped_hole_count_;
}

ASHLAR_INLINE Status ListedPlacement::ensure_spare_nodes(std::size_t count) {
    if (ASHLAR_UNLIKELY(unused_node_count_ < count)) return add_unused_nodes(count - unused_node_count_);
    return {};
}

ASHLAR_INLINE ListedPlacement::Index ListedPlacement::take_node() {
    const Index index = first_unused_node_;
    first_unused_node_ = nodes_[index].after;
    --unused_node_count_;
    return index;
}

ASHLAR_INLINE void ListedPlacement::release_node(Index index) {
    nodes_[index].role = unused;
    nodes_[index].after = first_unused_node_;
    first_unused_node_ = index;
    ++unused_node_count_;
}

ASHLAR_INLINE bool ListedPlacement::is_live(RangeId id) const {
    const Index index = node_of(id);
    return nodes_.has(index) && get_range_id(index) == id && nodes_[index].role >= in_use;
}

/// Makes a range of a node that is in no list.
ASHLAR_INLINE Range ListedPlacement::occupy(Index index, std::uint64_t size, void* owner) {
    Node& node = nodes_[index];
    node.role = in_use | ++serial_;
    node.owner = owner;
    return {node.offset, size, get_range_id(index), node.span};
}

}  // namespace ashlar::detail
