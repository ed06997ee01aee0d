// The shared operations on spans.
#include <ashlar/detail/listed_nodes.hpp>

namespace ashlar::detail {

bool ListedPlacement::has_span(SpanId span) const {
    return static_cast<std::size_t>(span) < spans_.size() && get_span(span).end != nil;
}

Result<SpanId> ListedPlacement::add_span(std::uint64_t size) {
    ASHLAR_TRY(check_extent(size));
    ASHLAR_TRY(ensure_spare_nodes(2));
    if (first_removed_span_ == no_span) {
        ASHLAR_TRY(spans_.push_back({nil, no_span}));
        first_removed_span_ = static_cast<std::uint32_t>(spans_.size() - 1);
    }
    const SpanId span{first_removed_span_};
    first_removed_span_ = get_span(span).next_removed;

    const Index hole = take_node();
    nodes_[hole].offset = 0;
    nodes_[hole].before = nodes_[hole].after = hole;
    nodes_[hole].span = span;
    const Index end = split_node(hole, size);
    nodes_[end].role = span_end;
    link(hole, get_free_list_index(hole));
    get_span(span) = {end, no_span, fully_open};
    return span;
}

Status ListedPlacement::remove_span(SpanId span) {
    if (!has_span(span)) return Error::unknown_span;
    const Index end = get_span(span).end;
    const Index first = nodes_[end].after;
    if (!nodes_[first].is_hole() || nodes_[first].after != end) return Error::span_in_use;

    unlink(first);
    release_node(first);
    release_node(end);
    if (get_span(span).open_below != fully_open) --closed_span_count_;
    get_span(span) = {nil, first_removed_span_};
    first_removed_span_ = static_cast<std::uint32_t>(span);
    return {};
}

Status ListedPlacement::close_span(SpanId span, std::uint64_t from) {
    return set_open_below(span, (std::min)(from, max_span_size));
}

Status ListedPlacement::reopen_span(SpanId span) { return set_open_below(span, fully_open); }

Status ListedPlacement::set_open_below(SpanId span, std::uint64_t limit) {
    if (!has_span(span)) return Error::unknown_span;
    const std::uint64_t old_limit = std::exchange(get_span(span).open_below, limit);
    if (old_limit != fully_open) --closed_span_count_;
    if (limit != fully_open) ++closed_span_count_;
    if (limit <= old_limit) return {};

    const Index end = get_span(span).end;
    for (Index index = nodes_[end].after; index != end; index = nodes_[index].after) {
        if (nodes_[index].role != closed_hole) continue;
        unlink(index);
        link(index, get_free_list_index(index));
    }
    return {};
}

template <class Visit>
Status ListedPlacement::visit_segments(SpanId span, RangeId previous, const Visit& visit) const {
    if (!has_span(span)) return Error::unknown_span;
    const Index end = get_span(span).end;
    Index index = end;
    if (previous != RangeId::none) {
        index = node_of(previous);
        if (!is_live(previous) || nodes_[index].span != span) return Error::not_allocated;
    }
    while ((index = nodes_[index].after) != end) {
        const Node& node = nodes_[index];
        // Free blocks that are not buddies lie side by side.
        while (node.is_hole() && nodes_[nodes_[index].after].is_hole()) index = nodes_[index].after;
        const std::uint64_t size = nodes_[nodes_[index].after].offset - node.offset;
        if (!visit(node.is_hole() ? Segment{{node.offset, size, RangeId::none, span}}
                                  : Segment{{node.offset, size, get_range_id(index), span}, node.owner}))
            break;
    }
    return {};
}

Status ListedPlacement::for_each(SpanId span, FunctionRef<void(const Segment&)> visit) const {
    return visit_segments(span, RangeId::none, [visit](const Segment& segment) {
        visit(segment);
        return true;
    });
}

Status ListedPlacement::for_each_after(SpanId span, RangeId previous,
                                       FunctionRef<bool(const Segment&)> visit) const {
    return visit_segments(span, previous, visit);
}

}  // namespace ashlar::detail
