#include <ashlar/detail/listed_nodes.hpp>
#include <ashlar/linear.hpp>

namespace ashlar {

// The neighbouring range by address, or else the span's end node.
Linear::Index Linear::find_previous_range(Index index) const {
    const Index before = nodes_[index].before;
    return nodes_[before].is_hole() ? nodes_[before].before : before;
}

Linear::Index Linear::find_next_range(Index index) const {
    const Index after = nodes_[index].after;
    return nodes_[after].is_hole() ? nodes_[after].after : after;
}

Result<SpanId> Linear::add_span(std::uint64_t size) {
    ASHLAR_TRY(cursors_.grow_to(spans_.size() + 1));
    return ListedPlacement::add_span(size);
}

void Linear::create_cursor(SpanId span) {
    const auto id = static_cast<std::uint32_t>(span);
    cursors_[id] = {get_span(span).end, get_span(span).end, newest_span_, no_span};
    if (newest_span_ != no_span) cursors_[newest_span_].newer = id;
    newest_span_ = id;
}

void Linear::remove_cursor(const SpanCursor& cursor) {
    if (cursor.older != no_span) cursors_[cursor.older].newer = cursor.newer;
    (cursor.newer == no_span ? newest_span_ : cursors_[cursor.newer].older) = cursor.older;
}

ASHLAR_INLINE Linear::Candidate Linear::find_candidate_in_hole(Index hole, const Request& request) const {
    const Node& node = nodes_[hole];
    if (!node.is_hole() || !fits(hole, request)) return {};
    const std::uint64_t offset = request.search == Search::upper
                                     ? align_down(nodes_[node.after].offset - request.size, request.alignment)
                                     : align_up(node.offset, request.alignment);
    return offset < get_span(node.span).open_below ? Candidate{hole, offset} : Candidate{};
}

ASHLAR_INLINE Linear::Candidate Linear::find_candidate_in_span(std::uint32_t span,
                                                               const Request& request) const {
    const SpanCursor& cursor = cursors_[span];
    const Index end = spans_[span].end;
    const Index next_range = find_next_range(cursor.newest);
    const bool has_wrapped = next_range != cursor.lowest_upper;
    if (has_wrapped && request.search == Search::upper) return {};

    const Candidate candidate = find_candidate_in_hole(nodes_[cursor.newest].after, request);
    const bool may_wrap = next_range == end && request.search != Search::upper;
    return candidate.hole == nil && may_wrap ? find_candidate_in_hole(nodes_[end].after, request) : candidate;
}

ASHLAR_INLINE Linear::Candidate Linear::find_candidate(const Request& request) {
    for (std::uint32_t span = newest_span_; span != no_span; span = cursors_[span].older) {
        if (const Candidate candidate = find_candidate_in_span(span, request); candidate.hole != nil)
            return candidate;
        if (spans_[span].open_below == fully_open) break;
    }
    const Index hole = find_empty_span(request.size);
    if (hole == nil) return {};
    const SpanId span = nodes_[hole].span;
    create_cursor(span);
    if (const Candidate candidate = find_candidate_in_hole(hole, request); candidate.hole != nil)
        return candidate;
    // The span's top is closed, so an upper range is placed just below that part.
    return {hole, align_down(get_span(span).open_below - 1, request.alignment)};
}

Result<Range> Linear::allocate(const Request& request) {
    ASHLAR_TRY(check_extent(request.size, request.alignment));
    ASHLAR_TRY(ensure_spare_nodes(2));
    const Candidate candidate = find_candidate(request);
    if (candidate.hole == nil) return Error::no_space;

    SpanCursor& cursor = get_cursor(candidate.hole);
    const Range range = place(candidate.hole, candidate.offset, request);
    (request.search == Search::upper ? cursor.lowest_upper : cursor.newest) = node_of(range.id);
    return range;
}

Result<std::uint64_t> Linear::free(RangeId id) {
    if (!is_live(id)) return Error::not_allocated;
    const Index index = node_of(id);
    const std::uint64_t size = size_of(index);
    const Index end = get_span(nodes_[index].span).end;

    SpanCursor& cursor = get_cursor(index);
    if (index == cursor.lowest_upper) cursor.lowest_upper = find_next_range(index);
    if (index == cursor.newest) cursor.newest = find_previous_range(index);
    merge_and_file(index);
    // Once a ring's second lap is freed, the newest range is the last of the first lap.
    if (cursor.newest == end) cursor.newest = find_previous_range(cursor.lowest_upper);
    if (cursor.newest == end && cursor.lowest_upper == end) remove_cursor(cursor);
    return size;
}

/// The cursor refers to ranges of its own span, and only a ring has ranges between `newest` and
/// `lowest_upper`.
bool Linear::validate_cursor(std::uint32_t span, std::uint32_t newer) const {
    if (!has_span(SpanId{span})) return false;
    const SpanCursor& cursor = cursors_[span];
    const Index end = spans_[span].end;
    const auto is_own = [&](Index index) {
        return index == end || (nodes_[index].role >= in_use && nodes_[index].span == SpanId{span});
    };
    if (cursor.newer != newer || !is_own(cursor.newest) || !is_own(cursor.lowest_upper)) return false;
    return cursor.lowest_upper == end ? cursor.newest != end
                                      : find_next_range(cursor.newest) == cursor.lowest_upper;
}

Status Linear::validate() const {
    ASHLAR_TRY(ListedPlacement::validate());
    std::size_t cursor_count = 0;
    for (std::uint32_t span = newest_span_, newer = no_span; span != no_span; span = cursors_[span].older) {
        if (!validate_cursor(span, std::exchange(newer, span))) return Error::broken_invariant;
        ++cursor_count;
    }
    std::size_t used_span_count = 0;
    for (const Span& span : spans_)
        if (span.end != nil && find_next_range(span.end) != span.end) ++used_span_count;
    return cursor_count == used_span_count ? Error::none : Error::broken_invariant;
}

}  // namespace ashlar
