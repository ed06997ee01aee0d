// Which image layouts a barrier may name.
#pragma once

#include "vulkan_backend/device/newer_vulkan.hpp"

namespace ashlar::detail {

/// Whether a barrier can transition an image to `layout`. False for the initial layouts
/// (VkImageMemoryBarrier-newLayout-01198), and for unknown ones, which may be initial layouts too.
constexpr bool can_be_restored(VkImageLayout layout) {
    constexpr std::int32_t known_layouts[] = {
        VK_IMAGE_LAYOUT_DEPTH_READ_ONLY_STENCIL_ATTACHMENT_OPTIMAL,
        VK_IMAGE_LAYOUT_DEPTH_ATTACHMENT_STENCIL_READ_ONLY_OPTIMAL,
        VK_IMAGE_LAYOUT_DEPTH_ATTACHMENT_OPTIMAL,
        VK_IMAGE_LAYOUT_DEPTH_READ_ONLY_OPTIMAL,
        VK_IMAGE_LAYOUT_STENCIL_ATTACHMENT_OPTIMAL,
        VK_IMAGE_LAYOUT_STENCIL_READ_ONLY_OPTIMAL,
        VK_IMAGE_LAYOUT_READ_ONLY_OPTIMAL,
        VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL,
        VK_IMAGE_LAYOUT_PRESENT_SRC_KHR,
        VK_IMAGE_LAYOUT_VIDEO_DECODE_DST_KHR,
        VK_IMAGE_LAYOUT_VIDEO_DECODE_SRC_KHR,
        VK_IMAGE_LAYOUT_VIDEO_DECODE_DPB_KHR,
        VK_IMAGE_LAYOUT_FRAGMENT_DENSITY_MAP_OPTIMAL_EXT,
        VK_IMAGE_LAYOUT_FRAGMENT_SHADING_RATE_ATTACHMENT_OPTIMAL_KHR,
        VK_IMAGE_LAYOUT_ATTACHMENT_FEEDBACK_LOOP_OPTIMAL_EXT,
        layout_rendering_local_read,
        1000299000,  // VIDEO_ENCODE_DST_KHR
        1000299001,  // VIDEO_ENCODE_SRC_KHR
        1000299002,  // VIDEO_ENCODE_DPB_KHR
        1000460000,  // TENSOR_ALIASING_ARM
        1000553000,  // VIDEO_ENCODE_QUANTIZATION_MAP_KHR
    };
    if (layout >= VK_IMAGE_LAYOUT_GENERAL && layout <= VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL) return true;
    for (const std::int32_t known_layout : known_layouts) {
        if (layout == known_layout) return true;
    }
    return false;
}

/// The aspects that can be in `layout`: VkImageMemoryBarrier-aspectMask-08702 and -08703.
constexpr VkImageAspectFlags get_layout_aspects(VkImageLayout layout) {
    if (layout == VK_IMAGE_LAYOUT_DEPTH_ATTACHMENT_OPTIMAL ||
        layout == VK_IMAGE_LAYOUT_DEPTH_READ_ONLY_OPTIMAL)
        return VK_IMAGE_ASPECT_DEPTH_BIT;
    if (layout == VK_IMAGE_LAYOUT_STENCIL_ATTACHMENT_OPTIMAL ||
        layout == VK_IMAGE_LAYOUT_STENCIL_READ_ONLY_OPTIMAL)
        return VK_IMAGE_ASPECT_STENCIL_BIT;
    return ~VkImageAspectFlags{0};
}

}  // namespace ashlar::detail
