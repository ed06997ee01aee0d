#include <ashlar/buddy.hpp>
#include <ashlar/detail/listed_nodes.hpp>

namespace ashlar {
namespace {

std::uint64_t round_up_to_power_of_two(std::uint64_t size) { return bit(highest_bit(2 * size - 1)); }

/// Whether [start, end) lies in one block, and covers more than half of it.
bool is_in_one_block(std::uint64_t start, std::uint64_t end) {
    // The first and last offsets must differ in no bit above the highest one of their distance.
    const std::uint64_t distance = end - 1 - start;
    return (start ^ (end - 1) ^ distance) <= distance;
}

/// The boundary between the two halves of the smallest block that contains [start, end), of at least 2 units.
std::uint64_t get_buddy_boundary(std::uint64_t start, std::uint64_t end) {
    return align_down(end - 1, bit(highest_bit(start ^ (end - 1))));
}

}  // namespace

/// The invariant of holes, from which both splitting and merging follow.
ASHLAR_INLINE bool Buddy::can_be_hole(std::uint64_t start, std::uint64_t end) const {
    return is_in_one_block(start, end) && (form_ == Form::trimmed || is_power_of_two(end - start));
}

ASHLAR_INLINE Status Buddy::ensure_nodes_for_one_call() {
    // A call makes at most two holes of each order.
    constexpr std::size_t max_new_node_count = 2 * 64;
    return ensure_spare_nodes(range_count_ + max_new_node_count);
}

Result<SpanId> Buddy::add_span(std::uint64_t size) {
    ASHLAR_TRY(ensure_nodes_for_one_call());
    return ListedPlacement::add_span(size);
}

/// The smallest hole that fits, out of three candidates at most. The last is large enough for any padding.
ASHLAR_INLINE Buddy::Index Buddy::probe(const Request& request, std::uint64_t size) const {
    if (form_ == Form::plain) return first_hole_from(Bins::containing((std::max)(size, request.alignment)));
    Index hole = first_hole_from(Bins::containing(size));
    if (hole == nil || fits(hole, request)) return hole;
    hole = first_hole_from(nodes_[hole].role + 1);
    if (hole == nil || fits(hole, request)) return hole;
    return first_hole_from(Bins::at_least(size + request.alignment - 1));
}

ASHLAR_INLINE Buddy::Index Buddy::search(const Request& request, std::uint64_t size) {
    while (request.search != Search::lowest) {
        const Index hole = probe(request, size);
        if (hole == nil) break;
        if (closed_span_count_ == 0 || is_open(hole, request.alignment)) return hole;
        if (is_open(hole)) break;  // it starts in the open part, so other requests can use it
        move_to_closed_list(hole);
    }
    return scan(request, size);
}

/// The hole's first aligned offset, or the start of the next block if the range would cross into that block
/// and fits there.
ASHLAR_INLINE std::uint64_t Buddy::choose_offset(Index hole, const Request& request,
                                                 std::uint64_t size) const {
    const Node& node = nodes_[hole];
    const std::uint64_t first = align_up(node.offset, request.alignment);
    if (is_in_one_block(first, first + size) || request.search == Search::lowest) return first;
    const std::uint64_t boundary = get_buddy_boundary(first, first + size);
    const bool is_usable =
        boundary + size <= nodes_[node.after].offset && boundary < get_span(node.span).open_below;
    return is_usable ? boundary : first;
}

/// Splits the node [start, end), which is in no list, into the fewest holes, and links them.
ASHLAR_INLINE void Buddy::link_as_holes(Index index, std::uint64_t start, std::uint64_t end) {
    while (!can_be_hole(start, end)) {
        const std::uint64_t size = form_ == Form::trimmed
                                       ? get_buddy_boundary(start, end) - start
                                       : bit(lowest_bit(start | bit(highest_bit(end - start))));
        link(index, Bins::containing(size));
        start += size;
        index = split_node(index, start);
    }
    link(index, Bins::containing(end - start));
}

Result<Range> Buddy::allocate(const Request& request) {
    ASHLAR_TRY(check_extent(request.size, request.alignment));
    if (request.search == Search::upper) return Error::unsupported;
    const std::uint64_t rounded_size =
        form_ == Form::trimmed ? request.size : round_up_to_power_of_two(request.size);
    const Index hole = search(request, rounded_size);
    if (hole == nil) return Error::no_space;
    ASHLAR_TRY(ensure_nodes_for_one_call());

    const std::uint64_t start = nodes_[hole].offset;
    const std::uint64_t end = start + size_of(hole);
    // An empty span is one hole whatever its size, so it may be shorter than the block.
    const std::uint64_t size = (std::min)(rounded_size, end - start);
    const std::uint64_t offset = choose_offset(hole, request, size);
    unlink(hole);
    Index index = hole;
    if (offset != start) {
        index = split_node(hole, offset);
        link_as_holes(hole, start, offset);
    }
    if (offset + size != end) link_as_holes(split_node(index, offset + size), offset + size, end);
    ++range_count_;
    return occupy(index, size, request.owner);
}

/// Whether the rest of the span is free. Adjacent holes are at most two of each order.
bool Buddy::is_last_range(Index index) const {
    const auto has_only_holes = [&](Index Node::* step) {
        Index neighbour = nodes_[index].*step;
        while (nodes_[neighbour].is_hole()) neighbour = nodes_[neighbour].*step;
        return nodes_[neighbour].role == span_end;
    };
    return has_only_holes(&Node::before) && has_only_holes(&Node::after);
}

/// Merges a freed node with adjacent holes while the result can be a hole, and links it.
ASHLAR_INLINE void Buddy::merge_and_link(Index index) {
    // Whole blocks alone can't merge into a span whose size is not a power of two.
    const bool merges_all = form_ == Form::plain && is_last_range(index);
    const auto can_merge = [&](Index lower, Index upper) {
        return can_be_hole(nodes_[lower].offset, nodes_[nodes_[upper].after].offset) || merges_all;
    };
    for (;;) {
        const Index before = nodes_[index].before;
        const Index after = nodes_[index].after;
        if (nodes_[after].is_hole() && can_merge(index, after)) {
            unlink(after);
            merge_into_previous(after);
        } else if (nodes_[before].is_hole() && can_merge(before, index)) {
            unlink(before);
            merge_into_previous(std::exchange(index, before));
        } else {
            return link(index, get_free_list_index(index));
        }
    }
}

Result<std::uint64_t> Buddy::free(RangeId id) {
    if (!is_live(id)) return Error::not_allocated;
    Index index = node_of(id);
    const std::uint64_t start = nodes_[index].offset;
    const std::uint64_t end = start + size_of(index);
    if (ASHLAR_UNLIKELY(!is_in_one_block(start, end))) {
        // The upper part is not a hole yet, so the lower part doesn't merge with it.
        const Index upper = split_node(index, get_buddy_boundary(start, end));
        merge_and_link(std::exchange(index, upper));
    }
    merge_and_link(index);
    --range_count_;
    return end - start;
}

Result<Range> Buddy::split(RangeId id, std::uint64_t size) {
    if (form_ == Form::plain) return Error::unsupported;
    if (!is_live(id)) return Error::not_allocated;
    ASHLAR_TRY(ensure_nodes_for_one_call());
    const Result<Range> rest = split_range(id, size);
    if (rest) ++range_count_;
    return rest;
}

/// A hole is an empty span, or meets the invariant and can't merge with the next node.
bool Buddy::validate_hole(Index hole) const {
    const Node& node = nodes_[hole];
    if (node.before == node.after) return true;
    const Node& next = nodes_[node.after];
    return can_be_hole(node.offset, next.offset) &&
           !(next.is_hole() && can_be_hole(node.offset, nodes_[next.after].offset));
}

Status Buddy::validate() const {
    ASHLAR_TRY(ListedPlacement::validate());
    std::size_t range_count = 0;
    for (Index index = 0; nodes_.has(index); index += Nodes::step)
        if (nodes_[index].role >= in_use) ++range_count;
    const bool is_valid = range_count == range_count_ && range_count <= unused_node_count_;
    return is_valid ? Error::none : Error::broken_invariant;
}

}  // namespace ashlar
