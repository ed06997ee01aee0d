// Queries on buffer and image create infos.
#pragma once

#include "vulkan_backend/device/driver.hpp"

#include <algorithm>
#include <initializer_list>

namespace ashlar::detail {

/// The mask of the `ExtendedFlags` structure in `chain`, or `base_flags` if there is none.
template <class Extended>
std::uint64_t get_effective_flags(const void* chain, VkFlags base_flags) {
    const auto* extended = find_in_chain<Extended>(chain, Extended::type);
    return extended ? extended->flags : base_flags;
}

inline std::uint64_t get_usage(const VkBufferCreateInfo& info) {
    return get_effective_flags<BufferUsage2>(info.pNext, info.usage);
}

inline std::uint64_t get_usage(const VkImageCreateInfo& info) {
    return get_effective_flags<ImageUsage2>(info.pNext, info.usage);
}

inline std::uint64_t get_create_flags(const VkBufferCreateInfo& info) { return info.flags; }

inline std::uint64_t get_create_flags(const VkImageCreateInfo& info) {
    return get_effective_flags<ImageCreateFlags2>(info.pNext, info.flags);
}

inline std::uint64_t get_stencil_usage(const VkImageCreateInfo& info) {
    if (const auto* extended = find_in_chain<ImageStencilUsage2>(info.pNext, ImageStencilUsage2::type))
        return extended->flags;
    const auto* stencil = find_in_chain<VkImageStencilUsageCreateInfo>(
        info.pNext, VK_STRUCTURE_TYPE_IMAGE_STENCIL_USAGE_CREATE_INFO);
    return stencil ? stencil->stencilUsage : get_usage(info);
}

inline bool chain_has_only(const void* chain, std::initializer_list<VkStructureType> known_types) {
    for (const auto* link = static_cast<const VkBaseInStructure*>(chain); link; link = link->pNext) {
        if (std::find(known_types.begin(), known_types.end(), link->sType) == known_types.end()) return false;
    }
    return true;
}

/// Whether vkGetDeviceImageMemoryRequirements is known to accept `info`. It rejects swapchains, external
/// formats and DRM modifiers, and returns one plane of a disjoint image at a time.
inline bool allows_object_free_query(const VkImageCreateInfo& info) {
    return (info.tiling == VK_IMAGE_TILING_OPTIMAL || info.tiling == VK_IMAGE_TILING_LINEAR) &&
           (get_create_flags(info) & VK_IMAGE_CREATE_DISJOINT_BIT) == 0 &&
           chain_has_only(info.pNext, {VK_STRUCTURE_TYPE_IMAGE_FORMAT_LIST_CREATE_INFO,
                                       VK_STRUCTURE_TYPE_IMAGE_STENCIL_USAGE_CREATE_INFO,
                                       VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMAGE_CREATE_INFO,
                                       ImageCreateFlags2::type, ImageUsage2::type, ImageStencilUsage2::type});
}

/// Rejects an image whose memory requirements may not be queried before it is bound:
/// VkImageMemoryRequirementsInfo2-image-01897 and -08961.
inline Status check_external_handle_types(const VkImageCreateInfo& info) {
    const auto* external = find_in_chain<VkExternalMemoryImageCreateInfo>(
        info.pNext, VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMAGE_CREATE_INFO);
    constexpr VkExternalMemoryHandleTypeFlags platform_buffers =
        VK_EXTERNAL_MEMORY_HANDLE_TYPE_ANDROID_HARDWARE_BUFFER_BIT_ANDROID | handle_type_screen_buffer_qnx;
    if (external && (external->handleTypes & platform_buffers) != 0)
        return make_failure(Error::requirements_unavailable,
                            "VkExternalMemoryImageCreateInfo::handleTypes is {}", external->handleTypes);
    return {};
}

/// The `layerCount` of a barrier on `layer_count` layers. With maintenance9 the layers of a 3D image may be
/// its depth slices, and a barrier must cover them all (VkImageMemoryBarrier-maintenance9-10799).
constexpr std::uint32_t get_barrier_layer_count(const VkImageCreateInfo& info, std::uint32_t layer_count) {
    return info.imageType == VK_IMAGE_TYPE_3D ? VK_REMAINING_ARRAY_LAYERS : layer_count;
}

inline ResourceKind get_resource_kind(const VkImageCreateInfo& info) {
    if (info.tiling == VK_IMAGE_TILING_LINEAR) return ResourceKind::linear_image;
    if (info.tiling != VK_IMAGE_TILING_OPTIMAL) return ResourceKind::other_image;
    const bool is_transient = (get_usage(info) & VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT) != 0;
    return is_transient ? ResourceKind::transient_image : ResourceKind::optimal_image;
}

constexpr bool is_between(VkFormat format, VkFormat first, VkFormat last) {
    return format >= first && format <= last;
}

constexpr std::uint32_t get_plane_count(VkFormat format) {
    // clang-format off
    switch (format) {
        case VK_FORMAT_G8_B8_R8_3PLANE_420_UNORM: case VK_FORMAT_G8_B8_R8_3PLANE_422_UNORM:
        case VK_FORMAT_G8_B8_R8_3PLANE_444_UNORM:
        case VK_FORMAT_G10X6_B10X6_R10X6_3PLANE_420_UNORM_3PACK16: case VK_FORMAT_G10X6_B10X6_R10X6_3PLANE_422_UNORM_3PACK16:
        case VK_FORMAT_G10X6_B10X6_R10X6_3PLANE_444_UNORM_3PACK16:
        case VK_FORMAT_G12X4_B12X4_R12X4_3PLANE_420_UNORM_3PACK16: case VK_FORMAT_G12X4_B12X4_R12X4_3PLANE_422_UNORM_3PACK16:
        case VK_FORMAT_G12X4_B12X4_R12X4_3PLANE_444_UNORM_3PACK16:
        case VK_FORMAT_G16_B16_R16_3PLANE_420_UNORM: case VK_FORMAT_G16_B16_R16_3PLANE_422_UNORM:
        case VK_FORMAT_G16_B16_R16_3PLANE_444_UNORM:
            return 3;
        case VK_FORMAT_G8_B8R8_2PLANE_420_UNORM: case VK_FORMAT_G8_B8R8_2PLANE_422_UNORM:
        case VK_FORMAT_G8_B8R8_2PLANE_444_UNORM:
        case VK_FORMAT_G10X6_B10X6R10X6_2PLANE_420_UNORM_3PACK16: case VK_FORMAT_G10X6_B10X6R10X6_2PLANE_422_UNORM_3PACK16:
        case VK_FORMAT_G10X6_B10X6R10X6_2PLANE_444_UNORM_3PACK16:
        case VK_FORMAT_G12X4_B12X4R12X4_2PLANE_420_UNORM_3PACK16: case VK_FORMAT_G12X4_B12X4R12X4_2PLANE_422_UNORM_3PACK16:
        case VK_FORMAT_G12X4_B12X4R12X4_2PLANE_444_UNORM_3PACK16:
        case VK_FORMAT_G16_B16R16_2PLANE_420_UNORM: case VK_FORMAT_G16_B16R16_2PLANE_422_UNORM:
        case VK_FORMAT_G16_B16R16_2PLANE_444_UNORM:
            return 2;
        default:
            return 1;
    }
    // clang-format on
}

/// `format` must have one plane.
constexpr VkImageAspectFlags get_aspects(VkFormat format) {
    if (is_between(format, VK_FORMAT_D16_UNORM, VK_FORMAT_D32_SFLOAT)) return VK_IMAGE_ASPECT_DEPTH_BIT;
    if (format == VK_FORMAT_S8_UINT) return VK_IMAGE_ASPECT_STENCIL_BIT;
    if (is_between(format, VK_FORMAT_D16_UNORM_S8_UINT, VK_FORMAT_D32_SFLOAT_S8_UINT))
        return VK_IMAGE_ASPECT_DEPTH_BIT | VK_IMAGE_ASPECT_STENCIL_BIT;
    return VK_IMAGE_ASPECT_COLOR_BIT;
}

/// False for a layout of only depth, or only stencil, which leaves the layout of the other aspect unknown.
constexpr bool can_all_aspects_have_layout(const VkImageCreateInfo& info, VkImageLayout layout) {
    return (get_aspects(info.format) & ~get_layout_aspects(layout)) == 0;
}

}  // namespace ashlar::detail
