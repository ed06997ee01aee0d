#include "layout/queries.hpp"

#include <format>

namespace ashlar::tools {
namespace {

std::uint32_t require_image_types(const Device& device, VkImageUsageFlags usage) {
    const auto types =
        query_image_types(device.device, device.vk.vkCreateImage, device.vk.vkGetImageMemoryRequirements,
                          device.vk.vkDestroyImage, usage);
    if (!types)
        throw LayoutError(std::format("{}: vkCreateImage failed for usage {:#x}", device.name, usage));
    return *types;
}

std::uint64_t query_max_allocation_size(const Device& device) {
    if (device.api_version < VK_API_VERSION_1_1) return DeviceLimits{}.max_memory_allocation_size;
    VkPhysicalDeviceMaintenance3Properties limits{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES};
    VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &limits};
    device.instance_function<PFN_vkGetPhysicalDeviceProperties2>("vkGetPhysicalDeviceProperties2")(
        device.physical_device, &properties);
    return limits.maxMemoryAllocationSize;
}

}  // namespace

DeviceLayout query_layout(const Device& device) {
    DeviceLayout layout = make_layout(device.properties, device.memory);
    layout.source = std::format("exported from driver version {:#x}", device.properties.driverVersion);
    layout.limits.max_memory_allocation_size = query_max_allocation_size(device);
    layout.optimal_image_types = require_image_types(device, VK_IMAGE_USAGE_SAMPLED_BIT);
    layout.transient_types = require_image_types(
        device, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT);
    return layout;
}

}  // namespace ashlar::tools
