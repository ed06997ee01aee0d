#include "placement/helpers.hpp"

namespace ashlar::test {

// [===....[===....   the hole at 4 lies between live ranges
TEST_CASE("linear placement skips inner holes, and restarts at offset 0 when empty") {
    SingleSpanFixture span(linear_algorithm, 16);
    const std::array ranges{span.allocate(4), span.allocate(4), span.allocate(4)};
    span.free(ranges[1]);
    const Range last = span.allocate(2);
    CHECK(span.render() == "[===....[===[=..");
    CHECK(span.is_rejected(4, 1, Search::thorough));
    for (const Range& range : {ranges[0], last, ranges[2]}) span.free(range);
    CHECK(span.allocate(1).offset == 0);
}

// [==.[===[=......   popping the top range also reclaims the holes and padding below it
TEST_CASE("linear placement supports stack order") {
    SingleSpanFixture span(linear_algorithm, 16);
    const std::array ranges{span.allocate(3), span.allocate(4, 4), span.allocate(2)};
    REQUIRE(span.render() == "[==.[===[=......");
    span.free(ranges[1]);
    span.free(ranges[2]);
    CHECK(span.allocate(1).offset == 3);
}

// [===....[==..[==   the upper stack grows down from 16
TEST_CASE("linear placement supports double stack order") {
    SingleSpanFixture span(linear_algorithm, 16);
    const Range bottom = span.allocate(4);
    const Range top = span.allocate(3, 1, Search::upper);
    const Range second = span.allocate(3, 4, Search::upper);
    REQUIRE(span.render() == "[===....[==..[==");

    SECTION("allocation fails where the stacks would overlap") {
        CHECK(span.is_rejected(5));
        CHECK(span.is_rejected(5, 1, Search::upper));
        CHECK(span.allocate(4).offset == 4);
    }
    SECTION("freeing the top of the upper stack reclaims it") {
        span.free(second);
        CHECK(span.allocate(1, 1, Search::upper).offset == 12);
    }
    SECTION("a hole above the upper stack's top is not used") {
        span.free(top);
        CHECK(span.allocate(1, 1, Search::upper).offset == 7);
    }
    SECTION("the lower stack doesn't wrap") {
        span.allocate(4);
        span.free(bottom);
        CHECK(span.is_rejected(1));
    }
}

// [==...[====[==..   allocation has wrapped to 0, before the oldest range at 6
TEST_CASE("linear placement supports ring buffer order") {
    SingleSpanFixture span(linear_algorithm, 16);
    const std::array before_wrap{span.allocate(6), span.allocate(5), span.allocate(3)};
    CHECK(span.is_rejected(3));
    span.free(before_wrap[0]);
    const Range wrapped = span.allocate(3);
    REQUIRE(span.render() == "[==...[====[==..");

    SECTION("allocation continues after the newest range, up to the oldest") {
        CHECK(span.allocate(1).offset == 3);
        CHECK(span.is_rejected(3));
        CHECK(span.is_rejected(1, 1, Search::upper));
        span.free(before_wrap[1]);
        CHECK(span.allocate(7).offset == 4);
        span.free(before_wrap[2]);
        CHECK(span.allocate(5).offset == 11);
    }
    SECTION("freeing all wrapped ranges restores the offset before the wrap") {
        span.free(wrapped);
        CHECK(span.allocate(2).offset == 14);
    }
}

// span 0  [=====..
// span 1  [===[=..   the free tail of span 0 is unused until span 1 is empty
TEST_CASE("a linear stack continues in a second span") {
    SingleSpanFixture spans(linear_algorithm, 8);
    spans.allocate(6);
    const SpanId second = unwrap_result(spans.placement->add_span(8));
    const std::array ranges{spans.allocate(4), spans.allocate(2)};
    CHECK(render_span(*spans.placement, second) == "[===[=..");
    for (const Range& range : ranges) spans.free(range);
    spans.allocate(2);
    CHECK(spans.render() == "[=====[=");
}

}  // namespace ashlar::test
