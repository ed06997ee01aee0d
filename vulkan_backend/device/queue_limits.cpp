#include "vulkan_backend/device/queue_limits.hpp"

namespace ashlar::detail {

std::optional<QueueLimits> query_queue_limits(const Driver& driver, std::uint32_t queue_family) {
    if (!driver.vk.vkGetPhysicalDeviceQueueFamilyProperties) return std::nullopt;
    std::array<VkQueueFamilyProperties, 64> families{};
    auto family_count = static_cast<std::uint32_t>(families.size());
    driver.vk.vkGetPhysicalDeviceQueueFamilyProperties(driver.physical_device, &family_count,
                                                       families.data());
    if (queue_family >= family_count) return std::nullopt;
    const VkQueueFamilyProperties& family = families[queue_family];
    return QueueLimits{family.minImageTransferGranularity, (family.queueFlags & VK_QUEUE_GRAPHICS_BIT) != 0};
}

}  // namespace ashlar::detail
