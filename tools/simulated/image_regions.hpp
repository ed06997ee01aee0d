// Validated image regions and subresource ranges.
#pragma once

#include "simulated/execution.hpp"

namespace ashlar::tools::simulated {

/// A box of texel blocks in some layers of one plane and level.
struct ImageBox {
    Image* image = nullptr;
    std::size_t plane = 0;
    std::uint32_t level = 0;
    std::uint32_t first_layer = 0;
    std::uint32_t layer_count = 0;
    VkExtent3D origin{};
    VkExtent3D blocks{};

    VkDeviceSize get_row_bytes() const { return blocks.width * image->get_block_bytes(plane); }
    std::uint64_t get_slice_count() const { return std::uint64_t{layer_count} * blocks.depth; }
    /// Also checks that its subresources are in `layout`, and reports `rule` otherwise.
    void append_ranges(MemoryRangeList& ranges, Driver& driver, VkImageLayout layout, const char* rule) const;
};

/// The box of a copy's region in one `aspect`, or `std::nullopt` after a validation error. Reports
/// `bounds_rule` if the region exceeds the mip level.
std::optional<ImageBox> make_image_box(Driver& driver, Image& image, VkImageAspectFlags aspect,
                                       const VkImageSubresourceLayers& layers, VkOffset3D offset,
                                       VkExtent3D extent, const char* bounds_rule);

struct PlaneSubresource {
    std::size_t plane;
    Subresource* subresource;
};

/// The subresources in a range; empty after a validation error.
std::vector<PlaneSubresource> get_subresources(Driver& driver, Image& image,
                                               const VkImageSubresourceRange& range);

void check_layout(Driver& driver, const Image& image, const Subresource& subresource, VkImageLayout expected,
                  const char* rule);

}  // namespace ashlar::tools::simulated
