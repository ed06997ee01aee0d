// Values and structures that the oldest supported headers lack. They are declared independently of the
// library's, so that an error in the library's is detected.
#pragma once

#include <volk.h>

#include <cstdint>

namespace ashlar::tools::simulated {

/// The layout of VkBufferUsageFlags2CreateInfo, and of the image structures of VK_KHR_extended_flags.
struct ExtendedFlags {
    VkStructureType sType;
    const void* pNext;
    std::uint64_t flags;
};
inline constexpr auto buffer_usage2_type = static_cast<VkStructureType>(1000470006);
inline constexpr auto image_create_flags2_type = static_cast<VkStructureType>(1000668001);
inline constexpr auto image_usage2_type = static_cast<VkStructureType>(1000668002);
inline constexpr auto image_stencil_usage2_type = static_cast<VkStructureType>(1000668005);

/// VkExternalFormatANDROID
struct ExternalFormat {
    VkStructureType sType = VK_STRUCTURE_TYPE_EXTERNAL_FORMAT_ANDROID;
    const void* pNext = nullptr;
    std::uint64_t externalFormat = 0;  // NOLINT(readability-identifier-naming): Vulkan's name
};

/// The first members of VkPhysicalDeviceDescriptorHeapPropertiesEXT.
struct DescriptorHeapAlignments {
    VkStructureType sType;
    void* pNext;
    VkDeviceSize samplerHeapAlignment;
    VkDeviceSize resourceHeapAlignment;
};
inline constexpr auto descriptor_heap_properties_type = static_cast<VkStructureType>(1000135008);

inline constexpr VkFlags usage_tile_memory = 0x08000000;  ///< Of buffers and of images.
inline constexpr VkFlags usage_descriptor_heap = 0x10000000;
inline constexpr VkFlags allocate_zero_initialize = 0x8;
inline constexpr auto zero_initialized_layout = static_cast<VkImageLayout>(1000620000);

}  // namespace ashlar::tools::simulated
