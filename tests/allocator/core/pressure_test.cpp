#include "support/allocator_fixture.hpp"

namespace ashlar::test {
namespace {

AllocatorFixture::ConfigureOptions limit_heap(std::uint32_t heap, std::uint64_t limit) {
    return [=](AllocatorOptions& options) { options.policy.heap_limits[heap] = limit; };
}

constexpr AllocationOptions in_device_heap{.memory_types = 1U << SmallBar::device_type};

}  // namespace

TEST_CASE("20,000 small images that spill from a full heap use fewer than 100 memory objects") {
    tools::DeviceLayout layout = SmallBar::load_layout();
    layout.heaps[SmallBar::device_heap].size = 64 * mib + 900 * kib;
    AllocatorFixture fixture(layout, {}, {.min_image_alignment = 256});
    const Buffer filler = fixture.create_buffer(64 * mib);
    std::vector<Image> images(20'000);
    for (std::uint32_t index = 0; index < images.size(); ++index)
        images[index] = fixture.create_image(make_image_info(8, 8 + index % 25));
    CHECK(fixture.get_heap_index(images.front()) == SmallBar::device_heap);
    CHECK(fixture.get_heap_index(images.back()) == SmallBar::host_heap);
    CHECK(fixture.device.live().memory < 100);
}

TEST_CASE("dynamic buffers spill to the host heap when the BAR budget is exhausted") {
    AllocatorFixture fixture;
    fixture.device.override_budget([](std::uint32_t heap, tools::HeapBudget& reported) {
        if (heap == SmallBar::bar_heap) reported = {200 * mib, 200 * mib - 300 * kib + reported.usage};
    });
    const OverBudget over_budget = GENERATE(OverBudget::fail, OverBudget::spill);
    const std::vector<Buffer> buffers =
        fixture.create_buffers(10'000, 256, {.intent = Intent::dynamic, .over_budget = over_budget});
    const auto spilled = std::ranges::count_if(
        buffers, [&](const Buffer& buffer) { return fixture.get_heap_index(buffer) == SmallBar::host_heap; });
    CHECK(spilled == 10'000 - 256 * kib / 256);
    CHECK(fixture.allocator.history().spills == static_cast<std::uint64_t>(spilled));

    AllocationOptions bar_only{
        .intent = Intent::dynamic, .over_budget = OverBudget::fail, .memory_types = 1U << SmallBar::bar_type};
    CHECK(fixture.allocator.create_buffer(make_buffer_info(256), bar_only).error() == Error::over_budget);
    const Budget budget = fixture.allocator.budget(SmallBar::bar_heap);
    CHECK(budget.usage <= budget.budget);
    bar_only.over_budget = OverBudget::spill;  // with no other eligible heap, this exceeds the budget
    CHECK(fixture.get_heap_index(fixture.create_buffer(256, bar_only)) == SmallBar::bar_heap);
}

TEST_CASE("reserve exceeds the budget only with OverBudget::exceed, and never exceeds heap_limits") {
    AllocatorFixture fixture(limit_heap(SmallBar::device_heap, 256 * mib));
    fixture.device.override_budget(
        [](std::uint32_t, tools::HeapBudget& reported) { reported.budget = 64 * mib; });
    const Pool pool = unwrap_result(fixture.allocator.create_pool({.memory_type = SmallBar::device_type}));
    const PoolRef target_pool = GENERATE(false, true) ? PoolRef(pool) : PoolRef{};
    const auto reserve = [&](OverBudget over_budget) {
        return fixture.allocator.reserve(128 * mib, {.over_budget = over_budget, .pool = target_pool})
            .error();
    };
    CHECK(reserve(OverBudget::fail) == Error::over_budget);
    CHECK(reserve(OverBudget::spill) == Error::over_budget);
    CHECK(fixture.device.committed_bytes() == 64 * mib);
    CHECK(reserve(OverBudget::exceed) == Error::none);
    CHECK(reserve(OverBudget::exceed) == Error::out_of_device_memory);
    CHECK(fixture.device.committed_bytes() == 256 * mib);
}

TEST_CASE("10,000 requests make fewer than 64 vkAllocateMemory calls on a heap that always fails") {
    AllocatorFixture fixture;
    fixture.device.fail_when(
        [](const tools::DriverCall& call) { return call.heap == SmallBar::device_heap; });
    const std::vector<Buffer> buffers = fixture.create_buffers(10'000, 256);
    CHECK(fixture.get_heap_index(buffers.back()) != SmallBar::device_heap);
    CHECK(fixture.device.injected_failure_count() < 64);

    // The backoff must not fail a request that has no other eligible heap.
    fixture.device.fail_when({});
    CHECK(fixture.get_heap_index(fixture.create_buffer(256, in_device_heap)) == SmallBar::device_heap);
}

TEST_CASE("an invalid reported budget is clamped to (0, heap size]") {
    AllocatorFixture fixture;
    const std::uint64_t heap_size = fixture.device.memory.memoryHeaps[0].size;
    const auto [budget, usage] = GENERATE(table<std::uint64_t, std::uint64_t>(
        {{100 * gib, 0}, {0, 0}, {UINT64_MAX - 1, UINT64_MAX}, {gib, 2 * gib}}));
    const tools::HeapBudget invalid_budget{budget, usage};
    fixture.device.override_budget(
        [&](std::uint32_t, tools::HeapBudget& reported) { reported = invalid_budget; });
    const Buffer buffer = fixture.create_buffer(1000);
    const Budget clamped = fixture.allocator.budget(0);
    CHECK(clamped.budget > 0);
    CHECK(clamped.budget <= heap_size);
    CHECK(clamped.headroom() <= clamped.budget);
    CHECK((clamped.headroom() == 0) == (usage > budget));
}

TEST_CASE("without VK_EXT_memory_budget the budget is 80% of the heap, enforced only with OverBudget::fail") {
    AllocatorFixture fixture(SmallBar::load_layout(), {}, {.features = {}});
    const std::uint64_t heap_size = fixture.device.memory.memoryHeaps[0].size;
    const Buffer large_buffer = fixture.create_buffer(3 * gib);
    CHECK(fixture.allocator.budget(0).budget == heap_size - heap_size / 5);
    CHECK(fixture.allocator.budget(0).usage == 3 * gib);
    CHECK(fixture.get_heap_index(fixture.create_buffer(2 * gib, {.over_budget = OverBudget::fail})) ==
          SmallBar::host_heap);
    CHECK(fixture.get_heap_index(fixture.create_buffer(2 * gib)) == SmallBar::device_heap);
}

TEST_CASE("a heap limit of 0 disables the heap and counts no spill") {
    AllocatorFixture fixture(limit_heap(SmallBar::bar_heap, 0));
    CHECK(fixture.get_heap_index(fixture.create_buffer(64, {.intent = Intent::dynamic})) ==
          SmallBar::host_heap);
    CHECK(fixture.allocator.history().spills == 0);
}

TEST_CASE("a heap fills to its 50 MiB limit before a request fails") {
    AllocatorFixture fixture(limit_heap(SmallBar::device_heap, 50 * mib));
    std::vector<Buffer> buffers = fixture.create_buffers(50 * 128, 8 * kib, in_device_heap);
    CHECK(fixture.allocator.create_buffer(make_buffer_info(64), in_device_heap).error() ==
          Error::out_of_device_memory);

    SECTION("cached ranges are reclaimed") {
        buffers.erase(buffers.begin() + 1, buffers.begin() + 4);
        REQUIRE(fixture.allocator.usage().cached_bytes == 24 * kib);
        CHECK(fixture.create_buffer(24 * kib, in_device_heap));
    }
    SECTION("empty blocks are released") {
        buffers.clear();
        REQUIRE(fixture.allocator.usage().empty_block_bytes > 0);
        CHECK(fixture.create_buffer(50 * mib, in_device_heap));
    }
    SECTION("a movable request uses a hole between unmovable resources") {
        buffers.erase(buffers.begin() + 1);
        CHECK(fixture.create_buffer(8 * kib, {.movable = true, .memory_types = in_device_heap.memory_types}));
    }
}

TEST_CASE("the eviction callback runs before a request spills") {
    struct Streamer {
        std::vector<Buffer> resident;
        std::vector<std::uint32_t> requested_heaps;
    } streamer;
    const auto evict = [](void* context, std::uint32_t heap, std::uint64_t) {
        auto& self = *static_cast<Streamer*>(context);
        self.requested_heaps.push_back(heap);
        if (self.resident.empty()) return false;
        self.resident.pop_back();
        return true;
    };
    AllocatorFixture fixture([&](AllocatorOptions& options) {
        options.policy.heap_limits[SmallBar::device_heap] = 64 * mib;
        options.policy.eviction = {&streamer, evict};
    });
    streamer.resident = fixture.create_buffers(8, 8 * mib);
    const Buffer large = fixture.create_buffer(20 * mib);
    CHECK(fixture.get_heap_index(large) == SmallBar::device_heap);
    CHECK(streamer.requested_heaps == std::vector<std::uint32_t>(3, SmallBar::device_heap));

    CHECK(fixture.get_heap_index(fixture.create_buffer(60 * mib)) != SmallBar::device_heap);
    CHECK(streamer.resident.empty());
    CHECK(fixture.allocator.history().spills == 1);
}

TEST_CASE("existing_blocks_only never calls vkAllocateMemory") {
    AllocatorFixture fixture;
    CHECK(fixture.allocator.create_buffer(make_buffer_info(64), {.existing_blocks_only = true}).error() ==
          Error::no_space);
    const Buffer first = fixture.create_buffer(64);
    CHECK(fixture.create_buffer(64, {.existing_blocks_only = true}).memory() == first.memory());
    CHECK(fixture.get_driver_allocation_count() == 1);
}

TEST_CASE("allocate_pages is atomic: 65 pages fail and leave no allocation, and 64 succeed") {
    const Destruction destruction = GENERATE(Destruction::immediate, Destruction::deferred);
    AllocatorFixture fixture([&](AllocatorOptions& options) {
        options.policy.heap_limits[SmallBar::device_heap] = 4 * mib;
        options.destruction = destruction;
    });
    std::vector<Allocation> pages(65);
    const VkMemoryRequirements page = make_requirements(64 * kib, 64 * kib);
    CHECK(fixture.allocator.allocate_pages(page, in_device_heap, pages.data(), 65).error() ==
          Error::out_of_device_memory);
    CHECK(std::ranges::none_of(pages,
                               [](const Allocation& allocation) { return static_cast<bool>(allocation); }));
    CHECK(fixture.allocator.usage().allocations == 0);
    REQUIRE_OK(fixture.allocator.validate());

    REQUIRE_OK(fixture.allocator.allocate_pages(page, in_device_heap, pages.data(), 64));
    CHECK(fixture.allocator.usage().live_bytes == 4 * mib);
}

}  // namespace ashlar::test
