#include "placement/placement_model_test.hpp"

#include <bit>
#include <utility>

namespace ashlar::test {
namespace {

/// Replaces random ranges among 2,000 live ones of 64 to 65,535 units, and adds a span whenever a request
/// fails. Returns the total size of the spans over the peak of the live units.
double measure_committed_ratio(const Algorithm& algorithm, std::uint64_t seed) {
    constexpr std::uint64_t span_size = 512 * kib;
    constexpr std::size_t live_count = 2000;
    const auto placement = algorithm.create({});
    std::mt19937_64 random(seed);
    std::vector<RangeId> ids(live_count);
    std::vector<std::uint64_t> sizes(live_count);
    std::uint64_t committed_size = 0;
    std::uint64_t live_size = 0;
    std::uint64_t peak_live_size = 0;
    for (std::size_t step = 0; step < 25 * live_count; ++step) {
        const std::size_t index = step < live_count ? step : random() % live_count;
        if (ids[index] != RangeId::none) unwrap_result(placement->free(ids[index]));
        const std::uint64_t min_size = std::uint64_t{64} << random() % 10;
        const Request request{min_size + random() % min_size, 64};
        Result<Range> range = placement->allocate(request);
        if (!range) {
            unwrap_result(placement->add_span(span_size));
            committed_size += span_size;
            range = placement->allocate(request);
        }
        ids[index] = unwrap_result(range).id;
        live_size += request.size - std::exchange(sizes[index], request.size);
        peak_live_size = std::max(peak_live_size, live_size);
    }
    REQUIRE_OK(placement->validate());
    return static_cast<double>(committed_size) / static_cast<double>(peak_live_size);
}

}  // namespace

// [====...........   5 of the block of 8; the holes are 5+3 and 8+8
TEST_CASE("trimmed buddy frees the unused tail of a block") {
    SingleSpanFixture span(buddy_algorithm, 16);
    const Range first = span.allocate(5);
    CHECK(span.allocate(2).offset == 6);
    CHECK(span.allocate(1).offset == 5);
    span.free(first);
    CHECK(span.render() == ".....[[=........");
    CHECK(span.allocate(4).offset == 0);
    CHECK(span.allocate(1).offset == 4);
}

// [====[==[=======   3 units fit the tail, although no block of 4 is free
TEST_CASE("trimmed buddy reuses a whole tail for one range") {
    SingleSpanFixture span(buddy_algorithm, 16);
    span.allocate(5);
    span.allocate(8);
    CHECK(span.allocate(3).offset == 5);
}

// .......[[=======   the range at 7 keeps the block of 8 from becoming free
TEST_CASE("trimmed buddy reuses a freed range while its tail is occupied") {
    SingleSpanFixture span(buddy_algorithm, 16);
    const Range first = span.allocate(7);
    span.allocate(1);
    span.allocate(8);
    span.free(first);
    REQUIRE(span.render() == ".......[[=======");
    CHECK(span.allocate(GENERATE(5U, 6U, 7U)).offset == 0);
}

// [...[===........   4 units at offset 1 would cross the boundary between two blocks of 4
TEST_CASE("trimmed buddy starts a range at a block boundary rather than across it") {
    SingleSpanFixture span(buddy_algorithm, 16);
    span.allocate(1);
    SECTION("if the boundary is open") { CHECK(span.allocate(4).offset == 4); }
    SECTION("unless the search is for the lowest offset") {
        CHECK(span.allocate(4, 1, Search::lowest).offset == 1);
    }
    SECTION("unless the span is closed from there") {
        REQUIRE_OK(span.placement->close_span({}, 4));
        CHECK(span.allocate(4).offset == 1);
    }
}

// [=====....[=====   the freed range 6+4 becomes the holes 6+2 and 8+2
TEST_CASE("a freed range that crosses a block boundary is split there") {
    SingleSpanFixture span(buddy_algorithm, 16);
    const Range middle = unwrap_result(span.placement->split(span.allocate(16).id, 6));
    unwrap_result(span.placement->split(middle.id, 4));
    span.free(middle);
    REQUIRE(span.render() == "[=====....[=====");
    CHECK(span.is_rejected(3, 1, Search::thorough));
    span.allocate(2);
    span.allocate(2);
    CHECK(span.render() == "[=====[=[=[=====");
}

TEST_CASE("under churn, trimmed buddy commits under 1.2 of the peak live size, and less than plain buddy") {
    const std::uint64_t seed = GENERATE(1U, 2U, 3U);
    const double ratio = measure_committed_ratio(buddy_algorithm, seed);
    CHECK(ratio < 1.2);
    CHECK(ratio < measure_committed_ratio(plain_buddy_algorithm, seed));
}

// [=======[===....   5 takes 8, and 3 takes 4
TEST_CASE("plain buddy rounds up to a power of two, but not to the alignment") {
    SingleSpanFixture span(plain_buddy_algorithm, 16);
    span.allocate(5);
    span.allocate(3, 8);
    CHECK(span.render() == "[=======[===....");
}

// [===........[===   the free blocks 4+4 and 8+4 are neighbours, but not buddies
TEST_CASE("adjacent free blocks merge only if they are buddies") {
    SingleSpanFixture span(buddy_algorithm, 16);
    const std::array ranges{span.allocate(4), span.allocate(4), span.allocate(4), span.allocate(4)};
    span.free(ranges[1]);
    span.free(ranges[2]);
    REQUIRE(span.render() == "[===........[===");
    CHECK(span.is_rejected(8, 1, Search::thorough));
    span.free(ranges[3]);
    CHECK(span.allocate(8).offset == 8);
}

// .............   13 units are the blocks 0+8, 8+4 and 12+1
TEST_CASE("buddy can allocate all of a 13-unit span") {
    SingleSpanFixture span(plain_buddy_algorithm, 13);
    SECTION("as blocks of 8, 4 and 1") {
        for (const std::uint64_t size : {8U, 1U, 4U}) span.allocate(size);
        CHECK(span.render() == "[=======[===[");
    }
    SECTION("as one range") { CHECK(span.allocate(9).size == 13); }
}

TEST_CASE("buddy's thorough searches fail only if no free block fits") {
    Buddy buddy({}, GENERATE(Buddy::Form::trimmed, Buddy::Form::plain));
    PlacementModelTest model_test(buddy, 5, GENERATE(8U, 16U));
    model_test.on_allocate = [](const Model& model, const Request& request, const Result<Range>& range) {
        if (request.search == Search::quick || range) return;
        const std::uint64_t block = std::bit_ceil(request.size);
        for (const auto& [id, span] : model) {
            for (const Segment& hole : span.list_segments(id)) {
                const std::uint64_t offset = align_up(hole.offset, std::max(block, request.alignment));
                ENSURE(!hole.is_hole() || offset >= span.open_below ||
                       offset + block > hole.offset + hole.size);
            }
        }
    };
    model_test.run(3000);
}

}  // namespace ashlar::test
