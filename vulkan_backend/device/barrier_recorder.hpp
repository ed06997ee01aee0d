#pragma once

#include <ashlar/host_array.hpp>

#include "vulkan_backend/device/driver.hpp"

namespace ashlar::detail {

/// A queue family ownership transfer. By default there is none.
struct QueueFamilyTransfer {
    std::uint32_t from = VK_QUEUE_FAMILY_IGNORED;
    std::uint32_t to = VK_QUEUE_FAMILY_IGNORED;

    bool is_needed() const { return to != VK_QUEUE_FAMILY_IGNORED && to != from; }
};

/// `BarrierRecorder` sets the access masks.
inline VkImageMemoryBarrier make_layout_barrier(VkImage image, const VkImageSubresourceRange& subresources,
                                                VkImageLayout old_layout, VkImageLayout new_layout,
                                                const QueueFamilyTransfer& family_transfer = {}) {
    return {VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
            nullptr,
            0,
            0,
            old_layout,
            new_layout,
            family_transfer.from,
            family_transfer.to,
            image,
            subresources};
}

/// Collects buffer and image barriers. Each `record_*` call records and clears them, together with a global
/// memory barrier.
class BarrierRecorder {
public:
    BarrierRecorder(const Driver& driver, const HostMemory& host)
        : buffers(host), images(host), vk_(driver.vk) {}

    /// Between all earlier work and the copies.
    void record_before_copies(VkCommandBuffer commands);
    /// Between the copies and all later work, and the host.
    void record_after_copies(VkCommandBuffer commands, bool may_release);
    /// For the acquiring halves of ownership transfers.
    void record_acquire(VkCommandBuffer commands);

    HostArray<VkBufferMemoryBarrier> buffers;
    HostArray<VkImageMemoryBarrier> images;

private:
    void record(VkCommandBuffer commands, VkPipelineStageFlags source_stages, VkAccessFlags source_access,
                VkPipelineStageFlags destination_stages, VkAccessFlags destination_access);

    const Functions& vk_;
};

}  // namespace ashlar::detail
