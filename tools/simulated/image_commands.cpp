#include "simulated/entry_points.hpp"
#include "simulated/image_regions.hpp"

#include <cmath>

namespace ashlar::tools::simulated {
namespace {

/// The VUIDs that apply to a command's source or destination image.
struct ImageAccessRules {
    bool written;
    const char* usage_rule;
    const char* allowed_layout_rule;
    const char* current_layout_rule;
    const char* bounds_rule;
};

Image* use_transfer_image(Driver& driver, VkImage handle, VkImageLayout layout,
                          const ImageAccessRules& access, VkImageAspectFlags aspects) {
    const VkImageLayout optimal_layout =
        access.written ? VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL : VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
    driver.check(layout == optimal_layout || layout == VK_IMAGE_LAYOUT_GENERAL, access.allowed_layout_rule,
                 "layout {} is not valid for this transfer", static_cast<int>(layout));
    return use_image(driver, handle, aspects,
                     access.written ? VK_IMAGE_USAGE_TRANSFER_DST_BIT : VK_IMAGE_USAGE_TRANSFER_SRC_BIT,
                     access.usage_rule);
}

bool is_for_transfer_queue(CommandBuffer& commands) {
    const CommandPool* pool = find_record(commands.driver.command_pools, commands.pool);
    return pool && pool->queue_family == 1 && commands.driver.options.transfer_queue_granularity;
}

void copy_image(CommandBuffer& commands, VkImage from, VkImageLayout from_layout, VkImage to,
                VkImageLayout to_layout, std::uint32_t count, const VkImageCopy* regions) {
    static constexpr ImageAccessRules source_rules{
        false, "vkCmdCopyImage-aspect-06662", "vkCmdCopyImage-srcImageLayout-01917",
        "vkCmdCopyImage-srcImageLayout-00128", "vkCmdCopyImage-srcOffset-00144"};
    static constexpr ImageAccessRules destination_rules{
        true, "vkCmdCopyImage-aspect-06663", "vkCmdCopyImage-dstImageLayout-01395",
        "vkCmdCopyImage-dstImageLayout-00133", "vkCmdCopyImage-dstOffset-00150"};
    Driver& driver = commands.driver;
    VkImageAspectFlags source_aspects = 0;
    VkImageAspectFlags target_aspects = 0;
    for (const VkImageCopy& region : std::span(regions, count)) {
        source_aspects |= region.srcSubresource.aspectMask;
        target_aspects |= region.dstSubresource.aspectMask;
    }
    Image* source = use_transfer_image(driver, from, from_layout, source_rules, source_aspects);
    Image* target = use_transfer_image(driver, to, to_layout, destination_rules, target_aspects);
    if (!source || !target || !driver.check(count != 0, "empty-array", "regionCount is 0") ||
        !driver.check(source->info.samples == target->info.samples, "vkCmdCopyImage-srcImage-00136",
                      "the sample counts differ")) {
        return;
    }
    driver.check(source->info.samples == 1 || source_aspects == VK_IMAGE_ASPECT_COLOR_BIT ||
                     !is_for_transfer_queue(commands),
                 "vkCmdCopyImage-commandBuffer-12449",
                 "multisampled aspects {:#x} are copied on a queue without graphics", source_aspects);
    std::vector<std::pair<ImageBox, ImageBox>> boxes;
    const auto add = [&](const VkImageCopy& region, VkImageAspectFlags from_aspect,
                         VkImageAspectFlags to_aspect) {
        const auto read = make_image_box(driver, *source, from_aspect, region.srcSubresource,
                                         region.srcOffset, region.extent, source_rules.bounds_rule);
        const auto written = make_image_box(driver, *target, to_aspect, region.dstSubresource,
                                            region.dstOffset, region.extent, destination_rules.bounds_rule);
        if (read && written &&
            driver.check(read->get_row_bytes() == written->get_row_bytes() &&
                             read->blocks.height == written->blocks.height,
                         "vkCmdCopyImage-srcImage-01548", "the formats' texel blocks differ") &&
            driver.check(read->layer_count == written->layer_count, "vkCmdCopyImage-srcImage-08793",
                         "the layer counts differ")) {
            boxes.emplace_back(*read, *written);
        }
    };
    for (const VkImageCopy& region : std::span(regions, count)) {
        const VkImageAspectFlags aspects = region.srcSubresource.aspectMask;
        if (aspects == (VK_IMAGE_ASPECT_DEPTH_BIT | VK_IMAGE_ASPECT_STENCIL_BIT) &&
            aspects == region.dstSubresource.aspectMask) {
            add(region, VK_IMAGE_ASPECT_DEPTH_BIT, VK_IMAGE_ASPECT_DEPTH_BIT);
            add(region, VK_IMAGE_ASPECT_STENCIL_BIT, VK_IMAGE_ASPECT_STENCIL_BIT);
        } else {
            add(region, aspects, region.dstSubresource.aspectMask);
        }
    }
    record_command(commands, {to_id(from), to_id(to)}, [=](Execution& execution) {
        MemoryRangeList read;
        MemoryRangeList written;
        for (const auto& [read_box, written_box] : boxes) {
            read_box.append_ranges(read, execution.driver, from_layout, source_rules.current_layout_rule);
            written_box.append_ranges(written, execution.driver, to_layout,
                                      destination_rules.current_layout_rule);
        }
        execution.copy(read, written, "vkCmdCopyImage-pRegions-00124");
    });
}

/// The rules of a copy between a buffer and an image, in one direction.
struct BufferImageCopyRules {
    ImageAccessRules image;
    const char* buffer_usage;
    const char* single_sample;
    const char* color_offset;
    const char* depth_offset;
    const char* buffer_bounds;
    const char* overlap;
    const char* queue_granularity;
    const char* graphics_queue;
};

constexpr BufferImageCopyRules upload_rules{
    {true, "vkCmdCopyBufferToImage-dstImage-00177", "vkCmdCopyBufferToImage-dstImageLayout-01396",
     "vkCmdCopyBufferToImage-dstImageLayout-00180", "vkCmdCopyBufferToImage-imageSubresource-07971"},
    "vkCmdCopyBufferToImage-srcBuffer-00174",
    "vkCmdCopyBufferToImage-dstImage-07973",
    "vkCmdCopyBufferToImage-dstImage-07975",
    "vkCmdCopyBufferToImage-dstImage-07978",
    "vkCmdCopyBufferToImage-pRegions-00171",
    "vkCmdCopyBufferToImage-pRegions-00173",
    "vkCmdCopyBufferToImage-imageOffset-07738",
    "vkCmdCopyBufferToImage-commandBuffer-07739"};
constexpr BufferImageCopyRules readback_rules{
    {false, "vkCmdCopyImageToBuffer-srcImage-00186", "vkCmdCopyImageToBuffer-srcImageLayout-01397",
     "vkCmdCopyImageToBuffer-srcImageLayout-00189", "vkCmdCopyImageToBuffer-imageSubresource-07971"},
    "vkCmdCopyImageToBuffer-dstBuffer-00191",
    "vkCmdCopyImageToBuffer-srcImage-07973",
    "vkCmdCopyImageToBuffer-srcImage-07975",
    "vkCmdCopyImageToBuffer-srcImage-07978",
    "vkCmdCopyImageToBuffer-pRegions-00183",
    "vkCmdCopyImageToBuffer-pRegions-00184",
    "vkCmdCopyImageToBuffer-imageOffset-07747",
    "vkCmdCopyImageToBuffer-commandBuffer-10216"};

/// An image box and the layout of its rows in a buffer.
struct BufferImageBox {
    ImageBox box;
    VkDeviceSize offset;
    VkDeviceSize row_pitch;
    VkDeviceSize slice_pitch;

