#pragma once

#include <ashlar/detail/listed_placement.hpp>
#include <ashlar/detail/xlib_status.hpp>

namespace ashlar {

/// Puts each range right after the newest live one, in O(1). Ranges may be freed in any order, but a hole
/// between live ranges is not used. The order of the calls makes a span one of these:
///
/// - an arena, which starts again at 0 once it is empty;
/// - a stack, since the offset of the newest range is reused;
/// - a double stack, with `Search::upper` growing down from the end until the two meet;
/// - a ring, which wraps round to 0 when the end is reached and the oldest ranges have been freed.
///
/// A span with an upper stack doesn't wrap, and a span that has wrapped takes no upper range.
///
/// Of several spans, only the newest that has ranges is filled, and then an empty one is started. Closed
/// spans are skipped one by one. Host memory: 32 bytes for each live range and each hole.
///
/// Not thread-safe: the caller locks.
class Linear final : public detail::ListedPlacement {
public:
    explicit Linear(const HostMemory& host = {}) : ListedPlacement(host), cursors_(host) {}

    Result<SpanId> add_span(std::uint64_t size) override;
    Result<Range> allocate(const Request& request) override;
    Result<std::uint64_t> free(RangeId id) override;
    Status validate() const override;

private:
    /// The allocation position in a non-empty span. The span's end node means "no range".
    struct SpanCursor {
        Index newest = nil;  // of the ranges that are not upper
        Index lowest_upper = nil;
        std::uint32_t older = no_span;  // the spans that have ranges, in the order they were started
        std::uint32_t newer = no_span;
    };

    struct Candidate {
        Index hole = nil;
        std::uint64_t offset = 0;
    };

    Candidate find_candidate_in_hole(Index hole, const Request& request) const;
    Candidate find_candidate_in_span(std::uint32_t span, const Request& request) const;
    Candidate find_candidate(const Request& request);
    Index find_previous_range(Index index) const;
    Index find_next_range(Index index) const;
    void create_cursor(SpanId span);
    void remove_cursor(const SpanCursor& cursor);
    SpanCursor& get_cursor(Index index) { return cursors_[static_cast<std::size_t>(nodes_[index].span)]; }
    bool validate_cursor(std::uint32_t span, std::uint32_t newer) const;

    HostArray<SpanCursor> cursors_;  // by span
    std::uint32_t newest_span_ = no_span;
};

inline constexpr Algorithm linear_algorithm = Algorithm::of<Linear>("linear", true);

}  // namespace ashlar
