// The contract of placement.hpp, for every registered algorithm.
#include "placement/helpers.hpp"

namespace ashlar::test {

TEST_CASE("every algorithm satisfies the Placement contract") {
    const Algorithm& algorithm = generate_algorithm();
    CAPTURE(algorithm.name);
    const auto placement = algorithm.create({});
    REQUIRE_OK(placement->validate());
    CHECK(placement->allocate({1}).error() == Error::no_space);
    CHECK(placement->free(RangeId::none).error() == Error::not_allocated);
    const SpanId span = unwrap_result(placement->add_span(16));
    CHECK(span == SpanId{0});

    SECTION("invalid requests return a specific Error and change no state") {
        const Range range = unwrap_result(placement->allocate({4}));
        const std::string before = render_span(*placement);
        CHECK(placement->allocate({0}).error() == Error::zero_size);
        CHECK(placement->allocate({1, 0}).error() == Error::bad_alignment);
        CHECK(placement->allocate({1, 3}).error() == Error::bad_alignment);
        CHECK(placement->allocate({1, bit(63)}).error() == Error::size_overflow);
        CHECK(placement->allocate({max_span_size + 1}).error() == Error::size_overflow);
        CHECK(placement->allocate({UINT64_MAX}).error() == Error::size_overflow);
        CHECK(placement->allocate({max_span_size, max_span_size}).error() == Error::no_space);
        CHECK(placement->allocate({13}).error() == Error::no_space);
        CHECK(placement->add_span(0).error() == Error::zero_size);
        CHECK(placement->add_span(max_span_size + 1).error() == Error::size_overflow);
        CHECK(placement->remove_span(span).error() == Error::span_in_use);
        CHECK_FALSE(placement->split(range.id, 0));
        CHECK_FALSE(placement->split(range.id, range.size));
        CHECK(render_span(*placement) == before);
    }

    SECTION("removed and unknown spans return unknown_span, and span ids are reused") {
        CHECK(unwrap_result(placement->add_span(8)) == SpanId{1});
        REQUIRE_OK(placement->close_span(span, 0));
        REQUIRE_OK(placement->remove_span(span));
        for (const SpanId unknown : {span, SpanId{2}, SpanId{UINT32_MAX}}) {
            CHECK(placement->remove_span(unknown).error() == Error::unknown_span);
            CHECK(placement->close_span(unknown, 0).error() == Error::unknown_span);
            CHECK(placement->reopen_span(unknown).error() == Error::unknown_span);
            CHECK(placement->for_each(unknown, [](const Segment&) {}).error() == Error::unknown_span);
        }
        CHECK(unwrap_result(placement->add_span(32)) == span);
        CHECK(unwrap_result(placement->allocate({32})).span == span);
    }

    SECTION("for_each_after and its default implementation resume after a range, and stop on false") {
        std::vector<RangeId> ids(4);
        for (RangeId& id : ids) id = unwrap_result(placement->allocate({2})).id;
        const bool uses_default = GENERATE(false, true);
        std::vector<RangeId> visited;
        const auto visit_two_after = [&](RangeId previous) {
            visited.clear();
            const auto visit = [&](const Segment& segment) {
                visited.push_back(segment.id);
                return visited.size() < 2;
            };
            return uses_default ? placement->Placement::for_each_after(span, previous, visit)
                                : placement->for_each_after(span, previous, visit);
        };
        REQUIRE_OK(visit_two_after(RangeId::none));
        CHECK(visited == std::vector{ids[0], ids[1]});
        unwrap_result(placement->free(ids[2]));
        REQUIRE_OK(visit_two_after(ids[1]));
        CHECK(visited == std::vector{RangeId::none, ids[3]});
        CHECK(visit_two_after(ids[2]).error() == Error::not_allocated);
    }

    SECTION("a stale RangeId is rejected after 70,000 reuses of its node") {
        const RangeId stale = unwrap_result(placement->allocate({16})).id;
        unwrap_result(placement->free(stale));
        CHECK(placement->free(stale).error() == Error::not_allocated);
        for (int reuse_count = 0; reuse_count < 70'000; ++reuse_count) {  // overflows a 16-bit generation
            const RangeId id = unwrap_result(placement->allocate({16})).id;
            if (placement->free(stale)) FAIL("the stale id freed a range at reuse " << reuse_count);
            unwrap_result(placement->free(id));
        }
        unwrap_result(placement->allocate({16}));
        CHECK(placement->find(stale).error() == Error::not_allocated);
        CHECK(placement->set_owner(stale, nullptr).error() == Error::not_allocated);
        CHECK_FALSE(placement->split(stale, 1));
        CHECK(placement->free(RangeId{UINT64_MAX}).error() == Error::not_allocated);
        CHECK(render_span(*placement) == "[===============");
    }

    SECTION("a closed span accepts frees and rejects allocations, and the last close_span applies") {
        const Range first = unwrap_result(placement->allocate({4}));
        REQUIRE_OK(placement->close_span(span, 0));
        CHECK(placement->allocate({1}).error() == Error::no_space);
        REQUIRE_OK(placement->close_span(span, 5));
        const Range second = unwrap_result(placement->allocate({4}));
        CHECK(second.offset == 4);
        CHECK(placement->allocate({1}).error() == Error::no_space);

        REQUIRE_OK(placement->close_span(span, 0));
        unwrap_result(placement->free(first.id));
        unwrap_result(placement->free(second.id));
        CHECK(placement->allocate({1}).error() == Error::no_space);
        REQUIRE_OK(placement->reopen_span(span));
        CHECK(unwrap_result(placement->allocate({16})).offset == 0);
    }

    SECTION("the only empty span of 1,000 units is found among spans of 990 to 999") {
        const SpanId longest = unwrap_result(placement->add_span(1000));
        for (std::uint64_t size = 990; size < 1000; ++size) unwrap_result(placement->add_span(size));
        CHECK(unwrap_result(placement->allocate({1000, 4096})).span == longest);
    }
}

TEST_CASE("sizes 2^n - 1, 2^n and 2^n + 1 allocate, and merge into the whole span when freed") {
    const Algorithm& algorithm = generate_algorithm();
    const auto placement = algorithm.create({});
    std::vector<std::uint64_t> sizes;
    for (unsigned power = 0; power <= 62; ++power)
        for (const std::uint64_t size : {bit(power) - 1, bit(power), bit(power) + 1})
            if (check_extent(size)) sizes.push_back(size);

    for (const std::uint64_t size : sizes) {
        CAPTURE(algorithm.name, size);
        const SpanId span = unwrap_result(placement->add_span(size));
        for (const std::uint64_t request : {size, size / 2 + 1, std::uint64_t{1}, size})
            unwrap_result(placement->free(unwrap_result(placement->allocate({request, max_span_size})).id));
        REQUIRE_OK(placement->remove_span(span));
    }

    CAPTURE(algorithm.name);
    unwrap_result(placement->add_span(max_span_size));
    std::vector<RangeId> ids;
    for (const std::uint64_t size : sizes)
        if (size < max_span_size / 16) ids.push_back(unwrap_result(placement->allocate({size})).id);
    REQUIRE_OK(placement->validate());
    for (const RangeId id : ids) unwrap_result(placement->free(id));
    CHECK(unwrap_result(placement->allocate({max_span_size})).size == max_span_size);
}

TEST_CASE("find_algorithm finds each registered name, and throws for an unknown one") {
    const Algorithm& algorithm = generate_algorithm();
    CHECK(&tools::find_algorithm(algorithm.name) == &algorithm);
    CHECK_THROWS_AS(tools::find_algorithm("best"), std::invalid_argument);
}

}  // namespace ashlar::test
