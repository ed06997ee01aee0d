#include "contract/checked_placement.hpp"

#include <algorithm>
#include <utility>

namespace ashlar::tools::contract {
namespace {

bool are_segments_equal(const Segment& lhs, const Segment& rhs) {
    return lhs.offset == rhs.offset && lhs.size == rhs.size && lhs.id == rhs.id && lhs.span == rhs.span &&
           lhs.owner == rhs.owner;
}

std::string format_range(const Range& range) {
    return std::format("[{}, {}) in span {}", range.offset, range.offset + range.size,
                       std::to_underlying(range.span));
}

}  // namespace

template <class Call>
auto CheckedPlacement::call_inner(const char* function, Call call) const {
    try {
        return call();
    } catch (const std::exception& error) {
        require(false, "{} threw an exception: {}", function, error.what());
        throw;
    } catch (...) {
        require(false, "{} threw an exception that is not a std::exception", function);
        throw;
    }
}

/// Returns whether the call succeeded.
template <class Outcome>
bool CheckedPlacement::require_error(const char* function, const Outcome& outcome, Error expected) const {
    if (outcome.error() != expected) {
        require(false, "{} returned '{}'; expected '{}'", function,
                outcome ? "success" : reporter_.get_message(outcome.get_failure()),
                expected == Error::none ? "success" : describe(expected));
    }
    return static_cast<bool>(outcome);
}

bool CheckedPlacement::handle_host_failure(Error error) {
    if (error != Error::out_of_host_memory) return false;
    ++host_failure_count_;
    static_cast<void>(validate());  // A call that fails changes nothing.
    return true;
}

Result<SpanId> CheckedPlacement::add_span(std::uint64_t size) {
    const Result<SpanId> span = call_inner("add_span", [&] { return inner_.add_span(size); });
    if (handle_host_failure(span.error()) || !require_error("add_span", span, check_extent(size).error()))
        return span.error();
    peak_span_count_ = std::max(peak_span_count_, model_.size() + 1);
    require(std::to_underlying(*span) < peak_span_count_ && !model_.contains(*span),
            "add_span returned the id {}; expected an unused id below {}", std::to_underlying(*span),
            peak_span_count_);
    model_[*span].size = size;
    return span;
}

Status CheckedPlacement::remove_span(SpanId span) {
    const Status status = call_inner("remove_span", [&] { return inner_.remove_span(span); });
    const bool is_in_use = model_.contains(span) && !model_.at(span).ranges.empty();
    if (require_error("remove_span", status, is_in_use ? Error::span_in_use : get_span_error(span)))
        model_.erase(span);
    return status.error();
}

Status CheckedPlacement::close_span(SpanId span, std::uint64_t from) {
    const Status status = call_inner("close_span", [&] { return inner_.close_span(span, from); });
    if (require_error("close_span", status, get_span_error(span))) model_.at(span).open_below = from;
    return status.error();
}

Status CheckedPlacement::reopen_span(SpanId span) {
    const Status status = call_inner("reopen_span", [&] { return inner_.reopen_span(span); });
    if (require_error("reopen_span", status, get_span_error(span)))
        model_.at(span).open_below = ModelSpan::open;
    return status.error();
}

Result<Range> CheckedPlacement::allocate(const Request& request) {
    const Result<Range> range = call_inner("allocate", [&] { return inner_.allocate(request); });
    if (handle_host_failure(range.error()) ||
        (request.search == Search::upper && range.error() == Error::unsupported))
        return range.error();
    const Error expected = check_extent(request.size, request.alignment).error();
    if (expected == Error::none && on_allocate) on_allocate(model_, request, range);
    if (expected == Error::none && range.error() == Error::no_space) {
        check_no_space(request);
        return Error::no_space;
    }
    if (!require_error("allocate", range, expected)) return expected;

    require(range->size >= request.size, "allocate returned size {} for a request of size {}", range->size,
            request.size);
    require(range->offset % request.alignment == 0,
            "allocate returned offset {} for a request with alignment {}", range->offset, request.alignment);
    add_range("allocate", *range, request.owner);
    require(range->offset < model_.at(range->span).open_below,
            "allocate returned offset {} in a span that is closed from {}", range->offset,
            model_.at(range->span).open_below);
    return range;
}

void CheckedPlacement::check_no_space(const Request& request) const {
    for (const auto& [id, span] : model_) {
        require(!span.ranges.empty() || span.open_below != ModelSpan::open || span.size < request.size,
                "allocate found no space for size {}, but span {} of size {} is empty and open", request.size,
                std::to_underlying(id), span.size);
    }
}

void CheckedPlacement::add_range(const char* function, const Range& range, void* owner) {
    require(model_.contains(range.span), "{} returned the unknown span {}", function,
            std::to_underlying(range.span));
    ModelSpan& span = model_.at(range.span);
    require(range_fits(range.offset, range.size, span.size),
            "{} returned offset {} and size {} in a span of size {}", function, range.offset, range.size,
            span.size);
    if (const Segment* other = span.find_overlap(range))
        require(false, "{} returned {}, which overlaps the live range {}", function, format_range(range),
                format_range(*other));
    require(range.id != RangeId::none && !ranges_.contains(range.id),
            "{} returned the id {}, which is RangeId::none or in use", function,
            std::to_underlying(range.id));
    ranges_[range.id] = &(span.ranges[range.offset] = {range, owner});
}

Result<std::uint64_t> CheckedPlacement::free(RangeId id) {
    const Result<std::uint64_t> size = call_inner("free", [&] { return inner_.free(id); });
    if (!require_error("free", size, get_range_error(id))) return size.error();
    const Segment range = *ranges_.extract(id).mapped();
    require(*size == range.size, "free returned size {} for a range of size {}", *size, range.size);
    model_.at(range.span).ranges.erase(range.offset);
    return size;
}

Result<Segment> CheckedPlacement::find(RangeId id) const {
    const Result<Segment> segment = call_inner("find", [&] { return inner_.find(id); });
    if (!require_error("find", segment, get_range_error(id))) return segment.error();
    if (const Segment& expected = *ranges_.at(id); !are_segments_equal(*segment, expected))
        require(false, "find returned {}; expected {} with its id and owner", format_range(*segment),
                format_range(expected));
    return segment;
}

Status CheckedPlacement::set_owner(RangeId id, void* owner) {
    const Status status = call_inner("set_owner", [&] { return inner_.set_owner(id, owner); });
    if (require_error("set_owner", status, get_range_error(id))) ranges_.at(id)->owner = owner;
    return status.error();
}

Result<Range> CheckedPlacement::split(RangeId id, std::uint64_t size) {
    const Result<Range> remainder = call_inner("split", [&] { return inner_.split(id, size); });
    if (remainder.error() == Error::unsupported || handle_host_failure(remainder.error()))
        return remainder.error();
    if (!ranges_.contains(id) || size == 0 || size >= ranges_.at(id)->size) {
        require(!remainder, "split succeeded for a freed range, or for size {}, which is outside its range",
                size);
        return remainder.error();
    }
    require_error("split", remainder, Error::none);
    Segment& range = *ranges_.at(id);
    if (remainder->span != range.span || remainder->offset != range.offset + size ||
        remainder->size != range.size - size)
        require(false, "split of {} at {} returned {}", format_range(range), size, format_range(*remainder));
    range.size = size;
    add_range("split", *remainder, range.owner);
    return remainder;
}

Status CheckedPlacement::for_each(SpanId span, FunctionRef<void(const Segment&)> visit) const {
    const Status status = call_inner("for_each", [&] { return inner_.for_each(span, visit); });
    require_error("for_each", status, get_span_error(span));
    return status.error();
}

Status CheckedPlacement::for_each_after(SpanId span, RangeId previous,
                                        FunctionRef<bool(const Segment&)> visit) const {
    return call_inner("for_each_after", [&] { return inner_.for_each_after(span, previous, visit); }).error();
}

Status CheckedPlacement::validate() const {
    require_error("validate", call_inner("validate", [&] { return inner_.validate(); }), Error::none);
    for (const auto& [id, span] : model_) check_segments(id, span);
    return {};
}

void CheckedPlacement::check_segments(SpanId id, const ModelSpan& span) const {
    std::vector<Segment> expected = span.list_segments(id);
    std::vector<Segment> visited;
    const auto visit = [&](const Segment& segment) {
        visited.push_back(segment);
        return true;
    };
    const auto compare_segments = [&](const char* function, Status status) {
        require_error(function, status, Error::none);
        require(
            std::ranges::equal(visited, expected, are_segments_equal),
            "{} visited {} segments of span {}, which differ from the {} expected ranges and maximal holes",
            function, visited.size(), std::to_underlying(id), expected.size());
        visited.clear();
    };
    compare_segments("for_each", for_each(id, [&](const Segment& segment) { visit(segment); }));
    if (span.ranges.empty()) return;
    expected.erase(expected.begin(), std::ranges::find_if_not(expected, &Segment::is_hole) + 1);
    compare_segments("for_each_after", for_each_after(id, span.ranges.begin()->second.id, visit));
}

}  // namespace ashlar::tools::contract
