#include "support/host_callbacks.hpp"
#include "vma_fixture.hpp"

#include <map>
#include <thread>

namespace ashlar::test {

TEST_CASE("the allocator's getters return the device's handles and properties") {
    const VmaFixture fixture(generate_device());
    const tools::Device& device = *fixture.device;
    VmaAllocatorInfo info{};
    vmaGetAllocatorInfo(fixture, &info);
    CHECK(info.instance == device.instance);
    CHECK(info.physicalDevice == device.physical_device);
    CHECK(info.device == device.device);

    const VkPhysicalDeviceProperties* properties = nullptr;
    vmaGetPhysicalDeviceProperties(fixture, &properties);
    CHECK(properties->deviceName == device.name);
    const VkPhysicalDeviceMemoryProperties* memory = nullptr;
    vmaGetMemoryProperties(fixture, &memory);
    REQUIRE(memory->memoryTypeCount == device.memory.memoryTypeCount);
    for (std::uint32_t type = 0; type < memory->memoryTypeCount; ++type) {
        VkMemoryPropertyFlags flags = 0;
        vmaGetMemoryTypeProperties(fixture, type, &flags);
        CHECK(flags == device.memory.memoryTypes[type].propertyFlags);
    }
    CHECK(fixture.get_total_statistics().statistics.blockCount == 0);
}

TEST_CASE("the API version may be 0 or have a patch number, also with device addresses") {
    const std::uint32_t version =
        GENERATE(0U, VK_MAKE_API_VERSION(0, 1, 1, 130), VK_MAKE_API_VERSION(0, 1, 3, 204));
    VmaFixture fixture([&](VmaAllocatorCreateInfo& info) {
        info.vulkanApiVersion = version;
        info.flags = VMA_ALLOCATOR_CREATE_BUFFER_DEVICE_ADDRESS_BIT;
    });
    const TestResource resource =
        fixture.create_buffer(100, gpu_only_request, VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT);
    CHECK(fixture.get_simulated_device().memory_info(resource.info.deviceMemory).flags ==
          VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT);
}

TEST_CASE("on Vulkan 1.0, prefersDedicatedAllocation applies only with KHR_DEDICATED_ALLOCATION_BIT") {
    const bool has_extension = GENERATE(false, true);
    VmaFixture fixture(
        create_simulated_device("nvidia-gtx-1660-small-bar", {.api_version = VK_API_VERSION_1_0}),
        [&](VmaAllocatorCreateInfo& info) {
            if (has_extension) info.flags = VMA_ALLOCATOR_CREATE_KHR_DEDICATED_ALLOCATION_BIT;
        });
    const TestResource target =
        fixture.create_image(make_image_info(1920, 1080, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT));
    CHECK(fixture.get_simulated_device().memory_info(target.info.deviceMemory).dedicated() == has_extension);
}

TEST_CASE("priority is ignored without EXT_MEMORY_PRIORITY_BIT") {
    VmaFixture without;
    const TestResource ignored =
        without.create_buffer(100, {.flags = dedicated, .priority = GENERATE(NAN, -7e30F)});
    CHECK(without.get_simulated_device().memory_info(ignored.info.deviceMemory).priority == 0.5F);

    VmaFixture with(
        [](VmaAllocatorCreateInfo& info) { info.flags = VMA_ALLOCATOR_CREATE_EXT_MEMORY_PRIORITY_BIT; });
    const auto get_priority = [&](const VmaAllocationCreateInfo& request) {
        return with.get_simulated_device()
            .memory_info(with.create_buffer(100, request).info.deviceMemory)
            .priority;
    };
    CHECK(get_priority({.flags = dedicated, .priority = 1}) == 1);
    CHECK(get_priority({.priority = 1}) == 0.5F);
    CHECK(get_priority({.pool = with.create_pool({.priority = 0.25F})}) == 0.25F);
}

TEST_CASE("vmaImportVulkanFunctionsFromVolk supplies every required function") {
    std::unique_ptr<tools::Device> device = generate_device();
    volkInitializeCustom(device->get_instance_proc_addr);
    volkLoadInstanceOnly(device->instance);
    VmaVulkanFunctions table{};
    VmaFixture fixture(std::move(device), [&](VmaAllocatorCreateInfo& info) {
        unwrap_result(vmaImportVulkanFunctionsFromVolk(&info, &table));
        table.vkGetDeviceProcAddr = [](VkDevice, const char*) -> PFN_vkVoidFunction { return nullptr; };
        table.vkGetInstanceProcAddr = [](VkInstance, const char*) -> PFN_vkVoidFunction { return nullptr; };
        info.pVulkanFunctions = &table;
    });
    CHECK(table.vkAllocateMemory == fixture.device->vk.vkAllocateMemory);
    CHECK(table.vkBindImageMemory2KHR == fixture.device->vk.vkBindImageMemory2);
    CHECK(fixture.create_buffer(100, {.flags = persistently_mapped, .requiredFlags = host_visible})
              .info.pMappedData);
    CHECK(fixture.create_image(make_image_info(16, 16)).image);
}

TEST_CASE("callbacks report all host and device allocations, on the calling thread") {
    struct MemoryTracker {
        std::map<VkDeviceMemory, VkDeviceSize> live;
        std::thread::id thread;
        VmaAllocator allocator = nullptr;
    } tracker;
    const VmaDeviceMemoryCallbacks device_callbacks{
        [](VmaAllocator allocator, std::uint32_t, VkDeviceMemory memory, VkDeviceSize size, void* user_data) {
            auto& self = *static_cast<MemoryTracker*>(user_data);
            self.live[memory] = size;
            self.thread = std::this_thread::get_id();
            self.allocator = allocator;
        },
        [](VmaAllocator, std::uint32_t, VkDeviceMemory memory, VkDeviceSize, void* user_data) {
            static_cast<MemoryTracker*>(user_data)->live.erase(memory);
        },
        &tracker};
    CountingHost host;
    const VkAllocationCallbacks host_callbacks = make_allocation_callbacks(host);
    {
        VmaFixture fixture([&](VmaAllocatorCreateInfo& info) {
            info.pAllocationCallbacks = &host_callbacks;
            info.pDeviceMemoryCallbacks = &device_callbacks;
        });
        for (const TestResource& resource :
             {fixture.create_buffer(100), fixture.create_buffer(100, {.flags = dedicated})})
            CHECK(tracker.live[resource.info.deviceMemory] == fixture.get_info2(resource).blockSize);
        CHECK(tracker.live.size() == fixture.get_simulated_device().live().memory);
        CHECK(tracker.allocator == fixture.allocator);
        CHECK(tracker.thread == std::this_thread::get_id());
        CHECK(host.get_live_bytes() > 0);
    }
    CHECK(tracker.live.empty());
    CHECK(host.get_live_bytes() == 0);
}

TEST_CASE("pHeapSizeLimit 64 MiB is enforced, and a limit of 0 disables the heap") {
    const VkDeviceSize limits[] = {64 * mib, VK_WHOLE_SIZE, 0};
    VmaFixture fixture([&](VmaAllocatorCreateInfo& info) { info.pHeapSizeLimit = limits; });
    const VkPhysicalDeviceMemoryProperties* memory = nullptr;
    vmaGetMemoryProperties(fixture, &memory);
    CHECK(memory->memoryHeaps[SmallBar::device_heap].size == 64 * mib);

    CHECK(fixture.create_buffer(100, {.usage = VMA_MEMORY_USAGE_CPU_TO_GPU}).info.memoryType ==
          SmallBar::upload_type);
    int count = 0;
    while (fixture.try_allocate_memory(mib, {.memoryTypeBits = 1U << SmallBar::device_type}) == VK_SUCCESS)
        ++count;
    CHECK(count == 64);
    CHECK_FALSE(fixture.has_memory_flags(fixture.create_buffer(mib), device_local));
}

TEST_CASE("block size grows to preferredLargeHeapBlockSize 4 MiB") {
    VmaFixture fixture([](VmaAllocatorCreateInfo& info) { info.preferredLargeHeapBlockSize = 4 * mib; });
    std::vector<VkDeviceSize> sizes(600);
    for (VkDeviceSize& size : sizes) size = fixture.get_info2(fixture.allocate_memory(256 * kib)).blockSize;
    CHECK(sizes.front() < 4 * mib);
    CHECK(std::ranges::max(sizes) == 4 * mib);
    CHECK(fixture.create_buffer(10 * mib).info.size == 10 * mib);
}

TEST_CASE("pTypeExternalMemoryHandleTypes makes only the listed memory type exportable") {
    VkExternalMemoryHandleTypeFlags types[VK_MAX_MEMORY_TYPES]{};
    types[SmallBar::device_type] = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT;
    VmaFixture fixture([&](VmaAllocatorCreateInfo& info) { info.pTypeExternalMemoryHandleTypes = types; });
    CHECK(fixture.get_simulated_device()
              .memory_info(fixture.allocate_memory(256).info.deviceMemory)
              .export_types == VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT);
    CHECK(fixture.get_simulated_device()
              .memory_info(fixture.allocate_memory(256, cpu_only_request).info.deviceMemory)
              .export_types == 0);
}

}  // namespace ashlar::test
