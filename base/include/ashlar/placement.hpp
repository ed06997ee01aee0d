// The contract that a placement algorithm meets: it places ranges inside spans of integers.
#pragma once

#include <ashlar/bits.hpp>
#include <ashlar/detail/xlib_status.hpp>
#include <ashlar/function_ref.hpp>
#include <ashlar/host_memory.hpp>
#include <ashlar/result.hpp>

#include <cstdint>

namespace ashlar {

/// The largest span, size and alignment. Any three of them add up without overflow.
inline constexpr std::uint64_t max_span_size = bit(62);

/// Span ids count up from 0 and those of removed spans are reused, so that they can index an array.
enum class SpanId : std::uint32_t {};

/// Names a live range, in a form that is the algorithm's own.
enum class RangeId : std::uint64_t { none = 0 };

/// The search strategy. An algorithm that has only one way to search may treat the first three alike.
enum class Search : std::uint8_t {
    quick,     ///< In bounded time. It may miss a hole that would only just fit.
    thorough,  ///< Fails only if no hole that the algorithm could use fits.
    lowest,    ///< Thorough, and at the lowest offset.
    upper,     ///< Down from the span's end. Only linear placement has this; others return `unsupported`.
};

struct Request {
    std::uint64_t size = 0;
    std::uint64_t alignment = 1;
    void* owner = nullptr;  ///< Kept with the range for the caller.
    Search search = Search::quick;
};

struct Range {
    std::uint64_t offset = 0;
    std::uint64_t size = 0;  ///< The occupied size: at least the requested size.
    RangeId id = RangeId::none;
    SpanId span{};
};

/// A piece of a span: a live range with its owner, or a hole, whose id is `none`.
struct Segment : Range {
    void* owner = nullptr;

    bool is_hole() const { return id == RangeId::none; }
};

namespace detail {
ASHLAR_COLD inline Failure make_extent_failure(std::uint64_t size, std::uint64_t alignment,
                                               const char* name) {
    if (size == 0) return make_failure(Error::zero_size, "{} is 0", name);
    if (!is_power_of_two(alignment)) return make_failure(Error::bad_alignment, "alignment is {}", alignment);
    return make_failure(Error::size_overflow, "{} is {}, and alignment is {}", name, size, alignment);
}
}  // namespace detail

ASHLAR_INLINE constexpr bool is_valid_extent(std::uint64_t size, std::uint64_t alignment) {
    return (((size - 1) | (alignment - 1)) / max_span_size | (alignment & (alignment - 1))) == 0;
}

/// The check that every algorithm applies to the size and alignment of a span or a request.
/// `size_name` is the name of the size's parameter, for the message.
constexpr Status check_extent(std::uint64_t size, std::uint64_t alignment = 1,
                              const char* size_name = "size") {
    if (!ASHLAR_UNLIKELY(!is_valid_extent(size, alignment))) return {};
    return detail::make_extent_failure(size, alignment, size_name);
}

/// A call that fails changes nothing. Only `add_span`, `allocate` and `split` may need host memory.
/// Not thread-safe: the caller locks.
class Placement {
public:
    Placement() = default;
    Placement(const Placement&) = delete;
    Placement& operator=(const Placement&) = delete;
    virtual ~Placement() = default;

    /// Adds the empty, open span [0, size).
    virtual Result<SpanId> add_span(std::uint64_t size) = 0;
    /// Removes an empty span, open or closed.
    virtual Status remove_span(SpanId span) = 0;
    /// No new range will begin at or after `from`; 0 closes the whole span. Frees are unaffected. Each call
    /// replaces the previous limit.
    virtual Status close_span(SpanId span, std::uint64_t from) = 0;
    virtual Status reopen_span(SpanId span) = 0;

    /// Fails with `no_space` if nothing fits, but never while an empty, open span is at least as large
    /// as the request.
    virtual Result<Range> allocate(const Request& request) = 0;
    /// Returns the range's size. An id that was freed before gives `not_allocated`, even if its offset has
    /// been allocated again.
    virtual Result<std::uint64_t> free(RangeId id) = 0;

    virtual Result<Segment> find(RangeId id) const = 0;
    virtual Status set_owner(RangeId id, void* owner) = 0;
    /// Splits a range in two: `id` keeps the first `size` units, and the rest is returned. Optional: with it,
    /// defragmentation keeps neighbours adjacent.
    virtual Result<Range> split(RangeId /*id*/, std::uint64_t /*size*/) { return Error::unsupported; }

    /// Visits the segments that tile the span, in address order. No two holes are adjacent.
    /// The visitor must not change the placement.
    virtual Status for_each(SpanId span, FunctionRef<void(const Segment&)> visit) const = 0;
    /// Visits the segments after the span's live range `previous`, or all if that is `none`, until `visit`
    /// returns false. Optional: an override that starts at `previous` bounds the time of a defragmentation
    /// step.
    virtual Status for_each_after(SpanId span, RangeId previous,
                                  FunctionRef<bool(const Segment&)> visit) const {
        if (previous != RangeId::none) ASHLAR_TRY(find(previous));
        bool is_visiting = previous == RangeId::none;
        return for_each(span, [&](const Segment& segment) {
            is_visiting = is_visiting ? visit(segment) : !segment.is_hole() && segment.id == previous;
        });
    }
    /// How many holes of closed spans all searches so far have removed from their free lists. Optional: an
    /// algorithm that closes spans lazily reports it, and defragmentation spreads that work over several
    /// steps.
    virtual std::uint64_t get_skipped_hole_count() const { return 0; }
    /// Checks every invariant, in time linear in the ranges.
    virtual Status validate() const = 0;
};

/// How an allocator or a pool makes its placements.
struct Algorithm {
    const char* name = nullptr;
    /// Returns null when host memory has run out.
    Owned<Placement> (*create)(const HostMemory& host) = nullptr;
    /// Allocation order determines the layout, as in a stack or a ring, so ranges are neither cached nor
    /// moved.
    bool keeps_order = false;

    /// The algorithm of a class that is constructed from a `HostMemory`.
    template <class Class>
    static constexpr Algorithm of(const char* class_name, bool ordered = false) {
        return {class_name,
                [](const HostMemory& host) -> Owned<Placement> { return make_owned<Class>(host, host); },
                ordered};
    }
};

}  // namespace ashlar
