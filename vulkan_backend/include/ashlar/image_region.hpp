#pragma once

#include <vulkan/vulkan_core.h>

#include <cstdint>

namespace ashlar {

/// A box of texels in one mip level. By default, all of level 0.
///
/// On the host its texel blocks are packed tightly: row by row, then by depth or layer. Depth and stencil are
/// separate, as in Vulkan's copies: 24-bit depth takes 4 bytes, and stencil 1.
struct ImageRegion {
    std::uint32_t level = 0;
    std::uint32_t first_layer = 0;
    std::uint32_t layer_count = VK_REMAINING_ARRAY_LAYERS;
    /// In texels. In a compressed image these must be whole blocks, except at the level's edge.
    VkOffset3D offset{};
    /// A 0 reaches to the level's edge.
    VkExtent3D extent{};
    /// Needed only to choose between depth and stencil.
    VkImageAspectFlags aspect = 0;
};

}  // namespace ashlar
