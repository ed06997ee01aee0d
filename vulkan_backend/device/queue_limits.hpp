#pragma once

#include "vulkan_backend/device/driver.hpp"

#include <optional>

namespace ashlar::detail {

/// Which copies between buffers and images a queue family allows.
struct QueueLimits {
    /// minImageTransferGranularity: in texel blocks, or 0 for whole levels.
    VkExtent3D granularity{1, 1, 1};
    /// vkCmdCopyBufferToImage-commandBuffer-07739, vkCmdCopyImageToBuffer-commandBuffer-10216
    bool can_copy_depth_stencil = true;
};

/// Empty if the device has no such family, or vkGetPhysicalDeviceQueueFamilyProperties is missing.
std::optional<QueueLimits> query_queue_limits(const Driver& driver, std::uint32_t queue_family);

}  // namespace ashlar::detail
