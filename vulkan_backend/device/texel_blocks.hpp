#pragma once

#include <ashlar/result.hpp>

#include <vulkan/vulkan_core.h>

#include <cstdint>

namespace ashlar::detail {

/// The unit in which an image is copied to or from a buffer.
struct TexelBlock {
    std::uint32_t bytes = 0;
    std::uint32_t width = 1;
    std::uint32_t height = 1;
};

/// `aspect` is one that the format has. Y'CbCr and vendors' formats are `unsupported_format`.
Result<TexelBlock> get_texel_block(VkFormat format, VkImageAspectFlags aspect);

}  // namespace ashlar::detail
