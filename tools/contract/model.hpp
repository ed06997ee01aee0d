// The interval model of a placement.
#pragma once

#include <ashlar/placement.hpp>

#include <map>
#include <vector>

namespace ashlar::tools::contract {

/// The expected intervals of one span.
struct ModelSpan {
    static constexpr std::uint64_t open = UINT64_MAX;

    std::uint64_t size = 0;
    std::uint64_t open_below = open;
    std::map<std::uint64_t, Segment> ranges;  // by offset

    /// A live range that overlaps `range`, or null.
    const Segment* find_overlap(const Range& range) const {
        const auto next = ranges.lower_bound(range.offset + range.size);
        if (next == ranges.begin()) return nullptr;
        const Segment& previous = std::prev(next)->second;
        return previous.offset + previous.size > range.offset ? &previous : nullptr;
    }

    /// Returns the ranges and the holes between them, in offset order.
    std::vector<Segment> list_segments(SpanId id) const {
        std::vector<Segment> segments;
        std::uint64_t end = 0;
        const auto add_hole_up_to = [&](std::uint64_t offset) {
            if (offset != end) segments.push_back({{end, offset - end, RangeId::none, id}});
        };
        for (const auto& [offset, range] : ranges) {
            add_hole_up_to(offset);
            segments.push_back(range);
            end = offset + range.size;
        }
        add_hole_up_to(size);
        return segments;
    }
};

using Model = std::map<SpanId, ModelSpan>;

}  // namespace ashlar::tools::contract
