// Driver calls and committed bytes of ordinary VMA programs.
#include "configured_fixture.hpp"

namespace ashlar::test {
namespace {

using Resources = std::vector<TestResource>;

Resources create_buffers(VmaFixture& fixture, std::size_t count, std::uint64_t size,
                         const VmaAllocationCreateInfo& request = gpu_only_request) {
    Resources buffers(count);
    for (TestResource& buffer : buffers) buffer = fixture.create_buffer(size, request);
    return buffers;
}

void destroy_all(VmaFixture& fixture, const Resources& resources) {
    for (const TestResource& resource : resources) fixture.destroy(resource);
}

/// Runs frames 1 to `frame_count`, and counts the calls of vkAllocateMemory after the warm-up.
std::uint64_t count_allocations(VmaFixture& fixture, std::uint32_t warm_up_count, std::uint32_t frame_count,
                                bool reports_frames, const std::function<void(std::uint32_t)>& run_frame) {
    const auto get_call_count = [&] { return fixture.get_simulated_device().call_count("vkAllocateMemory"); };
    std::uint64_t count_after_warm_up = 0;
    for (std::uint32_t frame = 1; frame <= frame_count; ++frame) {
        if (reports_frames) vmaSetCurrentFrameIndex(fixture, frame);
        run_frame(frame);
        if (frame == warm_up_count) count_after_warm_up = get_call_count();
    }
    return get_call_count() - count_after_warm_up;
}

}  // namespace

TEST_CASE("a buffer that grows from 20 MiB by 64 KiB per frame takes a logarithmic count of blocks") {
    VmaFixture fixture = create_configured_fixture();
    TestResource buffer = fixture.create_buffer(20 * mib);
    const bool is_old_buffer_freed_first = GENERATE(false, true);
    const std::uint64_t count = count_allocations(fixture, 0, 1000, GENERATE(false, true), [&](auto frame) {
        if (is_old_buffer_freed_first) fixture.destroy(buffer);
        const TestResource next = fixture.create_buffer(20 * mib + frame * 64 * kib);
        if (!is_old_buffer_freed_first) fixture.destroy(buffer);
        buffer = next;
    });
    // The size quadruples, and there are 8 block sizes per doubling.
    CHECK(count <= (is_old_buffer_freed_first ? 18 : 36));
}

TEST_CASE("staging buffers that recur within 30 s stop reaching the driver") {
    const auto [count, size, period] = GENERATE(table<std::size_t, std::uint64_t, std::uint32_t>(
        {{1, 64 * mib, 1}, {20, 4 * mib, 1}, {25, 4 * mib, 60}, {1, 32 * mib, 40}, {100, 5 * mib, 1800}}));
    const bool reports_frames = GENERATE(false, true);
    const std::string layout = GENERATE("nvidia-gtx-1660-small-bar", "intel-uhd-windows");
    CAPTURE(count, size, period, reports_frames, layout);
    VmaFixture fixture = create_configured_fixture({}, create_simulated_device(layout));
    create_buffers(fixture, GENERATE(0U, 150U), mib);
    CHECK(count_allocations(fixture, 4 * period, 12 * period, reports_frames, [&](auto frame) {
              if (frame % period == 0)
                  destroy_all(fixture, create_buffers(fixture, count, size, cpu_only_request));
          }) == 0);
}

TEST_CASE("a pool with 128 MiB blocks that is used every 60 frames allocates one block") {
    VmaFixture fixture = create_configured_fixture();
    VmaPool pool = fixture.create_pool({.blockSize = 128 * mib});
    CHECK(count_allocations(fixture, 0, 600, true, [&](auto frame) {
              if (frame % 60 == 0) fixture.destroy(fixture.create_buffer(mib, {.pool = pool}));
          }) == 1);
}

TEST_CASE("two pools with maxBlockCount 2 that are used in each frame stop reaching the driver") {
    VmaFixture fixture = create_configured_fixture();
    const std::array pools{fixture.create_pool({.maxBlockCount = 2}),
                           fixture.create_pool({.maxBlockCount = 2})};
    CHECK(count_allocations(fixture, 1, 100, GENERATE(false, true), [&](auto) {
              for (VmaPool pool : pools) fixture.create_buffer(64 * kib, {.pool = pool});
              fixture.destroy_resources();
          }) == 0);
}

TEST_CASE("three pools that are refilled in turn make at most 10 vkAllocateMemory calls after frame 200") {
    VmaFixture fixture = create_configured_fixture();
    const std::array pools{fixture.create_pool({}), fixture.create_pool({}), fixture.create_pool({})};
    std::array<std::vector<VmaAllocation>, 3> contents;
    std::mt19937_64 random(GENERATE(1U, 2U));
    const auto free_contents = [&](std::vector<VmaAllocation>& allocations) {
        vmaFreeMemoryPages(fixture, allocations.size(), allocations.data());
    };
    CHECK(count_allocations(fixture, 200, 1200, true, [&](auto frame) {
              std::vector<VmaAllocation>& allocations = contents[frame % 3];
              free_contents(allocations);
              allocations.resize(20 + random() % 400);
              const VmaAllocationCreateInfo request{.pool = pools[frame % 3]};
              for (VmaAllocation& allocation : allocations) {
                  const VkMemoryRequirements requirements = make_requirements(1 + random() % (256 * kib));
                  unwrap_result(vmaAllocateMemory(fixture, &requirements, &request, &allocation, nullptr));
              }
          }) <= 10);
    std::ranges::for_each(contents, free_contents);
}

TEST_CASE("100 pools with maxBlockCount 4 and one small buffer each commit less than VMA's 32 MiB each") {
    VmaFixture fixture = create_configured_fixture();
    for (int count = 0; count < 100; ++count)
        fixture.create_buffer(64 * kib, {.pool = fixture.create_pool({.maxBlockCount = 4})});
    CHECK(fixture.get_simulated_device().committed_bytes() == 1600 * mib);
}

TEST_CASE("freeing until the usage is within the budget frees little more than the excess") {
    VmaFixture fixture =
        create_configured_fixture([](AllocatorOptions& options) { options.features.memory_budget = true; });
    Resources images;
    while (images.size() < 1000) images.push_back(fixture.create_image(make_image_info(1024, 1024)));
    const std::uint64_t budget = fixture.get_simulated_device().committed_bytes() - 358 * mib;
    fixture.get_simulated_device().override_budget(
        [&](auto, tools::HeapBudget& reported) { reported.budget = budget; });
    vmaSetCurrentFrameIndex(fixture, 1);
    for (; fixture.get_budget(SmallBar::device_heap).usage > budget; images.pop_back())
        fixture.destroy(images.back());
    CHECK((1000 - images.size()) * 4 * mib <= (358 + 64) * mib);
}

TEST_CASE("without frames, at most 256 MiB of 2 GiB of freed staging memory stays committed") {
    VmaFixture fixture = create_configured_fixture();
    create_buffers(fixture, 64, 64 * mib);
    destroy_all(fixture, create_buffers(fixture, 512, 4 * mib, cpu_only_request));
    CHECK(fixture.get_budget(SmallBar::host_heap).statistics.blockBytes <= 256 * mib);
}

TEST_CASE("the first buffer of 384 KiB to 4 MiB leaves space for an equal one in its block") {
    VmaFixture fixture = create_configured_fixture();
    const std::uint64_t size = GENERATE(384 * kib, 512 * kib, mib, mib + 1, 3 * mib, 4 * mib);
    const TestResource first = fixture.create_buffer(size);
    const TestResource second = fixture.create_buffer(
        size, {.flags = VMA_ALLOCATION_CREATE_NEVER_ALLOCATE_BIT, .usage = VMA_MEMORY_USAGE_GPU_ONLY});
    CHECK(first.info.deviceMemory == second.info.deviceMemory);
    CHECK(fixture.get_info2(first).blockSize % (2 * mib) == 0);
}

TEST_CASE("a linear pool holds seven 1 MiB buffers in one block, and then has at most one empty block") {
    VmaFixture fixture = create_configured_fixture();
    VmaPool pool = fixture.create_pool({.flags = VMA_POOL_CREATE_LINEAR_ALGORITHM_BIT});
    const Resources buffers = create_buffers(fixture, 7, mib, {.pool = pool});
    CHECK(fixture.get_pool_statistics(pool).blockCount == 1);
    destroy_all(fixture, buffers);
    CHECK(fixture.get_pool_statistics(pool).blockCount <= 1);
}

TEST_CASE("a pool with minBlockCount 2 reports 2 blocks as soon as its third block is empty") {
    VmaFixture fixture = create_configured_fixture();
    VmaPool pool = fixture.create_pool({.blockSize = 4 * mib, .minBlockCount = 2});
    const Resources buffers = create_buffers(fixture, 3, 4 * mib, {.pool = pool});
    REQUIRE(fixture.get_pool_statistics(pool).blockCount == 3);
    destroy_all(fixture, buffers);
    CHECK(fixture.get_pool_statistics(pool).blockCount == 2);
}

}  // namespace ashlar::test