    VkDeviceSize get_row_offset(std::uint64_t slice, std::uint32_t row) const {
        return slice * slice_pitch + row * row_pitch;
    }
};

std::optional<BufferImageBox> make_buffer_image_box(Driver& driver, const BufferImageCopyRules& rules,
                                                    const Buffer& buffer, Image& image,
                                                    const VkBufferImageCopy& region) {
    const auto box =
        make_image_box(driver, image, region.imageSubresource.aspectMask, region.imageSubresource,
                       region.imageOffset, region.imageExtent, rules.image.bounds_rule);
    if (!box) return std::nullopt;
    const Plane& plane = image.planes[box->plane];
    const std::uint32_t width = region.bufferRowLength ? region.bufferRowLength : region.imageExtent.width;
    const std::uint32_t height =
        region.bufferImageHeight ? region.bufferImageHeight : region.imageExtent.height;
    const VkDeviceSize row_pitch =
        VkDeviceSize{plane.block_bytes} * divide_round_up(width, plane.block_extent);
    const BufferImageBox region_box{*box, region.bufferOffset, row_pitch,
                                    row_pitch * divide_round_up(height, plane.block_extent)};
    const VkDeviceSize size =
        region_box.get_row_offset(box->get_slice_count() - 1, box->blocks.height - 1) + box->get_row_bytes();
    const bool depth = plane.aspect & (VK_IMAGE_ASPECT_DEPTH_BIT | VK_IMAGE_ASPECT_STENCIL_BIT);
    const VkDeviceSize unit = depth ? 4 : plane.block_bytes;
    driver.check(region_box.offset % unit == 0, depth ? rules.depth_offset : rules.color_offset,
                 "bufferOffset {} is not a multiple of {}", region_box.offset, unit);
    if (driver.check(width >= region.imageExtent.width, "VkBufferImageCopy-bufferRowLength-09101",
                     "bufferRowLength is less than imageExtent.width") &&
        driver.check(height >= region.imageExtent.height, "VkBufferImageCopy-bufferImageHeight-09102",
                     "bufferImageHeight is less than imageExtent.height") &&
        driver.check(range_fits(region_box.offset, size, buffer.size), rules.buffer_bounds,
                     "size {} at offset {} exceeds the buffer size {}", size, region_box.offset,
                     buffer.size)) {
        return region_box;
    }
    return std::nullopt;
}

void check_transfer_queue(CommandBuffer& commands, const BufferImageCopyRules& rules, const ImageBox& box) {
    Driver& driver = commands.driver;
    if (!is_for_transfer_queue(commands) || !driver.options.transfer_queue_granularity) return;
    const Plane& plane = box.image->planes[box.plane];
    driver.check(!(plane.aspect & (VK_IMAGE_ASPECT_DEPTH_BIT | VK_IMAGE_ASPECT_STENCIL_BIT)),
                 rules.graphics_queue, "aspect {:#x} is copied on a queue without graphics", plane.aspect);
    const auto is_aligned = [](std::uint32_t first, std::uint32_t count, std::uint32_t total,
                               std::uint32_t granularity) {
        if (granularity == 0) return count == total;
        return first % granularity == 0 && (count % granularity == 0 || first + count == total);
    };
    const VkExtent3D granularity = *driver.options.transfer_queue_granularity;
    const VkExtent3D level = box.image->get_extent(box.plane, box.level);
    driver.check(is_aligned(box.origin.width, box.blocks.width,
                            divide_round_up(level.width, plane.block_extent), granularity.width) &&
                     is_aligned(box.origin.height, box.blocks.height,
                                divide_round_up(level.height, plane.block_extent), granularity.height) &&
                     is_aligned(box.origin.depth, box.blocks.depth, level.depth, granularity.depth),
                 rules.queue_granularity, "the region is not aligned to {}x{}x{} texel blocks",
                 granularity.width, granularity.height, granularity.depth);
}

void record_buffer_image_copy(CommandBuffer& commands, const BufferImageCopyRules& rules,
                              VkBuffer buffer_handle, VkImage image_handle, VkImageLayout layout,
                              std::span<const VkBufferImageCopy> regions) {
    Driver& driver = commands.driver;
    const bool upload = rules.image.written;
    const Buffer* buffer = use_buffer(
        driver, buffer_handle, upload ? VK_BUFFER_USAGE_TRANSFER_SRC_BIT : VK_BUFFER_USAGE_TRANSFER_DST_BIT,
        rules.buffer_usage);
    VkImageAspectFlags aspects = 0;
    for (const VkBufferImageCopy& region : regions) aspects |= region.imageSubresource.aspectMask;
    Image* image = use_transfer_image(driver, image_handle, layout, rules.image, aspects);
    if (!buffer || !image || !driver.check(!regions.empty(), "empty-array", "regionCount is 0") ||
        !driver.check(image->info.samples == 1, rules.single_sample, "the image is multisampled")) {
        return;
    }
    std::vector<BufferImageBox> boxes;
    for (const VkBufferImageCopy& region : regions) {
        if (const auto region_box = make_buffer_image_box(driver, rules, *buffer, *image, region))
            boxes.push_back(*region_box);
    }
    for (const BufferImageBox& region_box : boxes) check_transfer_queue(commands, rules, region_box.box);
    record_command(commands, {to_id(buffer_handle), to_id(image_handle)}, [=, &rules](Execution& execution) {
        MemoryRangeList in_buffer;
        MemoryRangeList in_image;
        for (const BufferImageBox& region_box : boxes) {
            region_box.box.append_ranges(in_image, execution.driver, layout, rules.image.current_layout_rule);
            for (std::uint64_t slice = 0; slice < region_box.box.get_slice_count(); ++slice) {
                for (std::uint32_t row = 0; row < region_box.box.blocks.height; ++row) {
                    in_buffer.add(*buffer, region_box.offset + region_box.get_row_offset(slice, row),
                                  region_box.box.get_row_bytes());
                }
            }
        }
        execution.copy(upload ? in_buffer : in_image, upload ? in_image : in_buffer, rules.overlap);
    });
}

void copy_buffer_to_image(CommandBuffer& commands, VkBuffer buffer, VkImage image, VkImageLayout layout,
                          std::uint32_t count, const VkBufferImageCopy* regions) {
    record_buffer_image_copy(commands, upload_rules, buffer, image, layout, {regions, count});
}

void copy_image_to_buffer(CommandBuffer& commands, VkImage image, VkImageLayout layout, VkBuffer buffer,
                          std::uint32_t count, const VkBufferImageCopy* regions) {
    record_buffer_image_copy(commands, readback_rules, buffer, image, layout, {regions, count});
}

void clear_color_image(CommandBuffer& commands, VkImage handle, VkImageLayout layout,
                       const VkClearColorValue* color, std::uint32_t count,
                       const VkImageSubresourceRange* ranges) {
    static constexpr ImageAccessRules access{true, "vkCmdClearColorImage-image-00002",
                                             "vkCmdClearColorImage-imageLayout-01394",
                                             "vkCmdClearColorImage-imageLayout-00004"};
    Driver& driver = commands.driver;
    Image* image = use_transfer_image(driver, handle, layout, access, VK_IMAGE_ASPECT_COLOR_BIT);
    if (!image) return;
    const bool normalized = image->info.format == VK_FORMAT_R8G8B8A8_UNORM;
    if (!driver.check(normalized || image->info.format == VK_FORMAT_R8G8B8A8_UINT, "not-simulated",
                      "only R8G8B8A8_UNORM and R8G8B8A8_UINT images can be cleared")) {
        return;
    }
    std::array<std::byte, 4> texel{};
    for (std::size_t i = 0; i < texel.size(); ++i) {
        texel[i] = normalized
                       ? static_cast<std::byte>(std::lround(std::clamp(color->float32[i], 0.F, 1.F) * 255))
                       : static_cast<std::byte>(color->uint32[i]);
    }
    for (const VkImageSubresourceRange& range : std::span(ranges, count)) {
        record_command(commands, {to_id(handle)},
                       [=, all = get_subresources(driver, *image, range)](Execution& execution) {
                           MemoryRangeList written;
                           for (const auto& [plane, subresource] : all) {
                               check_layout(execution.driver, *image, *subresource, layout,
                                            access.current_layout_rule);
                               written.add(*image, plane, *subresource, 0, subresource->size);
                           }
                           execution.fill(written, texel);
                       });
    }
}

}  // namespace

void register_image_commands(Driver& driver) {
    ASHLAR_REGISTER(vkCmdCopyImage, copy_image);
    ASHLAR_REGISTER(vkCmdCopyBufferToImage, copy_buffer_to_image);
    ASHLAR_REGISTER(vkCmdCopyImageToBuffer, copy_image_to_buffer);
    ASHLAR_REGISTER(vkCmdClearColorImage, clear_color_image);
}

}  // namespace ashlar::tools::simulated
