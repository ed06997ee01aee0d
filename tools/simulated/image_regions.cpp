#include "simulated/image_regions.hpp"

namespace ashlar::tools::simulated {
namespace {

/// Resolves VK_REMAINING_MIP_LEVELS and VK_REMAINING_ARRAY_LAYERS.
std::uint32_t resolve_count(std::uint32_t first, std::uint32_t count, std::uint32_t total) {
    return count == VK_REMAINING_ARRAY_LAYERS ? total - first : count;
}

bool is_valid_subrange(std::uint32_t first, std::uint32_t count, std::uint32_t total) {
    return count != 0 && range_fits(first, count, total);
}

}  // namespace

void check_layout(Driver& driver, const Image& image, const Subresource& subresource, VkImageLayout expected,
                  const char* rule) {
    driver.check(image.is_aliasable() || subresource.layout == expected, rule,
                 "the image \"{}\" is in layout {}, not {}", image.name, static_cast<int>(subresource.layout),
                 static_cast<int>(expected));
}

void ImageBox::append_ranges(MemoryRangeList& ranges, Driver& driver, VkImageLayout layout,
                             const char* rule) const {
    const VkDeviceSize row_pitch = image->get_row_pitch(plane, level);
    const VkDeviceSize depth_pitch = image->get_depth_pitch(plane, level);
    const VkDeviceSize corner = origin.width * image->get_block_bytes(plane) + origin.height * row_pitch;
    const VkDeviceSize row = get_row_bytes();
    for (std::uint32_t layer = first_layer; layer < first_layer + layer_count; ++layer) {
        const Subresource& subresource = image->get_subresource(plane, level, layer);
        check_layout(driver, *image, subresource, layout, rule);
        for (std::uint32_t z = origin.depth; z < origin.depth + blocks.depth; ++z) {
            for (std::uint32_t y = 0; y < blocks.height; ++y) {
                ranges.add(*image, plane, subresource, corner + z * depth_pitch + y * row_pitch, row);
            }
        }
    }
}

std::optional<ImageBox> make_image_box(Driver& driver, Image& image, VkImageAspectFlags aspect,
                                       const VkImageSubresourceLayers& layers, VkOffset3D offset,
                                       VkExtent3D extent, const char* bounds_rule) {
    ImageBox box{&image, image.find_plane(aspect), layers.mipLevel, layers.baseArrayLayer,
                 resolve_count(layers.baseArrayLayer, layers.layerCount, image.info.arrayLayers)};
    if (!driver.check(box.plane < image.planes.size() && box.level < image.info.mipLevels &&
                          is_valid_subrange(box.first_layer, box.layer_count, image.info.arrayLayers),
                      "invalid-subresource", "the image has no aspect {:#x}, level {}, or {} layers from {}",
                      aspect, box.level, box.layer_count, box.first_layer)) {
        return std::nullopt;
    }
    const VkExtent3D level_extent = image.get_extent(box.plane, box.level);
    const std::uint32_t block_extent = image.planes[box.plane].block_extent;
    const auto x = static_cast<std::uint32_t>(offset.x);
    const auto y = static_cast<std::uint32_t>(offset.y);
    const auto z = static_cast<std::uint32_t>(offset.z);
    const auto is_block_aligned = [&](std::uint32_t first, std::uint32_t count, std::uint32_t total) {
        return first % block_extent == 0 && (count % block_extent == 0 || first + count == total);
    };
    if (!driver.check(is_valid_subrange(x, extent.width, level_extent.width) &&
                          is_valid_subrange(y, extent.height, level_extent.height) &&
                          is_valid_subrange(z, extent.depth, level_extent.depth),
                      bounds_rule, "{}x{}x{} texels at ({}, {}, {}) are not part of a level of {}x{}x{}",
                      extent.width, extent.height, extent.depth, offset.x, offset.y, offset.z,
                      level_extent.width, level_extent.height, level_extent.depth) ||
        !driver.check(is_block_aligned(x, extent.width, level_extent.width) &&
                          is_block_aligned(y, extent.height, level_extent.height),
                      "partial-texel-block", "the region is not aligned to the format's texel blocks")) {
        return std::nullopt;
    }
    box.origin = {x / block_extent, y / block_extent, z};
    box.blocks = {divide_round_up(extent.width, block_extent), divide_round_up(extent.height, block_extent),
                  extent.depth};
    return box;
}

std::vector<PlaneSubresource> get_subresources(Driver& driver, Image& image,
                                               const VkImageSubresourceRange& range) {
    VkImageAspectFlags image_aspects = 0;
    for (const Plane& plane : image.planes) image_aspects |= plane.aspect;
    const bool planar = image_aspects & VK_IMAGE_ASPECT_PLANE_0_BIT;
    const VkImageAspectFlags aspects =
        planar && range.aspectMask == VK_IMAGE_ASPECT_COLOR_BIT ? image_aspects : range.aspectMask;
    const std::uint32_t levels = resolve_count(range.baseMipLevel, range.levelCount, image.info.mipLevels);
    const std::uint32_t layers =
        resolve_count(range.baseArrayLayer, range.layerCount, image.info.arrayLayers);
    if (!driver.check(aspects != 0 && !(aspects & ~image_aspects) &&
                          is_valid_subrange(range.baseMipLevel, levels, image.info.mipLevels) &&
                          is_valid_subrange(range.baseArrayLayer, layers, image.info.arrayLayers),
                      "invalid-subresource", "the image lacks aspects, levels or layers of the range")) {
        return {};
    }
    std::vector<PlaneSubresource> found;
    for (std::size_t plane = 0; plane < image.planes.size(); ++plane) {
        if (!(image.planes[plane].aspect & aspects)) continue;
        for (std::uint32_t level = 0; level < levels; ++level) {
            for (std::uint32_t layer = 0; layer < layers; ++layer) {
                found.push_back({plane, &image.get_subresource(plane, range.baseMipLevel + level,
                                                               range.baseArrayLayer + layer)});
            }
        }
    }
    return found;
}

}  // namespace ashlar::tools::simulated
