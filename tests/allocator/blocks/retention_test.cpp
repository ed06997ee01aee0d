// How long empty blocks are cached, through the public interface.
#include <ashlar/linear.hpp>

#include "support/allocator_fixture.hpp"

#include <latch>
#include <thread>

namespace ashlar::test {
namespace {

/// Runs 60 frames that each create and destroy 100 MiB of staging buffers.
void run_steady_load(AllocatorFixture& fixture) {
    for (int frame = 0; frame < 60; ++frame) fixture.create_buffers(20, 5 * mib, {.intent = Intent::upload});
    REQUIRE(fixture.allocator.usage().empty_block_bytes >= 100 * mib);
}

void run_idle_frames(AllocatorFixture& fixture, std::uint64_t first_frame, std::uint64_t frame_count) {
    for (std::uint64_t frame = first_frame; frame < first_frame + frame_count; ++frame)
        unwrap_result(fixture.allocator.advance(frame, frame - 1));
}

/// Calls `run_round` 60 times, and counts the calls of vkAllocateMemory in the last 20.
std::uint64_t count_steady_allocations(AllocatorFixture& fixture, const std::function<void()>& run_round) {
    for (int round = 0; round < 40; ++round) run_round();
    const std::uint64_t count_after_warm_up = fixture.get_driver_allocation_count();
    for (int round = 0; round < 20; ++round) run_round();
    return fixture.get_driver_allocation_count() - count_after_warm_up;
}

Pool create_device_pool(AllocatorFixture& fixture, PoolOptions options) {
    options.memory_type = SmallBar::device_type;
    return unwrap_result(fixture.allocator.create_pool(options));
}

constexpr std::uint64_t frames_per_minute = 3600;

}  // namespace

TEST_CASE("a repeated per-frame workload makes no vkAllocateMemory call after frame 20") {
    const bool reports_frames = GENERATE(false, true);
    const auto [count, size] = GENERATE(table<std::size_t, std::uint64_t>({{3, 700 * kib}, {40, 40 * kib}}));
    AllocatorFixture fixture;
    std::array<std::vector<Buffer>, 2> frames;
    std::uint64_t count_after_warm_up = 0;
    for (std::uint64_t frame = 1; frame <= 1000; ++frame) {
        if (reports_frames) unwrap_result(fixture.allocator.advance(frame, frame - 1));
        frames[frame % 2].clear();
        frames[frame % 2] = fixture.create_buffers(count, size);
        if (frame == 20) count_after_warm_up = fixture.get_driver_allocation_count();
    }
    CHECK(fixture.get_driver_allocation_count() == count_after_warm_up);
}

TEST_CASE("an 8 MiB block that is used once per 3,000 allocations stays cached after 5 frames") {
    AllocatorFixture fixture;
    const auto run_frames = [&](int count) {
        const std::uint64_t before = fixture.get_driver_allocation_count();
        for (int frame = 0; frame < count; ++frame) {
            fixture.create_buffer(8 * mib, {.intent = Intent::upload});
            for (int index = 0; index < 3000; ++index)
                unwrap_result(fixture.allocator.allocate(make_requirements(256)));
        }
        return fixture.get_driver_allocation_count() - before;
    };
    run_frames(5);
    CHECK(run_frames(10) == 0);
}

TEST_CASE("a 35 MiB per-frame buffer makes no vkAllocateMemory call after frame 50") {
    const bool reports_frames = GENERATE(false, true);
    AllocatorFixture fixture;
    std::uint64_t count_after_warm_up = 0;
    for (std::uint64_t frame = 1; frame <= 200; ++frame) {
        if (reports_frames) unwrap_result(fixture.allocator.advance(frame, frame - 1));
        fixture.create_buffer(35 * mib, {.intent = Intent::upload});
        if (frame == 50) count_after_warm_up = fixture.get_driver_allocation_count();
    }
    CHECK(fixture.get_driver_allocation_count() == count_after_warm_up);
}

TEST_CASE("a multi-block per-frame workload is cached by frame 100, and expires within an idle minute") {
    const bool reports_frames = GENERATE(false, true);
    const auto [count, size] = GENERATE(
        table<std::size_t, std::uint64_t>({{1, 100 * mib}, {30, mib}, {20, 5 * mib}, {200, 100 * kib}}));
    CAPTURE(reports_frames, count, size);
    AllocatorFixture fixture;
    const Buffer long_lived_buffer = fixture.create_buffer(GENERATE(200 * kib, 2 * mib));
    std::mt19937_64 random(1);
    std::uint64_t count_after_warm_up = 0;
    for (std::uint64_t frame = 1; frame <= 200; ++frame) {
        if (reports_frames) unwrap_result(fixture.allocator.advance(frame, frame - 1));
        fixture.create_buffers(count - random() % (count / 8 + 1), size, {.intent = Intent::upload});
        if (frame == 100) count_after_warm_up = fixture.get_driver_allocation_count();
    }
    CHECK(fixture.get_driver_allocation_count() == count_after_warm_up);
    run_idle_frames(fixture, 201, frames_per_minute);
    CHECK(fixture.device.committed_bytes(SmallBar::host_heap) <= 2 * mib);
}

TEST_CASE("cached blocks raise the peak of the committed bytes by at most 16 MiB") {
    AllocatorFixture fixture;
    fixture.create_buffers(30, 4 * mib);
    const Buffer large = fixture.create_buffer(256 * mib);
    CHECK(fixture.allocator.history().peak_committed_bytes <= (256 + 16) * mib);
}

TEST_CASE("a peak that is a minute old no longer lets cached blocks raise the committed bytes") {
    AllocatorFixture fixture;
    fixture.create_buffer(2 * gib, {.dedicated = Dedicated::always});
    run_idle_frames(fixture, 1, frames_per_minute);
    fixture.create_buffers(30, 4 * mib);
    const Buffer large = fixture.create_buffer(256 * mib);
    CHECK(fixture.device.committed_bytes() <= (256 + 16) * mib);
}

TEST_CASE("a request does not spill while another thread frees an expired block") {
    AllocatorFixture fixture(
        [](AllocatorOptions& options) { options.policy.heap_limits[SmallBar::device_heap] = 256 * mib; });
    fixture.create_buffer(200 * mib);
    std::jthread requester;
    std::latch is_request_started(1);
    fixture.device.during_call([&](const tools::DriverCall& call) {
        if (call.function == "vkCreateBuffer") is_request_started.count_down();
        if (call.function != "vkFreeMemory" || requester.joinable()) return;
        requester = std::jthread([&] { fixture.create_buffer(200 * mib); });
        is_request_started.wait();
        std::this_thread::sleep_for(std::chrono::milliseconds(5));  // makes the overlap likely
    });
    run_idle_frames(fixture, 1, 600);
    requester.join();
    fixture.device.during_call({});
    CHECK(fixture.allocator.history().spills == 0);
}

TEST_CASE("empty device-local blocks expire after 600 frames or 10 s, whichever comes first") {
    std::uint64_t nanoseconds = 0;
    AllocatorFixture fixture([&](AllocatorOptions& options) {
        options.policy.time_source = {&nanoseconds,
                                      [](void* time) { return *static_cast<std::uint64_t*>(time); }};
    });
    fixture.create_buffers(2, 4 * mib);
    nanoseconds = 9'900'000'000;
    run_idle_frames(fixture, 1, 599);
    REQUIRE(fixture.allocator.usage().empty_block_bytes == 8 * mib);
    SECTION("a frame") { run_idle_frames(fixture, 600, 1); }
    SECTION("a budget query") {
        nanoseconds = 10'000'000'000;
        CHECK(fixture.allocator.budget(SmallBar::device_heap).usage == 0);
    }
    SECTION("a slow-path request") {
        nanoseconds = 10'000'000'000;
        fixture.create_buffer(64, {.intent = Intent::upload});
    }
    CHECK(fixture.device.committed_bytes(SmallBar::device_heap) == 0);
}

TEST_CASE("Footprint::minimal and unified memory cache little of a single burst, for 120 frames") {
    const bool is_minimal = GENERATE(false, true);
    AllocatorFixture fixture(is_minimal ? SmallBar::load_layout() : load_layout("arm-mali-g68"),
                             [&](AllocatorOptions& options) {
                                 if (is_minimal) options.policy.footprint = Footprint::minimal;
                             });
    run_idle_frames(fixture, 1, 1);
    fixture.create_buffers(100, 5 * mib);
    CHECK(fixture.device.committed_bytes() <= (is_minimal ? 8 : 64) * mib);
    run_idle_frames(fixture, 2, 120);
    CHECK(fixture.device.committed_bytes() == 0);
}

TEST_CASE("cached blocks cause no failure, spill or eviction in a full heap") {
    int eviction_count = 0;
    const bool is_limited_by_driver = GENERATE(false, true);
    tools::DeviceLayout layout = SmallBar::load_layout();
    if (is_limited_by_driver) layout.heaps[SmallBar::device_heap].size = 512 * mib;
    AllocatorFixture fixture(layout, [&](AllocatorOptions& options) {
        if (!is_limited_by_driver) options.policy.heap_limits[SmallBar::device_heap] = 512 * mib;
        options.policy.eviction = {&eviction_count, [](void* count, std::uint32_t, std::uint64_t) {
                                       ++*static_cast<int*>(count);
                                       return false;
                                   }};
    });
    std::mt19937_64 random(1);
    for (std::uint64_t frame = 1; frame <= 200; ++frame) {
        run_idle_frames(fixture, frame, 1);
        const std::uint64_t size = sample_log_uniform(random, mib, 300 * mib);
        const AllocationOptions options{.dedicated =
                                            random() % 4 == 0 ? Dedicated::always : Dedicated::automatic};
        for (const Buffer& buffer : fixture.create_buffers(300 * mib / size, size, options))
            REQUIRE(fixture.get_heap_index(buffer) == SmallBar::device_heap);
    }
    CHECK(eviction_count == 0);
}

TEST_CASE("after everything is freed in random order, at most 64 MiB stays committed after an idle minute") {
    const std::uint64_t largest = GENERATE(64 * kib, 64 * mib);
    AllocatorFixture fixture;
    std::mt19937_64 random(largest);
    std::vector<Allocation> allocations;
    while (fixture.allocator.usage().live_bytes < (largest < mib ? 200 * mib : 5 * gib)) {
        for (int count = 0; count < 100; ++count) {
            const AllocationOptions options{.intent = static_cast<Intent>(random() % 3),
                                            .movable = random() % 2 == 0};
            allocations.push_back(unwrap_result(fixture.allocator.allocate(
                make_requirements(sample_log_uniform(random, 64, largest)), options)));
        }
    }
    std::ranges::shuffle(allocations, random);
    allocations.clear();
    for (const std::uint32_t heap : {SmallBar::device_heap, SmallBar::host_heap})
        CHECK(fixture.device.committed_bytes(heap) <= 256 * mib);
    run_idle_frames(fixture, 1, frames_per_minute);
    CHECK(fixture.device.committed_bytes() <= 64 * mib);
}

TEST_CASE("cached ranges leave at most 64 MiB committed after all buffers are freed") {
    // Each block retains one small range, each of a different size class.
    AllocatorFixture fixture;
    std::vector<Buffer> large;
    std::vector<Buffer> small_buffers;
    for (std::uint64_t size = 64; large.size() < 3000; size = size % (64 * kib) + 1024) {
        large.push_back(fixture.create_buffer(500 * kib));
        if (large.size() % 30 == 0) small_buffers.push_back(fixture.create_buffer(size));
    }
    large.clear();
    small_buffers.clear();
    run_idle_frames(fixture, 1, frames_per_minute);
    CHECK(fixture.device.committed_bytes() <= 64 * mib);
}

TEST_CASE(
    "reserve preallocates blocks that serve requests without vkAllocateMemory and do not expire until trim") {
    AllocatorFixture fixture;
    unwrap_result(fixture.allocator.reserve(200 * mib, {.intent = Intent::upload}));
    const std::uint64_t reserved = fixture.device.committed_bytes(SmallBar::host_heap);
    CHECK(reserved >= 200 * mib);
    run_idle_frames(fixture, 1, frames_per_minute);

    const std::uint64_t calls = fixture.get_driver_allocation_count();
    const std::vector<Buffer> buffers = fixture.create_buffers(100, mib, {.intent = Intent::upload});
    CHECK(fixture.get_driver_allocation_count() == calls);
    CHECK(fixture.device.committed_bytes() == reserved);
    fixture.allocator.trim();
    CHECK(fixture.allocator.usage().empty_block_bytes == 0);
    CHECK(fixture.device.committed_bytes() < reserved);
    CHECK(fixture.allocator.reserve(0).error() == Error::zero_size);
    CHECK(fixture.allocator.reserve(100 * gib).error() == Error::out_of_device_memory);
}

TEST_CASE(
    "a variable or intermittent workload makes fewer than 10 vkAllocateMemory calls after frame 1,500") {
    using Sizes = std::vector<std::uint64_t>;
    using Load = Sizes (*)(std::mt19937_64& random, std::uint64_t frame);
    static constexpr std::array<Load, 5> loads{
        [](auto&, auto) { return Sizes{std::uint64_t{1920} * 1080 * 4, 2 * mib}; },
        [](auto& random, auto) { return Sizes(random() % 13, mib); },
        [](auto& random, auto) { return Sizes(20 + random() % 41, 500 * kib); },
        [](auto& random, auto) { return Sizes{mib + random() % (29 * mib)}; },
        [](auto&, auto frame) { return Sizes(frame % 10 == 0 ? 1 : 0, 12 * mib); }};
    const std::size_t load = GENERATE(range(std::size_t{0}, loads.size()));
    const bool reports_frames = GENERATE(false, true);
    CAPTURE(load, reports_frames);
    AllocatorFixture fixture;
    const Buffer long_lived_buffer = fixture.create_buffer(2 * mib);
    std::mt19937_64 random(1);
    std::uint64_t count_after_warm_up = 0;
    for (std::uint64_t frame = 1; frame <= 2000; ++frame) {
        if (reports_frames) unwrap_result(fixture.allocator.advance(frame, frame - 1));
        std::vector<Allocation> allocations;
        for (const std::uint64_t size : loads[load](random, frame))
            allocations.push_back(unwrap_result(
                fixture.allocator.allocate(make_requirements(size), {.intent = Intent::upload})));
        if (frame == 1500) count_after_warm_up = fixture.get_driver_allocation_count();
    }
    CHECK(fixture.get_driver_allocation_count() - count_after_warm_up < 10);
}

TEST_CASE("a spill from the BAR heap does not reduce the cached 100 MiB of another heap") {
    AllocatorFixture fixture(
        [](AllocatorOptions& options) { options.policy.heap_limits[SmallBar::bar_heap] = 8 * mib; });
    const Buffer long_lived_buffer = fixture.create_buffer(2 * mib);
    run_steady_load(fixture);
    REQUIRE(fixture.create_buffers(2, 6 * mib, {.intent = Intent::dynamic}).size() == 2);
    REQUIRE(fixture.allocator.history().spills == 1);
    fixture.create_buffers(20, 5 * mib, {.intent = Intent::upload});
    CHECK(fixture.allocator.usage().empty_block_bytes >= 100 * mib);
}

TEST_CASE("a buffer that grows by 8 KiB per frame to 22 MiB leaves at most 36 MiB of empty blocks") {
    AllocatorFixture fixture;
    for (std::uint64_t frame = 1; frame <= 1500; ++frame) {
        run_idle_frames(fixture, frame, 1);
        fixture.create_buffer(10 * mib + frame * 8 * kib, {.intent = Intent::upload});
    }
    CHECK(fixture.allocator.usage().empty_block_bytes <= 36 * mib);
}

TEST_CASE("a compaction with no moves does not evict cached empty blocks") {
    AllocatorFixture fixture;
    fixture.create_buffer(4 * mib, {.intent = Intent::upload});
    Compactor compactor = unwrap_result(Compactor::create(fixture.allocator));
    unwrap_result(compactor.begin_pass());
    REQUIRE(compactor.is_done());
    CHECK(fixture.allocator.usage().empty_block_bytes == 8 * mib);
}

TEST_CASE("a pool's empty block serves a request outside the pool, unless the pool has memory_next") {
    AllocatorFixture fixture;
    const bool has_chain = GENERATE(false, true);
    const VkMemoryAllocateFlagsInfo chain{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO};
    const Pool pool =
        unwrap_result(fixture.allocator.create_pool({.memory_type = SmallBar::device_type,
                                                     .block_size = 16 * mib,
                                                     .memory_next = has_chain ? &chain : nullptr}));
    fixture.create_buffer(mib, {.pool = pool});
    fixture.create_buffer(12 * mib);
    CHECK(fixture.get_driver_allocation_count() == (has_chain ? 2 : 1));
}

TEST_CASE("a pool with max_blocks 1 gets a 32 MiB block, whatever sizes are cached") {
    AllocatorFixture fixture;
    fixture.create_buffer(GENERATE(3 * mib, 32 * mib, 128 * mib));
    const Pool pool = create_device_pool(fixture, {.max_blocks = 1});
    CHECK(fixture.create_buffers(30, mib, {.pool = pool}).front().block().size == 32 * mib);
}

TEST_CASE("a linear pool without block_size reuses its 64 MiB block") {
    AllocatorFixture fixture;
    const VkMemoryAllocateFlagsInfo chain{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO};
    const Pool pool = create_device_pool(
        fixture, {.algorithm = linear_algorithm, .memory_next = GENERATE(false, true) ? &chain : nullptr});
    CHECK(count_steady_allocations(fixture, [&] { fixture.create_buffers(30, mib, {.pool = pool}); }) == 0);
}

TEST_CASE("a pool reuses its block beside a reserved block of the same size") {
    AllocatorFixture fixture;
    unwrap_result(fixture.allocator.reserve(64 * mib));
    const Pool pool = create_device_pool(fixture, {.block_size = 64 * mib});
    CHECK(count_steady_allocations(fixture, [&] { fixture.create_buffer(mib, {.pool = pool}); }) == 0);
}

TEST_CASE("a recreated pool takes its min_blocks from the cache") {
    AllocatorFixture fixture;
    const std::uint64_t block_size = GENERATE(std::uint64_t{0}, 64 * mib);
    for (int round = 0; round < 10; ++round)
        create_device_pool(fixture, {.block_size = block_size, .min_blocks = 2});
    CHECK(fixture.get_driver_allocation_count() == 2);
}

TEST_CASE("reserve and min_blocks free cached blocks when vkAllocateMemory fails") {
    AllocatorFixture fixture;
    fixture.create_buffers(2, 4 * mib);
    fixture.device.fail_nth_call("vkAllocateMemory", 1,
                                 GENERATE(VK_ERROR_OUT_OF_DEVICE_MEMORY, VK_ERROR_TOO_MANY_OBJECTS));
    SECTION("reserve") { unwrap_result(fixture.allocator.reserve(2 * mib)); }
    SECTION("min_blocks") { create_device_pool(fixture, {.block_size = 2 * mib, .min_blocks = 1}); }
    CHECK(fixture.device.committed_bytes() == 2 * mib);
}

TEST_CASE("small buffers in alternating pools or memory types stop reaching the driver") {
    AllocatorFixture fixture;
    const Pool large_pool = create_device_pool(fixture, {.block_size = 128 * mib});
    const Pool small_pool = create_device_pool(fixture, {.block_size = 64 * mib});
    CHECK(count_steady_allocations(fixture, [&] {
              fixture.create_buffer(64 * kib, {.pool = large_pool});
              fixture.create_buffer(64 * kib, {.pool = small_pool});
              fixture.create_buffers(400, 128 * kib, {.intent = Intent::upload});
              fixture.create_buffers(400, 128 * kib, {.intent = Intent::readback});
          }) == 0);
}

TEST_CASE("without frames, one small cache miss does not raise the cached bytes above 256 MiB") {
    AllocatorFixture fixture;
    std::vector<Buffer> staging = fixture.create_buffers(512, 4 * mib, {.intent = Intent::upload});
    staging.resize(256);
    const Buffer readback = fixture.create_buffer(4 * kib, {.intent = Intent::readback});
    staging.clear();
    CHECK(fixture.device.committed_bytes() <= 256 * mib);
}

}  // namespace ashlar::test
