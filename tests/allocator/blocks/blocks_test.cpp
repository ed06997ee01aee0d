#include "support/allocator_fixture.hpp"

namespace ashlar::test {

constexpr bool is_32_bit_target = sizeof(void*) < 8;

TEST_CASE("the first block is 2 MiB, and block size grows to at least 64 MiB with committed bytes") {
    AllocatorFixture fixture(load_layout("amd-rx-7800-xt-radv-rebar"));
    CHECK(fixture.create_buffer(64).block().size == 2 * mib);
    const std::vector<Buffer> buffers = fixture.create_buffers(3000, 4 * mib);
    CHECK(buffers.back().block().size >= 64 * mib);
    CHECK((buffers.back().block().size == 64 * mib) == is_32_bit_target);
    CHECK(fixture.allocator.usage().wasted_bytes() < 256 * mib);
}

TEST_CASE("6 GiB of mixed sizes and 1.1 GiB of 64 KiB ranges take at most 250 blocks of whole 2 MiB pages") {
    const auto [total_bytes, min_size, max_size] =
        GENERATE(table<std::uint64_t, std::uint64_t, std::uint64_t>(
            {{6 * gib, 64 * kib, 22 * mib}, {6 * gib, 4 * kib, 4 * mib}, {1126 * mib, 64 * kib, 64 * kib}}));
    AllocatorFixture fixture(load_layout("amd-rx-7800-xt-radv-rebar"));
    std::mt19937_64 random(1);
    std::vector<Allocation> allocations;
    for (std::uint64_t bytes = 0; bytes < total_bytes; bytes += allocations.back().size()) {
        allocations.push_back(unwrap_result(
            fixture.allocator.allocate(make_requirements(sample_log_uniform(random, min_size, max_size)))));
    }
    // The best-practices layer warns above this count.
    CHECK(fixture.device.live().memory <= 250);
    for (const tools::MemoryInfo& block : fixture.device.memory_objects())
        REQUIRE(block.size % (2 * mib) == 0);
}

TEST_CASE("small requests whose alignment needs a block each do not make blocks grow") {
    AllocatorFixture fixture;
    const auto buffers = fixture.create_buffers(100, kib, {.intent = Intent::upload, .min_alignment = gib});
    CHECK(buffers.back().block().size <= 6 * mib);
}

TEST_CASE("filling a 100 GiB heap takes fewer than 1,024 memory objects") {
    tools::DeviceLayout layout = SmallBar::load_layout();
    layout.heaps[SmallBar::device_heap].size = 100 * gib;
    AllocatorFixture fixture(layout);
    std::mt19937_64 random(1);
    const std::uint64_t largest = GENERATE(4 * mib, 64 * mib);
    std::vector<Allocation> allocations;
    while (auto next = fixture.allocator.allocate(
               {sample_log_uniform(random, mib, largest), 65536, 1U << SmallBar::device_type}))
        allocations.push_back(std::move(*next));
    CHECK(fixture.allocator.usage().live_bytes > 95 * gib);
    CHECK(fixture.device.live().memory < (is_32_bit_target ? 2560 : 1024));
}

TEST_CASE("block size is limited by the heap size and maxMemoryAllocationSize") {
    tools::DeviceLayout layout = SmallBar::load_layout();
    layout.heaps[SmallBar::device_heap].size = 16 * gib;
    layout.heaps[SmallBar::bar_heap].size = 600 * kib;
    const bool driver_accepts = GENERATE(false, true);
    AllocatorFixture fixture(layout, {}, {.accept_oversized_allocations = driver_accepts});

    CHECK(fixture.create_buffer(64, {.intent = Intent::dynamic}).block().size <= 600 * kib);
    const Result<Buffer> huge = fixture.allocator.create_buffer(make_buffer_info(6 * gib));
    CHECK(huge.error() == (driver_accepts ? Error::none : Error::out_of_device_memory));
    CHECK(fixture.allocator.create_buffer(make_buffer_info(UINT64_MAX)).error() == Error::size_overflow);
    CHECK(fixture.allocator.allocate(make_requirements(UINT64_MAX)).error() == Error::size_overflow);
    CHECK(fixture.allocator.allocate(make_requirements(max_span_size, max_span_size)).error() ==
          Error::out_of_device_memory);
}

TEST_CASE("max_block_size 4 MiB limits shared blocks, and a 9 MiB request gets a 10 MiB block") {
    AllocatorFixture fixture([](AllocatorOptions& options) { options.policy.max_block_size = 4 * mib; });
    const std::vector<Buffer> buffers = fixture.create_buffers(1000, 256 * kib);
    CHECK(buffers.back().block().size == 4 * mib);
    CHECK(fixture.create_buffer(9 * mib).block().size == 10 * mib);
}

TEST_CASE("live 4 KiB buffers do not retain the blocks of freed 1,100 KiB buffers") {
    AllocatorFixture fixture;
    std::vector<Buffer> large;
    std::vector<Buffer> small_buffers;
    while (large.size() < 300) {
        large.push_back(fixture.create_buffer(1100 * kib));
        small_buffers.push_back(fixture.create_buffer(4 * kib));
    }
    large.clear();
    fixture.allocator.trim();
    CHECK(fixture.device.committed_bytes() <= 6 * mib);
}

}  // namespace ashlar::test
