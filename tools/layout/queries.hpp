// The parts of `query_layout` that need no `Device`, for the emulation layer.
#pragma once

#include "layout/layout.hpp"

namespace ashlar::tools {

/// Leaves `source`, the lists of types and maxMemoryAllocationSize at their defaults.
inline DeviceLayout make_layout(const VkPhysicalDeviceProperties& properties,
                                const VkPhysicalDeviceMemoryProperties& memory) {
    const VkPhysicalDeviceLimits& limits = properties.limits;
    return {.name = properties.deviceName,
            .device_type = properties.deviceType,
            .heaps = {memory.memoryHeaps, memory.memoryHeaps + memory.memoryHeapCount},
            .types = {memory.memoryTypes, memory.memoryTypes + memory.memoryTypeCount},
            .limits = {.buffer_image_granularity = limits.bufferImageGranularity,
                       .non_coherent_atom_size = limits.nonCoherentAtomSize,
                       .max_memory_allocation_count = limits.maxMemoryAllocationCount,
                       .min_memory_map_alignment = limits.minMemoryMapAlignment,
                       .min_uniform_buffer_offset_alignment = limits.minUniformBufferOffsetAlignment,
                       .min_storage_buffer_offset_alignment = limits.minStorageBufferOffsetAlignment}};
}

/// The `memoryTypeBits` of an optimal colour image with `usage`. Empty if vkCreateImage fails.
inline std::optional<std::uint32_t> query_image_types(VkDevice device, PFN_vkCreateImage create_image,
                                                      PFN_vkGetImageMemoryRequirements get_requirements,
                                                      PFN_vkDestroyImage destroy_image,
                                                      VkImageUsageFlags usage) {
    const VkImageCreateInfo info{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                 .imageType = VK_IMAGE_TYPE_2D,
                                 .format = VK_FORMAT_R8G8B8A8_UNORM,
                                 .extent = {256, 256, 1},
                                 .mipLevels = 1,
                                 .arrayLayers = 1,
                                 .samples = VK_SAMPLE_COUNT_1_BIT,
                                 .tiling = VK_IMAGE_TILING_OPTIMAL,
                                 .usage = usage};
    VkImage image = VK_NULL_HANDLE;
    if (create_image(device, &info, nullptr, &image) != VK_SUCCESS) return std::nullopt;
    VkMemoryRequirements requirements{};
    get_requirements(device, image, &requirements);
    destroy_image(device, image, nullptr);
    return requirements.memoryTypeBits;
}

}  // namespace ashlar::tools
