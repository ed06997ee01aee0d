// Each fixture fails its test if the simulated device has reported a validation error.
#pragma once

#include "simulated/newer_vulkan.hpp"
#include "support/frame_fixture.hpp"
#include "vulkan_backend/vma/create_info.hpp"

namespace ashlar::test {

namespace newer = tools::simulated;

/// A VmaAllocator on a simulated device.
struct SimulatedVmaFixture {
    explicit SimulatedVmaFixture(const tools::SimulatedOptions& options = {},
                                 tools::DeviceLayout layout = SmallBar::load_layout())
        : device(std::move(layout), options) {
        const VmaVulkanFunctions functions = get_loader_functions(device);
        VmaAllocatorCreateInfo info = make_allocator_create_info(device, functions);
        info.flags =
            VMA_ALLOCATOR_CREATE_BUFFER_DEVICE_ADDRESS_BIT | VMA_ALLOCATOR_CREATE_KHR_MAINTENANCE4_BIT;
        REQUIRE(vmaCreateAllocator(&info, &allocator) == VK_SUCCESS);
    }
    ~SimulatedVmaFixture() {  // NOLINT(bugprone-exception-escape): CHECK records a failure, and doesn't throw
        vmaDestroyAllocator(allocator);
        CHECK(device.validation_errors() == no_messages);
        CHECK(device.live() == tools::LiveObjects{});
    }

    // These create a resource, store its memory's properties in `last_memory`, and destroy it.
    VkResult try_buffer(const VkBufferCreateInfo& info, const VmaAllocationCreateInfo& request = {},
                        void* memory_next = nullptr) {
        VkBuffer buffer = VK_NULL_HANDLE;
        VmaAllocation allocation = nullptr;
        VmaAllocationInfo placement{};
        const VkResult result =
            memory_next ? vmaCreateDedicatedBuffer(allocator, &info, &request, memory_next, &buffer,
                                                   &allocation, &placement)
                        : vmaCreateBuffer(allocator, &info, &request, &buffer, &allocation, &placement);
        if (allocation) last_memory = device.memory_info(placement.deviceMemory);
        vmaDestroyBuffer(allocator, buffer, allocation);
        return result;
    }
    VkResult try_image(const VkImageCreateInfo& info, const VmaAllocationCreateInfo& request = {}) {
        VkImage image = VK_NULL_HANDLE;
        VmaAllocation allocation = nullptr;
        VmaAllocationInfo placement{};
        const VkResult result = vmaCreateImage(allocator, &info, &request, &image, &allocation, &placement);
        if (allocation) last_memory = device.memory_info(placement.deviceMemory);
        vmaDestroyImage(allocator, image, allocation);
        return result;
    }

    tools::SimulatedDevice device;
    VmaAllocator allocator = nullptr;
    tools::MemoryInfo last_memory;
};

/// A frame loop whose commands are for `queue_family`.
struct TransferFixture : AllocatorFixture, FrameLoop {
    explicit TransferFixture(const tools::SimulatedOptions& options = {}, std::uint32_t queue_family = 0)
        : AllocatorFixture(SmallBar::load_layout(), use_small_blocks, options),
          FrameLoop(select_queue_family(device, queue_family), allocator, {.queue_family = queue_family}) {
        readback = unwrap_result(Readback::create(allocator, {.queue_family = queue_family}));
    }

private:
    static tools::Device& select_queue_family(tools::Device& device, std::uint32_t queue_family) {
        device.queue_family = queue_family;
        return device;
    }
};

}  // namespace ashlar::test
