#include "transfers.hpp"

namespace ashlar::test {

TEST_CASE("a pool enforces blockSize, minBlockCount, maxBlockCount and minAllocationAlignment") {
    VmaFixture fixture(generate_device());
    constexpr VkDeviceSize block_size = 3 * 100 * 4096;
    VmaPool pool = fixture.create_pool({.flags = fixture.get_unpadded_pool_flags(4096),
                                        .blockSize = block_size,
                                        .minBlockCount = 2,
                                        .maxBlockCount = 3,
                                        .minAllocationAlignment = 4096});
    CHECK(fixture.get_pool_statistics(pool).blockBytes == 2 * block_size);

    std::vector<TestResource> parts(9);
    for (TestResource& part : parts) {
        part = fixture.allocate_memory(block_size / 3 - 256, {.pool = pool});
        CHECK(part.info.offset % 4096 == 0);
        CHECK(fixture.get_info2(part).blockSize == block_size);
    }
    CHECK(fixture.try_allocate_memory(4096, {.pool = pool}) == VK_ERROR_OUT_OF_DEVICE_MEMORY);
    VmaDetailedStatistics full{};
    vmaCalculatePoolStatistics(fixture, pool, &full);
    CHECK(full.statistics.blockCount == 3);
    CHECK(full.statistics.allocationBytes == 3 * block_size - 9 * 256);
    CHECK(full.allocationSizeMax == block_size / 3 - 256);

    for (const TestResource& part : parts) fixture.destroy(part);
    CHECK(fixture.get_pool_statistics(pool).blockCount >= 2);
    CHECK(fixture.try_allocate_memory(block_size + 1, {.pool = pool}) == VK_ERROR_OUT_OF_DEVICE_MEMORY);
    CHECK(fixture.try_allocate_memory(block_size, {.pool = pool}) == VK_SUCCESS);
}

TEST_CASE("a pool with blockSize 50 * size fits exactly 50 allocations") {
    VmaFixture fixture;
    const VkDeviceSize size = GENERATE(256U, 4352U, 33024U);
    VmaPool pool = fixture.create_pool({.flags = VMA_POOL_CREATE_IGNORE_BUFFER_IMAGE_GRANULARITY_BIT,
                                        .blockSize = 50 * size,
                                        .maxBlockCount = 1});
    int count = 0;
    while (fixture.try_allocate_memory(size, {.pool = pool}) == VK_SUCCESS) ++count;
    CHECK(count == 50);
}

TEST_CASE("maxBlockCount 0 or SIZE_MAX is unlimited") {
    VmaFixture fixture;
    VmaPool pool =
        fixture.create_pool({.blockSize = 64 * kib, .maxBlockCount = GENERATE(std::size_t{0}, SIZE_MAX)});
    for (int count = 0; count < 100; ++count) fixture.allocate_memory(64 * kib, {.pool = pool});
    CHECK(fixture.get_pool_statistics(pool).blockCount == 100);
}

TEST_CASE("a pool with blockSize 0 accepts requests from 1 KiB to 300 MiB") {
    VmaFixture fixture;
    VmaPool pool = fixture.create_pool({.maxBlockCount = GENERATE(0U, 1U)});
    for (const VkDeviceSize size : {kib, 300 * mib, 100 * mib, 100 * mib, 100 * mib, kib})
        CHECK(fixture.try_allocate_memory(size, {.pool = pool}) == VK_SUCCESS);
    const VmaAllocationCreateInfo request{.pool = pool};
    TestResource resource = fixture.create_buffer(200 * mib, request);
    resource.buffer = create_unbound_buffer(*fixture.device, make_buffer_info(200 * mib));
    unwrap_result(
        vmaAllocateMemoryForBuffer(fixture, resource.buffer, &request, &resource.allocation, nullptr));
    fixture.track(resource);
    CHECK(fixture.get_pool_statistics(pool).allocationCount == 8);
}

TEST_CASE("a pool's memory type overrides the request's") {
    VmaFixture fixture;
    const TestResource resource = fixture.create_buffer(100, {.usage = VMA_MEMORY_USAGE_GPU_ONLY,
                                                              .requiredFlags = device_local,
                                                              .memoryTypeBits = 1U << SmallBar::device_type,
                                                              .pool = fixture.create_pool({})});
    CHECK(resource.info.memoryType == SmallBar::upload_type);
}

TEST_CASE("a pool passes pMemoryAllocateNext to the driver, and copies its name") {
    VmaFixture fixture;
    VkExportMemoryAllocateInfo chain{VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO, nullptr,
                                     VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT};
    VmaPool pool = fixture.create_pool({.pMemoryAllocateNext = &chain});
    for (const VmaAllocationCreateFlags flags : {0U, dedicated}) {
        const TestResource resource = fixture.allocate_memory(256, {.flags = flags, .pool = pool});
        CHECK(fixture.get_simulated_device().memory_info(resource.info.deviceMemory).export_types ==
              chain.handleTypes);
    }
    const char* name = "";
    vmaGetPoolName(fixture, pool, &name);
    CHECK_FALSE(name);
    vmaSetPoolName(fixture, pool, std::string("shared with another process").c_str());
    vmaGetPoolName(fixture, pool, &name);
    CHECK(name == std::string("shared with another process"));
}

TEST_CASE("pool creation succeeds in an undersized or disabled heap, and allocation fails") {
    const VkDeviceSize limits[] = {VK_WHOLE_SIZE, VK_WHOLE_SIZE, GENERATE(VkDeviceSize{0}, mib)};
    VmaFixture fixture([&](VmaAllocatorCreateInfo& info) { info.pHeapSizeLimit = limits; });
    VmaPool pool = fixture.create_pool({.blockSize = 4 * mib}, {.memoryTypeBits = 1U << SmallBar::bar_type});
    CHECK(fixture.try_allocate_memory(2 * mib, {.pool = pool}) == VK_ERROR_OUT_OF_DEVICE_MEMORY);
}

TEST_CASE("UPPER_ADDRESS_BIT is ignored outside a linear pool") {
    CHECK(VmaFixture().try_allocate_memory(256, {.flags = VMA_ALLOCATION_CREATE_UPPER_ADDRESS_BIT}) ==
          VK_SUCCESS);
}

TEST_CASE("vmaCreatePool rejects minBlockCount above maxBlockCount and an invalid memoryTypeIndex") {
    const VmaFixture fixture;
    VmaPool pool = nullptr;
    const VmaPoolCreateInfo reversed{.minBlockCount = 2, .maxBlockCount = 1};
    const VmaPoolCreateInfo no_type{.memoryTypeIndex = 31};
    CHECK(vmaCreatePool(fixture, &reversed, &pool) == VK_ERROR_INITIALIZATION_FAILED);
    CHECK(vmaCreatePool(fixture, &no_type, &pool) == VK_ERROR_FEATURE_NOT_PRESENT);
}

TEST_CASE("a linear pool supports stack, double stack and ring buffer order") {
    VmaFixture fixture(generate_device());
    constexpr VkDeviceSize unit = 128 * kib;
    const VmaAllocationCreateInfo lower{
        .pool = fixture.create_pool(
            {.flags = VMA_POOL_CREATE_LINEAR_ALGORITHM_BIT, .blockSize = 4 * unit, .maxBlockCount = 1})};
    const VmaAllocationCreateInfo upper{.flags = VMA_ALLOCATION_CREATE_UPPER_ADDRESS_BIT, .pool = lower.pool};
    const auto allocate_at = [&](const VmaAllocationCreateInfo& request, VkDeviceSize expected_index) {
        const TestResource resource = fixture.allocate_memory(unit, request);
        CHECK(resource.info.offset == expected_index * unit);
        return resource;
    };

    std::vector<TestResource> live = {allocate_at(lower, 0), allocate_at(upper, 3), allocate_at(upper, 2)};
    fixture.destroy(allocate_at(lower, 1));
    live.push_back(allocate_at(lower, 1));
    CHECK(fixture.try_allocate_memory(unit, upper) == VK_ERROR_OUT_OF_DEVICE_MEMORY);
    for (const TestResource& resource : live) fixture.destroy(resource);

    live = {allocate_at(lower, 0), allocate_at(lower, 1), allocate_at(lower, 2)};
    for (VkDeviceSize step = 3; step < 12; ++step) {
        live.push_back(allocate_at(lower, step % 4));
        fixture.destroy(live[step - 3]);
    }
    const VmaDefragmentationInfo info{.pool = lower.pool};
    VmaDefragmentationContext context = nullptr;
    CHECK(vmaBeginDefragmentation(fixture, &info, &context) == VK_ERROR_FEATURE_NOT_PRESENT);
}

TEST_CASE("a multi-block linear pool supports stack order") {
    VmaFixture fixture;
    VmaPool pool = fixture.create_pool({.flags = VMA_POOL_CREATE_LINEAR_ALGORITHM_BIT, .blockSize = mib});
    for (int round = 0; round < 2; ++round) {
        std::vector<TestResource> stack(12);
        for (std::size_t index = 0; index < stack.size(); ++index) {
            stack[index] = fixture.allocate_memory(mib / 4, {.pool = pool});
            CHECK(stack[index].info.offset == index % 4 * mib / 4);
        }
        CHECK(fixture.get_pool_statistics(pool).blockCount == 3);
        for (; !stack.empty(); stack.pop_back()) fixture.destroy(stack.back());
    }
}

}  // namespace ashlar::test
