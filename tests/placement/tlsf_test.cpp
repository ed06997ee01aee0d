#include "placement/placement_model_test.hpp"

#include <optional>

namespace ashlar::test {

// [==.....[===....   the padding at 3 stays free
TEST_CASE("TLSF allocates exact sizes and keeps alignment padding free") {
    SingleSpanFixture span(tlsf_algorithm, 16);
    span.allocate(3);
    span.allocate(4, 8);
    CHECK(span.render() == "[==.....[===....");
    CHECK(span.allocate(5).offset == 3);
}

// .....[...[......   holes of 5, 3 and 6
TEST_CASE("TLSF selects the best-fitting or the lowest hole, and merges with both neighbours") {
    SingleSpanFixture span(tlsf_algorithm, 16);
    const std::array ranges{span.allocate(5), span.allocate(1), span.allocate(3), span.allocate(1)};
    span.free(ranges[0]);
    span.free(ranges[2]);
    REQUIRE(span.render() == ".....[...[......");

    SECTION("quick") { CHECK(span.allocate(3).offset == 6); }
    SECTION("lowest") { CHECK(span.allocate(3, 1, Search::lowest).offset == 0); }
    SECTION("merging") {
        span.free(ranges[1]);
        CHECK(span.allocate(9).offset == 0);
    }
}

// [..[======....[=   only the hole at 10 holds 2 units at a multiple of 4, and only just
TEST_CASE("Search::thorough finds an aligned fit that Search::quick misses") {
    SingleSpanFixture span(tlsf_algorithm, 16);
    const std::array ranges{span.allocate(1), span.allocate(2), span.allocate(7), span.allocate(4),
                            span.allocate(2)};
    span.free(ranges[1]);
    span.free(ranges[3]);
    REQUIRE(span.render() == "[..[======....[=");
    CHECK(span.is_rejected(2, 4));
    CHECK(span.allocate(2, 4, Search::thorough).offset == 12);
}

// [....[==.....[..........   4 units at a multiple of 4 fit the hole of 5, and not that of 4
TEST_CASE("after a misaligned hole, TLSF tries the next smallest hole before a large one") {
    SingleSpanFixture span(tlsf_algorithm, 24);
    const std::array ranges{span.allocate(1), span.allocate(4), span.allocate(3), span.allocate(5),
                            span.allocate(1)};
    span.free(ranges[1]);
    span.free(ranges[3]);
    REQUIRE(span.render() == "[....[==.....[..........");
    CHECK(span.allocate(4, 4).offset == 8);
}

TEST_CASE("TLSF prefers a partly used span to an empty one") {
    SingleSpanFixture span(tlsf_algorithm, 1000);
    span.allocate(1);
    unwrap_result(span.placement->add_span(10));
    CHECK(span.allocate(10).span == SpanId{0});
}

TEST_CASE(
    "TLSF's thorough searches fail only if no hole fits, and Search::lowest returns the minimum offset") {
    Tlsf tlsf;
    PlacementModelTest model_test(tlsf, 4, GENERATE(8U, 16U));
    model_test.on_allocate = [](const Model& model, const Request& request, const Result<Range>& range) {
        if (request.search == Search::quick) return;
        std::optional<std::uint64_t> lowest;
        for (const auto& [id, span] : model) {
            for (const Segment& hole : span.list_segments(id)) {
                const std::uint64_t offset = align_up(hole.offset, request.alignment);
                if (hole.is_hole() && offset < span.open_below &&
                    offset + request.size <= hole.offset + hole.size)
                    lowest = std::min(offset, lowest.value_or(offset));
            }
        }
        ENSURE(lowest.has_value() == static_cast<bool>(range));
        if (lowest && request.search == Search::lowest) ENSURE(range->offset == *lowest);
    };
    model_test.run(3000);
}

}  // namespace ashlar::test
