#include "support/threads.hpp"
#include "vma_fixture.hpp"

namespace ashlar::test {
namespace {

void read_all_statistics(const VmaFixture& fixture, VmaPool pool) {
    fixture.get_total_statistics();
    fixture.get_pool_statistics(pool);
    char* text = nullptr;
    vmaBuildStatsString(fixture, &text, VK_TRUE);
    vmaFreeStatsString(fixture, text);
}

}  // namespace

TEST_CASE("threads share an allocator and a pool, and read their statistics", "[threads]") {
    const VmaAllocatorCreateFlags flags = GENERATE(0U, 0U | VMA_ALLOCATOR_CREATE_EXT_MEMORY_BUDGET_BIT);
    VmaFixture fixture([&](VmaAllocatorCreateInfo& info) { info.flags = flags; });
    VmaPool shared = fixture.create_pool({});
    run_on_threads(4, [&](unsigned thread) {
        for (unsigned round = 0; round < 200; ++round) {
            const VmaPoolCreateInfo pool_info{.memoryTypeIndex = SmallBar::upload_type};
            VmaPool private_pool = nullptr;
            if (round % 16 == 0) unwrap_result(vmaCreatePool(fixture, &pool_info, &private_pool));
            const VmaAllocationCreateInfo request{.flags = round % 5 == 0 ? dedicated : 0,
                                                  .usage = VMA_MEMORY_USAGE_CPU_ONLY,
                                                  .pool = round % 2 == 1 ? shared : private_pool};
            const VkBufferCreateInfo info = make_buffer_info(64 + round * 999);
            TestResource resource;
            unwrap_result(
                vmaCreateBuffer(fixture, &info, &request, &resource.buffer, &resource.allocation, nullptr));
            unsigned read = ~thread;
            unwrap_result(vmaCopyMemoryToAllocation(fixture, &thread, resource.allocation, 8, sizeof thread));
            fixture.get_budget(SmallBar::host_heap);
            if (round % 10 == thread) read_all_statistics(fixture, shared);
            vmaSetCurrentFrameIndex(fixture, round / 20);
            unwrap_result(vmaCopyAllocationToMemory(fixture, resource.allocation, 8, &read, sizeof read));
            vmaDestroyBuffer(fixture, resource.buffer, resource.allocation);
            vmaDestroyPool(fixture, private_pool);
            if (read != thread) throw std::runtime_error("another thread overwrote a live allocation");
        }
    });
    CHECK(fixture.get_total_statistics().statistics.allocationCount == 0);
    CHECK(fixture.get_budget(SmallBar::host_heap).statistics.blockBytes ==
          fixture.get_simulated_device().committed_bytes());
}

}  // namespace ashlar::test
