#include "vulkan_backend/transfer/image_box.hpp"

#include "vulkan_backend/device/create_infos.hpp"

#include <algorithm>
#include <numeric>

namespace ashlar::detail {
namespace {

/// Checks one axis against the level's size, and resolves an extent of 0. A `step` of 0 is the whole level.
Status fit_axis(std::int32_t offset, std::uint32_t& extent, std::uint32_t image_size, std::uint32_t level,
                std::uint32_t step) {
    const std::uint32_t size = (std::max)(image_size >> level, 1U);
    const auto first = static_cast<std::uint32_t>(offset);
    if (offset < 0 || first >= size || extent > size - first)
        return make_failure(Error::out_of_range,
                            "the region has offset {} and extent {} on an axis of {} texels", offset, extent,
                            size);
    if (extent == 0) extent = size - first;
    if (step == 0) step = size;
    const bool splits_texel_block = first % step != 0 || (extent % step != 0 && first + extent != size);
    if (!splits_texel_block) return {};
    return make_failure(Error::partial_block, "offset {} and extent {} must be multiples of {} texels", first,
                        extent, step);
}

}  // namespace

Result<ImageBox> ImageBox::create(const VkImageCreateInfo& info, const ImageRegion& region,
                                  const VkExtent3D& granularity) {
    // vkCmdCopyBufferToImage-dstImage-07973 and -07969
    if (info.samples != VK_SAMPLE_COUNT_1_BIT || (info.flags & VK_IMAGE_CREATE_SUBSAMPLED_BIT_EXT) != 0)
        return make_failure(Error::unsupported_format, "samples is {}, and flags is {}", info.samples,
                            info.flags);
    const VkImageAspectFlags aspects = get_aspects(info.format);
    const VkImageAspectFlags aspect = region.aspect != 0 ? region.aspect : aspects;
    if (!is_power_of_two(aspect) || (aspect & aspects) == 0)
        return make_failure(Error::bad_aspect, "aspect is {}, and the format has {}", aspect, aspects);
    const Result<TexelBlock> block = get_texel_block(info.format, aspect);
    ASHLAR_TRY(block);

    const std::uint32_t layers = region.layer_count == VK_REMAINING_ARRAY_LAYERS
                                     ? info.arrayLayers - region.first_layer
                                     : region.layer_count;
    if (region.level >= (std::min)(info.mipLevels, 32U) || region.first_layer >= info.arrayLayers ||
        !range_fits(region.first_layer, layers, info.arrayLayers))
        return make_failure(Error::out_of_range,
                            "level is {} of {}; first_layer is {} and layer_count {} of {}", region.level,
                            info.mipLevels, region.first_layer, layers, info.arrayLayers);
    if (layers == 0) return make_failure(Error::zero_size, "layer_count is 0");
    VkExtent3D extent = region.extent;
    ASHLAR_TRY(fit_axis(region.offset.x, extent.width, info.extent.width, region.level,
                        block->width * granularity.width));
    ASHLAR_TRY(fit_axis(region.offset.y, extent.height, info.extent.height, region.level,
                        block->height * granularity.height));
    ASHLAR_TRY(fit_axis(region.offset.z, extent.depth, info.extent.depth, region.level, granularity.depth));

    ImageBox box;
    box.copy = {0, 0, 0, {aspect, region.level, region.first_layer, layers}, region.offset, extent};
    box.subresources = {aspects, region.level, 1, region.first_layer, get_barrier_layer_count(info, layers)};
    box.block = *block;
    return box;
}

std::uint64_t ImageBox::get_alignment() const { return std::lcm(block.bytes, 4U); }

VkBufferImageCopy ImageBox::get_part(std::uint64_t start, std::uint64_t size,
                                     std::uint64_t buffer_offset) const {
    const auto first_slice = static_cast<std::uint32_t>(start / get_slice_bytes());
    const auto slice_count =
        static_cast<std::uint32_t>((std::max)(size / get_slice_bytes(), std::uint64_t{1}));
    const std::uint64_t top = start % get_slice_bytes() / get_row_bytes() * block.height;

    VkBufferImageCopy part = copy;
    part.bufferOffset = buffer_offset;
    part.imageOffset.y += static_cast<std::int32_t>(top);
    part.imageExtent.height = static_cast<std::uint32_t>(
        (std::min)(size / get_row_bytes() * block.height, copy.imageExtent.height - top));
    if (copy.imageExtent.depth > 1) {
        part.imageOffset.z += static_cast<std::int32_t>(first_slice);
        part.imageExtent.depth = slice_count;
    } else {
        part.imageSubresource.baseArrayLayer += first_slice;
        part.imageSubresource.layerCount = slice_count;
    }
    return part;
}

}  // namespace ashlar::detail
