#pragma once

#include <volk.h>

#include <cstdint>
#include <vector>

namespace ashlar::tools::simulated {

/// One aspect of a format, which is stored separately.
struct Plane {
    VkImageAspectFlags aspect = VK_IMAGE_ASPECT_COLOR_BIT;
    std::uint32_t block_bytes = 0;
    std::uint32_t block_extent = 1;  ///< In texels.
    std::uint32_t subsampling = 1;   ///< Divides the image's width and height.
};

/// Empty if the format is not supported.
std::vector<Plane> get_format_planes(VkFormat format);

}  // namespace ashlar::tools::simulated
