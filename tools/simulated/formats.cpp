#include "simulated/formats.hpp"

#include <vulkan/vulkan_format_traits.hpp>

namespace ashlar::tools::simulated {
namespace {

std::vector<Plane> get_ycbcr_planes(vk::Format format) {
    std::vector<Plane> planes;
    planes.reserve(vk::planeCount(format));
    for (std::uint8_t index = 0; index < vk::planeCount(format); ++index) {
        planes.push_back({.aspect = VkImageAspectFlags{VK_IMAGE_ASPECT_PLANE_0_BIT} << index,
                          .block_bytes = vk::blockSize(vk::planeCompatibleFormat(format, index)),
                          .subsampling = vk::planeWidthDivisor(format, index)});
    }
    return planes;
}

}  // namespace

std::vector<Plane> get_format_planes(VkFormat format) {
    // The format traits lack the sizes of depth and stencil aspects in a buffer copy.
    constexpr Plane depth16{VK_IMAGE_ASPECT_DEPTH_BIT, 2};
    constexpr Plane depth32{VK_IMAGE_ASPECT_DEPTH_BIT, 4};
    constexpr Plane stencil{VK_IMAGE_ASPECT_STENCIL_BIT, 1};
    switch (format) {
        case VK_FORMAT_UNDEFINED:
            return {};
        case VK_FORMAT_D16_UNORM:
            return {depth16};
        case VK_FORMAT_X8_D24_UNORM_PACK32:
        case VK_FORMAT_D32_SFLOAT:
            return {depth32};
        case VK_FORMAT_S8_UINT:
            return {stencil};
        case VK_FORMAT_D16_UNORM_S8_UINT:
            return {depth16, stencil};
        case VK_FORMAT_D24_UNORM_S8_UINT:
        case VK_FORMAT_D32_SFLOAT_S8_UINT:
            return {depth32, stencil};
        case VK_FORMAT_G8_B8R8_2PLANE_420_UNORM:
        case VK_FORMAT_G8_B8_R8_3PLANE_420_UNORM:
        case VK_FORMAT_G8_B8_R8_3PLANE_444_UNORM:
        case VK_FORMAT_G10X6_B10X6R10X6_2PLANE_420_UNORM_3PACK16:
        case VK_FORMAT_G16_B16R16_2PLANE_420_UNORM:
            return get_ycbcr_planes(vk::Format(format));
        default:
            if (format > VK_FORMAT_ASTC_4x4_SRGB_BLOCK) return {};
            return {{VK_IMAGE_ASPECT_COLOR_BIT, vk::blockSize(vk::Format(format)),
                     vk::blockExtent(vk::Format(format))[0]}};
    }
}

}  // namespace ashlar::tools::simulated
