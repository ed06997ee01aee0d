// The invariants of the shared records.
#include <ashlar/detail/listed_nodes.hpp>

namespace ashlar::detail {

/// The nodes tile the span, holes are merged, and each hole's role matches its size.
bool ListedPlacement::validate_span(SpanId span, std::size_t& node_count, std::size_t& hole_count) const {
    const Index end = get_span(span).end;
    const Node& first = nodes_[nodes_[end].after];
    if (nodes_[end].role != span_end || first.offset != 0 || first.before != end) return false;
    ++node_count;
    for (Index index = nodes_[end].after; index != end; index = nodes_[index].after) {
        const Node& node = nodes_[index];
        const Node& after = nodes_[node.after];
        if (node.span != span || after.before != index || after.offset <= node.offset) return false;
        ++node_count;
        if (node.role >= in_use) continue;
        ++hole_count;
        const bool is_in_closed_list = node.role == closed_hole && !is_open(index);
        if ((node.role != get_free_list_index(index) && !is_in_closed_list) || !validate_hole(index))
            return false;
    }
    return true;
}

/// The list is linked both ways, holds only its own holes, and agrees with the bitmaps.
bool ListedPlacement::validate_free_list(unsigned role, std::size_t& hole_count) const {
    Index previous = nil;
    for (Index hole = first_hole_[role]; hole != nil; hole = nodes_[hole].links.next) {
        if (nodes_[hole].role != role || nodes_[hole].links.previous != previous) return false;
        previous = hole;
        ++hole_count;
    }
    return bins_.is_occupied(role) == (previous != nil);
}

Status ListedPlacement::validate() const {
    std::size_t node_count = nodes_.all.empty() ? 0 : 1;  // nil
    std::size_t holes_in_spans = 0;
    std::size_t holes_in_lists = 0;
    std::uint32_t closed_span_count = 0;
    std::size_t unused_node_count = 0;
    bool is_valid = true;

    for (std::uint32_t id = 0; id < spans_.size(); ++id) {
        if (!has_span(SpanId{id})) continue;
        is_valid = is_valid && validate_span(SpanId{id}, node_count, holes_in_spans);
        if (spans_[id].open_below != fully_open) ++closed_span_count;
    }
    for (unsigned role = 1; role < span_end; ++role)
        is_valid = is_valid && validate_free_list(role, holes_in_lists);
    for (Index index = first_unused_node_; index != nil && unused_node_count <= unused_node_count_;
         index = nodes_[index].after)
        ++unused_node_count;

    is_valid = is_valid && holes_in_spans == holes_in_lists && unused_node_count == unused_node_count_ &&
               node_count + unused_node_count == nodes_.all.size() && closed_span_count == closed_span_count_;
    return is_valid ? Error::none : Error::broken_invariant;
}

}  // namespace ashlar::detail
