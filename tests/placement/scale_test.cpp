// Time complexity and host memory use. A linear search of holes or spans would take at least 10^10 steps in
// each of the first three tests, and exceed CTest's timeout.
#include "placement/helpers.hpp"
#include "support/counting_host.hpp"

#include <deque>

namespace ashlar::test {
namespace {

constexpr std::size_t request_count = 150'000;

/// Allocates five ranges per frame with a lifetime of three frames, with and without a long-lived range.
void require_flat_host_memory(int frames) {
    const Algorithm& algorithm = generate_algorithm();
    const bool has_long_lived_range = GENERATE(false, true);
    CAPTURE(algorithm.name, has_long_lived_range);
    CountingHost host;
    auto placement = algorithm.create(host.get_host_memory());
    unwrap_result(placement->add_span(has_long_lived_range ? max_span_size : 64 * kib));
    if (has_long_lived_range) unwrap_result(placement->allocate({100}));

    std::deque<RangeId> live;
    std::size_t calls_after_warm_up = 0;
    for (int frame = 0; frame < frames; ++frame) {
        if (frame == 1000) calls_after_warm_up = host.get_call_count();
        for (const std::uint64_t size : {64U, 200U, 256U, 1000U, 1536U})
            live.push_back(unwrap_result(placement->allocate({size, 64})).id);
        for (; live.size() > 15; live.pop_front()) unwrap_result(placement->free(live.front()));
    }
    CHECK(host.get_call_count() == calls_after_warm_up);
    placement.reset();
    CHECK(host.get_live_bytes() == 0);
}

}  // namespace

TEST_CASE("allocation does not scan 150,000 misaligned padding holes") {
    const Algorithm& algorithm = generate_algorithm();
    CAPTURE(algorithm.name);
    const auto placement = algorithm.create({});
    unwrap_result(placement->add_span(gib));
    std::uint64_t end = 0;
    for (std::size_t count = 0; count < request_count; ++count)
        end = std::max(end, unwrap_result(placement->allocate({16, 256})).offset + 256);
    CHECK(end == request_count * 256);
}

TEST_CASE("allocation does not scan 150,000 undersized holes") {
    const Algorithm& algorithm = generate_algorithm();
    CAPTURE(algorithm.name);
    const auto placement = algorithm.create({});
    unwrap_result(placement->add_span(gib));
    std::vector<RangeId> ids(2 * request_count);
    for (RangeId& id : ids) id = unwrap_result(placement->allocate({256})).id;
    for (std::size_t index = 0; index < ids.size(); index += 2) unwrap_result(placement->free(ids[index]));
    for (std::size_t count = 0; count < request_count; ++count) unwrap_result(placement->allocate({4 * kib}));
    REQUIRE_OK(placement->validate());
}

TEST_CASE("allocation does not scan full, undersized or closed spans") {
    const Algorithm& algorithm = generate_algorithm();
    CAPTURE(algorithm.name);
    const auto placement = algorithm.create({});
    for (std::size_t count = 0; count < request_count / 2; ++count) {
        const SpanId span = unwrap_result(placement->add_span(mib));
        unwrap_result(placement->add_span(kib));
        if (!placement->close_span(unwrap_result(placement->add_span(mib)), 0))
            FAIL("the span was not closed");
        if (unwrap_result(placement->allocate({mib})).span != span)
            FAIL("expected the only open span of 1 MiB");
    }
    REQUIRE_OK(placement->validate());
}

TEST_CASE("no host allocation occurs after frame 1,000, and destruction frees all host memory") {
    require_flat_host_memory(5'000);
}

TEST_CASE("no host allocation occurs after frame 1,000 of 1,000,000", "[.long]") {
    require_flat_host_memory(1'000'000);
}

TEST_CASE("a span of max_span_size takes under 64 KiB of host memory, and span reuse allocates none") {
    const Algorithm& algorithm = generate_algorithm();
    CAPTURE(algorithm.name);
    CountingHost host;
    const auto placement = algorithm.create(host.get_host_memory());
    unwrap_result(placement->add_span(max_span_size));
    unwrap_result(placement->allocate({1}));
    CHECK(host.get_live_bytes() < 64 * kib);

    const auto add_and_remove_spans = [&] {
        for (std::uint64_t size = mib; size <= 16 * mib; size += mib)
            REQUIRE_OK(placement->remove_span(unwrap_result(placement->add_span(size))));
    };
    add_and_remove_spans();
    const std::size_t calls = host.get_call_count();
    add_and_remove_spans();
    CHECK(host.get_call_count() == calls);
}

}  // namespace ashlar::test
