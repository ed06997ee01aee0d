#pragma once

#include "algorithms/algorithms.hpp"
#include "support/catch.hpp"
#include "support/unwrap_result.hpp"

#include <string>
#include <vector>

namespace ashlar::test {

/// Runs the rest of the test once for each registered algorithm.
inline const Algorithm& generate_algorithm() {
    const auto algorithms = tools::get_algorithms();
    const Algorithm& algorithm = algorithms[GENERATE_COPY(range(std::size_t{0}, algorithms.size()))];
    return algorithm;
}

inline std::vector<Segment> list_segments(const Placement& placement, SpanId span) {
    std::vector<Segment> segments;
    const Status status =
        placement.for_each(span, [&](const Segment& segment) { segments.push_back(segment); });
    if (!status) FAIL(status.message());
    return segments;
}

/// Renders a span with one character per unit: '.' is free, '[' starts a range and '=' continues it.
inline std::string render_span(const Placement& placement, SpanId span = {}) {
    REQUIRE_OK(placement.validate());
    std::string text;
    for (const Segment& segment : list_segments(placement, span))
        text += segment.is_hole() ? std::string(segment.size, '.') : '[' + std::string(segment.size - 1, '=');
    return text;
}

/// A placement with one span.
struct SingleSpanFixture {
    SingleSpanFixture(const Algorithm& algorithm, std::uint64_t size) : placement(algorithm.create({})) {
        unwrap_result(placement->add_span(size));
    }

    Range allocate(std::uint64_t size, std::uint64_t alignment = 1, Search search = Search::quick) {
        return unwrap_result(placement->allocate({size, alignment, nullptr, search}));
    }
    bool is_rejected(std::uint64_t size, std::uint64_t alignment = 1, Search search = Search::quick) {
        return placement->allocate({size, alignment, nullptr, search}).error() == Error::no_space;
    }
    void free(const Range& range) { unwrap_result(placement->free(range.id)); }
    std::string render() const { return render_span(*placement); }

    Owned<Placement> placement;
};

}  // namespace ashlar::test
