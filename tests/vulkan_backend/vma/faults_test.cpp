// Cases in which VMA 3.3 returns a wrong result, asserts or crashes.
#include "passes.hpp"
#include "support/host_callbacks.hpp"

namespace ashlar::test {

TEST_CASE("a pool with an incompatible memory type returns FEATURE_NOT_PRESENT and null outputs") {
    VmaFixture fixture(create_simulated_device("nvidia-gtx-960m-granularity-64k"));
    const VmaAllocationCreateInfo request{.pool = fixture.create_pool({})};
    const VkImageCreateInfo info = make_image_info(64, 64);
    TestResource resource = fixture.create_image(info);
    CHECK(vmaCreateImage(fixture, &info, &request, &resource.image, &resource.allocation, &resource.info) ==
          VK_ERROR_FEATURE_NOT_PRESENT);
    CHECK_FALSE(
        (resource.image || resource.allocation || resource.info.deviceMemory || resource.info.size != 0));
    CHECK(fixture.get_simulated_device().live().images == 1);
}

TEST_CASE("5,000 small allocations spill from a full heap into fewer than 20 memory objects") {
    const VkDeviceSize limits[] = {900 * kib, VK_WHOLE_SIZE, 0};
    VmaFixture fixture([&](VmaAllocatorCreateInfo& info) { info.pHeapSizeLimit = limits; });
    std::vector<VmaAllocation> pages(5000);
    const VkMemoryRequirements page = make_requirements(kib);
    unwrap_result(
        vmaAllocateMemoryPages(fixture, &page, &gpu_only_request, pages.size(), pages.data(), nullptr));
    CHECK(fixture.get_simulated_device().live().memory < 20);
    vmaFreeMemoryPages(fixture, pages.size(), pages.data());
}

TEST_CASE("WITHIN_BUDGET_BIT applies to a 256-byte request when the budget is exhausted") {
    VmaFixture fixture(
        [](VmaAllocatorCreateInfo& info) { info.flags = VMA_ALLOCATOR_CREATE_EXT_MEMORY_BUDGET_BIT; });
    fixture.get_simulated_device().override_budget([](std::uint32_t heap, tools::HeapBudget& reported) {
        if (heap == SmallBar::bar_heap) reported.usage = reported.budget;
    });
    vmaSetCurrentFrameIndex(fixture, 1);
    VmaAllocationCreateInfo request{.flags = VMA_ALLOCATION_CREATE_WITHIN_BUDGET_BIT,
                                    .usage = VMA_MEMORY_USAGE_CPU_TO_GPU};
    CHECK(fixture.allocate_memory(256, request).info.memoryType == SmallBar::upload_type);
    request.memoryTypeBits = 1U << SmallBar::bar_type;
    CHECK(fixture.try_allocate_memory(256, request) == VK_ERROR_OUT_OF_DEVICE_MEMORY);
}

TEST_CASE("a 512 MiB ALLOW_TRANSFER_INSTEAD buffer skips an integrated GPU's 256 MiB host-visible heap") {
    tools::DeviceLayout layout{.name = "integrated", .device_type = VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU};
    layout.heaps = {{16 * gib, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT},
                    {256 * mib, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT}};
    layout.types = {{device_local, 0}, {device_local | mappable, 1}};
    VmaFixture fixture(std::make_unique<tools::SimulatedDevice>(layout));
    const VmaAllocationCreateInfo request{
        .flags = host_sequential_write | VMA_ALLOCATION_CREATE_HOST_ACCESS_ALLOW_TRANSFER_INSTEAD_BIT,
        .usage = VMA_MEMORY_USAGE_AUTO};
    CHECK(fixture.create_buffer(mib, request, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT).info.memoryType == 1);
    CHECK(fixture.create_buffer(512 * mib, request, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT).info.memoryType == 0);
}

TEST_CASE("protected memory and a tile heap are never selected for a default request") {
    tools::DeviceLayout layout{.name = "special"};
    layout.heaps = {{gib, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT | 0x8},
                    {mib, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT},
                    {gib, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT}};
    layout.types = {{device_local, 0},
                    {device_local | mappable, 1},
                    {device_local | VK_MEMORY_PROPERTY_PROTECTED_BIT, 2}};
    VmaFixture fixture(std::make_unique<tools::SimulatedDevice>(layout));
    CHECK(fixture.allocate_memory(mib).info.memoryType == 1);
    CHECK(fixture.try_allocate_memory(256, gpu_only_request) == VK_ERROR_OUT_OF_DEVICE_MEMORY);
}

TEST_CASE("sparse and disjoint resources get no VkMemoryDedicatedAllocateInfo") {
    VmaFixture fixture;
    const VmaAllocationCreateInfo request{.flags = dedicated | VMA_ALLOCATION_CREATE_DONT_BIND_BIT};
    VkBufferCreateInfo sparse = make_buffer_info(mib);
    sparse.flags = VK_BUFFER_CREATE_SPARSE_BINDING_BIT;
    TestResource buffer;
    unwrap_result(
        vmaCreateBuffer(fixture, &sparse, &request, &buffer.buffer, &buffer.allocation, &buffer.info));
    VkImageCreateInfo disjoint = make_image_info(64, 64);
    disjoint.flags = VK_IMAGE_CREATE_DISJOINT_BIT;
    disjoint.format = VK_FORMAT_G8_B8R8_2PLANE_420_UNORM;
    for (const TestResource& resource : {fixture.track(buffer), fixture.create_image(disjoint, request)})
        CHECK_FALSE(fixture.get_simulated_device().memory_info(resource.info.deviceMemory).dedicated());
    CHECK(fixture.get_simulated_device()
              .memory_info(fixture.create_buffer(mib, request).info.deviceMemory)
              .dedicated());
}

TEST_CASE("an allocation may be freed while it is in an open pass") {
    VmaFixture fixture;
    VmaPool pool = fixture.create_pool({.blockSize = mib});
    std::size_t live_count = allocate_fragmented(fixture, {.pool = pool}).size();
    const auto operation =
        GENERATE(VMA_DEFRAGMENTATION_MOVE_OPERATION_COPY, VMA_DEFRAGMENTATION_MOVE_OPERATION_DESTROY);
    defragment(fixture, {.pool = pool}, [&](Moves moves) {
        fixture.destroy({.allocation = moves[0].srcAllocation});
        moves[0].operation = operation;
        --live_count;
    });
    CHECK(live_count < 16);
    CHECK(fixture.get_pool_statistics(pool).allocationBytes == live_count * 64 * kib);
}

TEST_CASE("invalid arguments return an error from functions that return VkResult") {
    VmaFixture fixture;
    VmaPool fixed = fixture.create_pool({.blockSize = mib});
    CHECK(fixture.try_allocate_memory(256, {.usage = VMA_MEMORY_USAGE_AUTO}) == VK_ERROR_FEATURE_NOT_PRESENT);
    CHECK(fixture.try_allocate_memory(256, {.flags = dedicated, .pool = fixed}) ==
          VK_ERROR_FEATURE_NOT_PRESENT);
    CHECK(fixture.try_allocate_memory(UINT64_MAX, {}) == VK_ERROR_OUT_OF_DEVICE_MEMORY);

    void* address = &fixture;
    CHECK(vmaMapMemory(fixture, fixture.allocate_memory(256).allocation, &address) ==
          VK_ERROR_MEMORY_MAP_FAILED);
    CHECK_FALSE(address);
    const TestResource host = fixture.allocate_memory(256, cpu_only_request);
    CHECK(vmaCopyMemoryToAllocation(fixture, &address, host.allocation, 255, 2) ==
          VK_ERROR_INITIALIZATION_FAILED);
    TestResource resource;
    const VkBufferCreateInfo buffer_info = make_buffer_info(100);
    const VkImageCreateInfo image_info = make_image_info(64, 64);
    CHECK(vmaCreateBufferWithAlignment(fixture, &buffer_info, &gpu_only_request, 48, &resource.buffer,
                                       &resource.allocation, nullptr) == VK_ERROR_INITIALIZATION_FAILED);
    CHECK(vmaCreateAliasingImage(fixture, host.allocation, &image_info, &resource.image) ==
          VK_ERROR_INITIALIZATION_FAILED);
    CHECK(vmaCreateAliasingBuffer2(fixture, host.allocation, 192, &buffer_info, &resource.buffer) ==
          VK_ERROR_INITIALIZATION_FAILED);

    const VmaVulkanFunctions none{};
    const VmaAllocatorCreateInfo info = make_allocator_create_info(*fixture.device, none);
    VmaAllocator other = fixture;
    CHECK(vmaCreateAllocator(&info, &other) == VK_ERROR_INITIALIZATION_FAILED);
    CHECK_FALSE(other);
}

TEST_CASE("invalid calls to void functions trigger VMA_ASSERT, and the allocator remains usable") {
    using Catch::Matchers::Matches;
    VmaFixture fixture;
    const TestResource resource = fixture.allocate_memory(256, cpu_only_request);
    vmaUnmapMemory(fixture, resource.allocation);
    CHECK_THAT(take_failed_assertion(), Matches(".*vmaUnmapMemory.*"));
    fixture.destroy(resource);
    fixture.destroy(resource);
    CHECK_THAT(take_failed_assertion(), Matches(".*freed before.*"));

    fixture.untrack(fixture.allocate_memory(256).allocation);
    vmaDestroyAllocator(std::exchange(fixture.allocator, nullptr));
    CHECK_THAT(take_failed_assertion(), Matches(".*still has allocations.*"));
}

TEST_CASE("each injected host or driver failure is returned or recovered from, and leaks nothing") {
    const bool fails_host = GENERATE(true, false);
    std::size_t failure_index = 0;
    for (bool has_failed = true; has_failed; ++failure_index) {
        CountingHost host;
        const VkAllocationCallbacks callbacks = make_allocation_callbacks(host);
        std::unique_ptr<tools::Device> device = create_simulated_device();
        auto& driver = dynamic_cast<tools::SimulatedDevice&>(*device);
        if (fails_host) host.fail_after(failure_index);
        if (!fails_host) driver.fail_nth_call(failure_index + 1);
        try {
            VmaFixture fixture(std::move(device),
                               [&](VmaAllocatorCreateInfo& info) { info.pAllocationCallbacks = &callbacks; });
            char name[] = "name";
            fixture.create_buffer(
                100, {.flags = VMA_ALLOCATION_CREATE_USER_DATA_COPY_STRING_BIT, .pUserData = name});
            fixture.create_image(make_image_info(8, 8),
                                 {.flags = VMA_ALLOCATION_CREATE_DONT_BIND_BIT | dedicated});
            VmaPool pool = fixture.create_pool({.blockSize = mib, .minBlockCount = 1});
            allocate_fragmented(fixture, {.flags = persistently_mapped, .pool = pool});
            defragment(fixture, {.pool = pool}, [](Moves) {});
            char* text = nullptr;
            vmaBuildStatsString(fixture, &text, VK_TRUE);
            vmaFreeStatsString(fixture, text);
            has_failed = host.has_failed() || driver.injected_failure_count() != 0;
        } catch (const std::runtime_error& error) {
            CHECK_THAT(error.what(), Catch::Matchers::Matches(".*ErrorOutOfHostMemory.*"));
        }
        REQUIRE(host.get_live_bytes() == 0);
    }
    CHECK(failure_index > 10);
}

}  // namespace ashlar::test
