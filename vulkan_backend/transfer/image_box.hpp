#pragma once

#include <ashlar/image_region.hpp>

#include "vulkan_backend/device/texel_blocks.hpp"

namespace ashlar::detail {

/// A region that has been checked against its image. Its data is slices of rows of texel blocks, where a
/// slice is an array layer or a depth slice.
struct ImageBox {
    /// `granularity` is the queue's: in texel blocks, or 0 for whole levels.
    static Result<ImageBox> create(const VkImageCreateInfo& info, const ImageRegion& region,
                                   const VkExtent3D& granularity = {1, 1, 1});

    std::uint64_t get_row_bytes() const {
        return count_blocks(copy.imageExtent.width, block.width) * block.bytes;
    }
    std::uint64_t get_row_count() const { return count_blocks(copy.imageExtent.height, block.height); }
    std::uint64_t get_slice_bytes() const { return get_row_bytes() * get_row_count(); }
    std::uint64_t get_slice_count() const {
        return std::uint64_t{copy.imageExtent.depth} * copy.imageSubresource.layerCount;
    }
    std::uint64_t get_size() const { return get_slice_bytes() * get_slice_count(); }
    /// The buffer offset alignment for any queue: a multiple of 4 and of the texel block size.
    std::uint64_t get_alignment() const;

    /// The copy of `size` bytes of the data, from `start` on: rows of one slice, or whole slices.
    VkBufferImageCopy get_part(std::uint64_t start, std::uint64_t size, std::uint64_t buffer_offset) const;

    VkBufferImageCopy copy{};
    /// Its level and layers, with every aspect, since depth and stencil change layout together.
    VkImageSubresourceRange subresources{};
    TexelBlock block;

private:
    static std::uint64_t count_blocks(std::uint64_t texels, std::uint32_t side) {
        return (texels + side - 1) / side;
    }
};

}  // namespace ashlar::detail
