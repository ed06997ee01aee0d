#pragma once

#include "device/check.hpp"
#include "scenarios/threads.hpp"

#include <bit>

namespace ashlar::bench {

/// The lower bound: only the driver's calls for a small buffer, bound to one memory object per thread.
class DriverAdapter {
public:
    using Resource = VkBuffer;

    explicit DriverAdapter(const Device& device) : device_(device.device), vk_(device.vk) {
        Resource probe = VK_NULL_HANDLE;
        std::uint32_t types = create_unbound(probe, make_plain_buffer_info(1)).memoryTypeBits;
        destroy_buffer(probe);
        // A buffer always has a device-local type.
        while (!(device.memory.memoryTypes[std::countr_zero(types)].propertyFlags &
                 VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT))
            types &= types - 1;
        const VkMemoryAllocateInfo info{
            .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
            .allocationSize = 1 << 20,
            .memoryTypeIndex = static_cast<std::uint32_t>(std::countr_zero(types))};
        for (VkDeviceMemory& memory : memories_)
            check(vk_.vkAllocateMemory(device_, &info, nullptr, &memory), "vkAllocateMemory");
    }
    DriverAdapter(const DriverAdapter&) = delete;
    DriverAdapter& operator=(const DriverAdapter&) = delete;
    ~DriverAdapter() {
        for (VkDeviceMemory memory : memories_) vk_.vkFreeMemory(device_, memory, nullptr);
    }

    void create(Resource& buffer, const VkBufferCreateInfo& info, trace::Intent) const {
        create_unbound(buffer, info);
        static std::atomic<std::size_t> threads = 0;
        thread_local const std::size_t memory_index = threads++ % memories_.size();
        check(vk_.vkBindBufferMemory(device_, buffer, memories_[memory_index], 0), "vkBindBufferMemory");
    }
    void destroy_buffer(Resource& buffer) const { vk_.vkDestroyBuffer(device_, buffer, nullptr); }

private:
    VkMemoryRequirements create_unbound(Resource& buffer, const VkBufferCreateInfo& info) const {
        check(vk_.vkCreateBuffer(device_, &info, nullptr, &buffer), "vkCreateBuffer");
        VkMemoryRequirements requirements;
        vk_.vkGetBufferMemoryRequirements(device_, buffer, &requirements);
        return requirements;
    }

    VkDevice device_;
    const VolkDeviceTable& vk_;
    std::array<VkDeviceMemory, 16> memories_{};
};

}  // namespace ashlar::bench
