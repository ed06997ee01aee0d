#include "support/allocator_fixture.hpp"

namespace ashlar::test {

TEST_CASE("Usage splits waste into rounding, cached, hole and empty-block bytes") {
    // 0      1024     2048          1 MiB    0        8 MiB
    // | 1000+24 | cached |    hole    |      |  empty  |
    AllocatorFixture fixture;
    const Allocation live =
        unwrap_result(fixture.allocator.allocate(make_requirements(1000, 4), {}, ResourceKind::buffer));
    fixture.create_buffer(1024);
    fixture.create_buffer(8 * mib);

    const Usage usage = fixture.allocator.usage();
    CHECK(usage.allocations == 1);
    CHECK(usage.live_bytes == 1000);
    CHECK(usage.rounding_bytes == 24);
    CHECK(usage.cached_bytes == 1024);
    CHECK(usage.hole_bytes == 2 * mib - 2048);
    CHECK(usage.empty_block_bytes == 8 * mib);
    CHECK(usage.memory_objects == 2);
    CHECK(usage.committed_bytes() == fixture.device.committed_bytes());
    CHECK(fixture.allocator.usage(1U << SmallBar::upload_type).committed_bytes() == 0);
    CHECK(fixture.allocator.history().device_allocations == 2);
    CHECK(fixture.allocator.history().peak_committed_bytes == 10 * mib);
}

TEST_CASE("walk visits each block, then its allocations in offset order") {
    AllocatorFixture fixture;
    const Buffer first = fixture.create_buffer(256, {.name = "first"});
    Buffer freed = fixture.create_buffer(256, {.name = "gone"});
    const Buffer third = fixture.create_buffer(256, {.name = "third"});
    const Buffer dedicated_buffer =
        fixture.create_buffer(512, {.dedicated = Dedicated::always, .name = "alone"});
    freed.reset();

    std::string visited;
    fixture.allocator.walk([&](const BlockInfo& block) { visited += std::format("[{}]", block.size); },
                           [&](const AllocationView& allocation) {
                               visited += std::format("{}{}", allocation.name(), allocation.offset());
                           });
    CHECK(visited == "[2097152]first0third512[512]alone0");
}

TEST_CASE("with cache_small_ranges off, sizes are not rounded and ranges are not cached") {
    AllocatorFixture fixture([](AllocatorOptions& options) { options.policy.cache_small_ranges = false; });
    const Allocation live =
        unwrap_result(fixture.allocator.allocate(make_requirements(1001, 1), {}, ResourceKind::buffer));
    fixture.create_buffer(1024);
    CHECK(fixture.allocator.usage().hole_bytes == 2 * mib - 1001);
}

}  // namespace ashlar::test
