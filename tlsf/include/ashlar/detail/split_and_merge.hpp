// Splitting a hole to allocate a range, and merging a freed range with its neighbours. All steps are O(1).
#pragma once

#include <ashlar/detail/free_lists.hpp>

namespace ashlar::detail {

/// Ends a node at `offset`, and returns a new node for the rest of it.
ASHLAR_INLINE ListedPlacement::Index ListedPlacement::split_node(Index index, std::uint64_t offset) {
    const Index rest = take_node();
    Node& node = nodes_[index];
    nodes_[rest].offset = offset;
    nodes_[rest].before = index;
    nodes_[rest].after = node.after;
    nodes_[rest].span = node.span;
    nodes_[node.after].before = rest;
    node.after = rest;
    return rest;
}

/// Removes a node, and extends the previous node over its extent.
ASHLAR_INLINE void ListedPlacement::merge_into_previous(Index index) {
    const Index before = nodes_[index].before;
    const Index after = nodes_[index].after;
    nodes_[before].after = after;
    nodes_[after].before = before;
    release_node(index);
}

/// Splits a range out of a hole. A remainder on either side stays free, and needs one unused node.
ASHLAR_INLINE Range ListedPlacement::place(Index hole, std::uint64_t offset, const Request& request) {
    const std::uint64_t size = request.size;
    const std::uint64_t hole_start = nodes_[hole].offset;
    const std::uint64_t hole_end = nodes_[nodes_[hole].after].offset;
    Index index = hole;
    unlink(hole);
    if (offset != hole_start) {
        link(hole, Bins::containing(offset - hole_start));
        index = split_node(hole, offset);
    }
    if (offset + size != hole_end)
        link(split_node(index, offset + size), Bins::containing(hole_end - offset - size));
    return occupy(index, size, request.owner);
}

/// Merges a range with the adjacent holes, and links the result into its free list.
ASHLAR_INLINE void ListedPlacement::merge_and_file(Index index) {
    Index after = nodes_[index].after;
    const Index before = nodes_[index].before;
    if (nodes_[after].is_hole()) {
        unlink(after);
        release_node(std::exchange(after, nodes_[after].after));
    }
    if (nodes_[before].is_hole()) {
        unlink(before);
        release_node(std::exchange(index, before));
    }
    nodes_[index].after = after;
    nodes_[after].before = index;
    link(index, get_free_list_index(index));
}

}  // namespace ashlar::detail
