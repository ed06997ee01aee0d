#include "passes.hpp"

namespace ashlar::test {

TEST_CASE("defragmentation frees pool blocks within the per-pass limits, and updates mappings") {
    VmaFixture fixture(generate_device());
    for (const VmaDefragmentationFlags algorithm : {0U, 1U, 2U, 4U, 8U}) {
        CAPTURE(algorithm);
        VmaPool pool =
            fixture.create_pool({.flags = fixture.get_unpadded_pool_flags(64 * kib), .blockSize = mib});
        const bool maps_by_call = algorithm == 2;
        const std::vector<TestResource> kept =
            allocate_fragmented(fixture, {.flags = maps_by_call ? 0 : persistently_mapped, .pool = pool});
        for (const TestResource& resource : kept) {
            void* address = nullptr;
            if (maps_by_call) unwrap_result(vmaMapMemory(fixture, resource.allocation, &address));
            std::memcpy(fixture.get_info(resource.allocation).pMappedData, &resource.allocation,
                        sizeof(void*));
        }

        std::size_t moved = 0;
        const VmaDefragmentationStats totals =
            defragment(fixture, {algorithm, pool, 200 * kib, 5}, [&](Moves moves) {
                CHECK(moves.size() <= 3);
                for (const VmaDefragmentationMove& move : moves) {
                    unwrap_result(vmaCopyMemoryToAllocation(fixture,
                                                            fixture.get_info(move.srcAllocation).pMappedData,
                                                            move.dstTmpAllocation, 0, sizeof(void*)));
                }
                moved += moves.size();
            });
        CHECK(totals.allocationsMoved == moved);
        CHECK(totals.bytesMoved == moved * 64 * kib);
        // VMA's extensive algorithm frees no block of raw memory.
        if (algorithm != VMA_DEFRAGMENTATION_FLAG_ALGORITHM_EXTENSIVE_BIT)
            CHECK(totals.deviceMemoryBlocksFreed >= 2);
        CHECK(totals.bytesFreed == totals.deviceMemoryBlocksFreed * mib);
        CHECK(fixture.get_pool_statistics(pool).blockCount == 4 - totals.deviceMemoryBlocksFreed);
        for (const TestResource& resource : kept) {
            CHECK(std::memcmp(fixture.get_info(resource.allocation).pMappedData, &resource.allocation,
                              sizeof(void*)) == 0);
            if (maps_by_call) vmaUnmapMemory(fixture, resource.allocation);
        }
    }
}

TEST_CASE("MOVE_OPERATION_IGNORE keeps an allocation in place, and MOVE_OPERATION_DESTROY frees it") {
    VmaFixture fixture;
    VmaPool pool = fixture.create_pool({.blockSize = mib});
    const std::vector<TestResource> kept = allocate_fragmented(fixture, {.pool = pool});
    std::size_t move_count = 0;
    const VmaDefragmentationStats ignored = defragment(fixture, {.pool = pool}, [&](Moves moves) {
        for (VmaDefragmentationMove& move : moves) move.operation = VMA_DEFRAGMENTATION_MOVE_OPERATION_IGNORE;
        move_count += moves.size();
    });
    CHECK(move_count > 0);
    CHECK(ignored.allocationsMoved == 0);
    CHECK(ignored.bytesFreed == 0);
    for (const TestResource& resource : kept) {
        const VmaAllocationInfo current = fixture.get_info(resource.allocation);
        CHECK(std::pair(current.deviceMemory, current.offset) ==
              std::pair(resource.info.deviceMemory, resource.info.offset));
    }

    move_count = 0;
    const VmaDefragmentationStats destroyed = defragment(fixture, {.pool = pool}, [&](Moves moves) {
        for (VmaDefragmentationMove& move : moves) {
            move.operation = VMA_DEFRAGMENTATION_MOVE_OPERATION_DESTROY;
            fixture.untrack(move.srcAllocation);
        }
        move_count += moves.size();
    });
    CHECK(move_count > 0);
    CHECK(destroyed.allocationsMoved == 0);
    CHECK(fixture.get_pool_statistics(pool).allocationCount == kept.size() - move_count);
}

TEST_CASE("defragmenting a single 4 MiB block makes a 2 MiB allocation succeed") {
    VmaFixture fixture;
    VmaPool pool = fixture.create_pool({.blockSize = 4 * mib, .maxBlockCount = 1});
    allocate_fragmented(fixture, {.pool = pool});
    CHECK(fixture.try_allocate_memory(2 * mib, {.pool = pool}) == VK_ERROR_OUT_OF_DEVICE_MEMORY);
    defragment(fixture, {VMA_DEFRAGMENTATION_FLAG_ALGORITHM_FULL_BIT, pool}, [](Moves) {});
    CHECK(fixture.try_allocate_memory(2 * mib, {.pool = pool}) == VK_SUCCESS);
}

TEST_CASE("blocks retained by minBlockCount are not counted in deviceMemoryBlocksFreed") {
    VmaFixture fixture;
    VmaPool pool = fixture.create_pool({.blockSize = mib, .minBlockCount = GENERATE(3U, 4U)});
    allocate_fragmented(fixture, {.pool = pool});
    const VmaDefragmentationStats totals = defragment(fixture, {.pool = pool}, [](Moves) {});
    CHECK(totals.allocationsMoved > 0);
    CHECK(totals.deviceMemoryBlocksFreed == 4 - fixture.get_pool_statistics(pool).blockCount);
    CHECK(totals.bytesFreed == 4 * mib - fixture.get_pool_statistics(pool).blockBytes);
}

TEST_CASE("pfnBreakCallback returning VK_TRUE stops planning") {
    VmaFixture fixture;
    VmaPool pool = fixture.create_pool({.blockSize = mib});
    allocate_fragmented(fixture, {.pool = pool});
    VkBool32 should_break = VK_TRUE;
    const VmaDefragmentationInfo info{
        .pool = pool,
        .pfnBreakCallback = [](void* user_data) { return *static_cast<VkBool32*>(user_data); },
        .pBreakCallbackUserData = &should_break};
    CHECK(defragment(fixture, info, [](Moves) {}).allocationsMoved == 0);
    should_break = VK_FALSE;
    CHECK(defragment(fixture, info, [](Moves) {}).deviceMemoryBlocksFreed >= 2);
}

}  // namespace ashlar::test
