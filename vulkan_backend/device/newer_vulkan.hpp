// Values and structures that the oldest supported headers lack. The enumerations of those headers reach up to
// 0x7FFFFFFF, so they can hold these values.
#pragma once

#include <vulkan/vulkan_core.h>

#include <cstdint>

namespace ashlar::detail {

/// A structure whose only member is a 64-bit mask that replaces a 32-bit member of a create info.
template <std::int32_t structure_type>
struct ExtendedFlags {
    static constexpr auto type = static_cast<VkStructureType>(structure_type);

    VkStructureType sType = type;
    const void* pNext = nullptr;
    std::uint64_t flags = 0;
};

using BufferUsage2 = ExtendedFlags<1000470006>;        // VkBufferUsageFlags2CreateInfo
using ImageCreateFlags2 = ExtendedFlags<1000668001>;   // VkImageCreateFlags2CreateInfoKHR
using ImageUsage2 = ExtendedFlags<1000668002>;         // VkImageUsageFlags2CreateInfoKHR
using ImageStencilUsage2 = ExtendedFlags<1000668005>;  // VkImageStencilUsage2CreateInfoKHR

/// VkPhysicalDeviceDescriptorHeapPropertiesEXT
struct DescriptorHeapProperties {
    static constexpr auto type = static_cast<VkStructureType>(1000135008);

    VkStructureType sType;
    void* pNext;
    VkDeviceSize samplerHeapAlignment;
    VkDeviceSize resourceHeapAlignment;
    VkDeviceSize unused_members[16];  // at least as large as the rest of the structure
};

inline constexpr VkBufferUsageFlags buffer_usage_tile_memory = 1U << 27;
inline constexpr VkBufferUsageFlags buffer_usage_descriptor_heap = 1U << 28;
inline constexpr std::uint64_t buffer_usage_memory_decompression = std::uint64_t{1} << 32;
inline constexpr VkImageUsageFlags image_usage_host_transfer = 1U << 22;
inline constexpr VkMemoryAllocateFlags memory_allocate_zero_initialize = 1U << 3;
inline constexpr VkExternalMemoryHandleTypeFlags handle_type_screen_buffer_qnx = 1U << 14;
inline constexpr auto layout_rendering_local_read = static_cast<VkImageLayout>(1000232000);
inline constexpr auto layout_zero_initialized = static_cast<VkImageLayout>(1000620000);

}  // namespace ashlar::detail
