// vkCmdPipelineBarrier: hazard tracking and image layout transitions.
#include "simulated/entry_points.hpp"
#include "simulated/image_regions.hpp"
#include "simulated/resources.hpp"

namespace ashlar::tools::simulated {
namespace {

void record_buffer_barrier(CommandBuffer& commands, const VkBufferMemoryBarrier& barrier,
                           bool finishes_writes) {
    Driver& driver = commands.driver;
    const Buffer* buffer = use_buffer(driver, barrier.buffer, 0, "");
    if (!buffer) return;
    const VkDeviceSize offset = barrier.offset;
    const VkDeviceSize size = barrier.size == VK_WHOLE_SIZE ? buffer->size - offset : barrier.size;
    if (!driver.check(size != 0 && range_fits(offset, size, buffer->size), "VkBufferMemoryBarrier-size-01189",
                      "size {} at offset {} is zero or exceeds the buffer size {}", size, offset,
                      buffer->size)) {
        return;
    }
    record_command(commands, {to_id(barrier.buffer)}, [=](Execution& execution) {
        MemoryRangeList covered;
        covered.add(*buffer, offset, size);
        if (finishes_writes) execution.finish_writes(covered);
    });
}

void check_image_barrier(Driver& driver, const Image& image, const VkImageMemoryBarrier& barrier) {
    const VkImageAspectFlags aspects = barrier.subresourceRange.aspectMask;
    const auto check_layout_usage = [&](VkImageLayout layout, VkImageUsageFlags usage, const char* rule) {
        driver.check(
            (barrier.oldLayout != layout && barrier.newLayout != layout) || image.has_usage(aspects, usage),
            rule, "layout {} needs usage {:#x}", static_cast<int>(layout), usage);
    };
    check_layout_usage(VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, VK_IMAGE_USAGE_TRANSFER_SRC_BIT,
                       "VkImageMemoryBarrier-oldLayout-01212");
    check_layout_usage(VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, VK_IMAGE_USAGE_TRANSFER_DST_BIT,
                       "VkImageMemoryBarrier-oldLayout-01213");
    driver.check(barrier.newLayout != VK_IMAGE_LAYOUT_UNDEFINED &&
                     barrier.newLayout != VK_IMAGE_LAYOUT_PREINITIALIZED &&
                     barrier.newLayout != zero_initialized_layout,
                 "VkImageMemoryBarrier-newLayout-01198",
                 "newLayout is UNDEFINED, PREINITIALIZED or ZERO_INITIALIZED");
    const auto check_forbidden_layouts = [&](VkImageAspectFlags aspect,
                                             std::initializer_list<VkImageLayout> layouts, const char* rule) {
        for (const VkImageLayout layout : layouts) {
            driver.check(!(aspects & aspect) || (barrier.oldLayout != layout && barrier.newLayout != layout),
                         rule, "aspect {:#x} can't be in layout {}", aspect, static_cast<int>(layout));
        }
    };
    check_forbidden_layouts(
        VK_IMAGE_ASPECT_DEPTH_BIT,
        {VK_IMAGE_LAYOUT_STENCIL_ATTACHMENT_OPTIMAL, VK_IMAGE_LAYOUT_STENCIL_READ_ONLY_OPTIMAL},
        "VkImageMemoryBarrier-aspectMask-08702");
    check_forbidden_layouts(
        VK_IMAGE_ASPECT_STENCIL_BIT,
        {VK_IMAGE_LAYOUT_DEPTH_ATTACHMENT_OPTIMAL, VK_IMAGE_LAYOUT_DEPTH_READ_ONLY_OPTIMAL},
        "VkImageMemoryBarrier-aspectMask-08703");
    if (driver.options.maintenance9 && image.info.imageType == VK_IMAGE_TYPE_3D &&
        (image.info.flags & VK_IMAGE_CREATE_2D_ARRAY_COMPATIBLE_BIT)) {
        // Valid for one level, but it leaves the other depth slices in their old layout, which is not
        // modelled.
        driver.check(barrier.subresourceRange.layerCount == VK_REMAINING_ARRAY_LAYERS,
                     barrier.subresourceRange.levelCount == 1 ? "partial-volume-barrier"
                                                              : "VkImageMemoryBarrier-maintenance9-10799",
                     "layerCount {} selects depth slices", barrier.subresourceRange.layerCount);
    }
    if (image.planes.size() == 1 || image.disjoint) return;
    if (image.planes[0].aspect == VK_IMAGE_ASPECT_DEPTH_BIT) {
        driver.check(driver.options.separate_depth_stencil_layouts ||
                         aspects == (VK_IMAGE_ASPECT_DEPTH_BIT | VK_IMAGE_ASPECT_STENCIL_BIT),
                     "VkImageMemoryBarrier-image-03320", "depth and stencil must change layout together");
    } else {
        driver.check(aspects == VK_IMAGE_ASPECT_COLOR_BIT, "VkImageMemoryBarrier-image-09242",
                     "planes that are not disjoint take the COLOR aspect");
    }
}

void record_image_barrier(CommandBuffer& commands, const VkImageMemoryBarrier& barrier,
                          bool finishes_writes) {
    Driver& driver = commands.driver;
    Image* image = use_image(driver, barrier.image, 0, 0, "");
    if (!image) return;
    check_image_barrier(driver, *image, barrier);
    const std::vector<PlaneSubresource> subresources =
        get_subresources(driver, *image, barrier.subresourceRange);
    driver.check(
        barrier.oldLayout != zero_initialized_layout || subresources.size() == image->subresources.size(),
        "VkImageMemoryBarrier-oldLayout-10768", "the barrier covers {} of {} subresources",
        subresources.size(), image->subresources.size());
    record_command(commands, {to_id(barrier.image)}, [=](Execution& execution) {
        MemoryRangeList covered;
        for (const auto& [plane, subresource] : subresources) {
            if (barrier.oldLayout == VK_IMAGE_LAYOUT_UNDEFINED) {
                scramble_subresource(execution.driver, *image, *subresource);
            } else {
                check_layout(execution.driver, *image, *subresource, barrier.oldLayout,
                             "VkImageMemoryBarrier-oldLayout-01197");
            }
            subresource->layout = barrier.newLayout;
            covered.add(*image, plane, *subresource, 0, subresource->size);
        }
        if (finishes_writes) execution.finish_writes(covered);
    });
}

void pipeline_barrier(CommandBuffer& commands, VkPipelineStageFlags source_stages, VkPipelineStageFlags,
                      VkDependencyFlags, std::uint32_t memory_count, const VkMemoryBarrier* memory_barriers,
                      std::uint32_t buffer_count, const VkBufferMemoryBarrier* buffer_barriers,
                      std::uint32_t image_count, const VkImageMemoryBarrier* image_barriers) {
    // Only the source scope is checked: a later barrier in the chain may supply the destination scope.
    const bool has_transfers =
        source_stages & (VK_PIPELINE_STAGE_TRANSFER_BIT | VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
    const auto finishes_writes = [&](const auto& barrier) {
        return has_transfers &&
               (barrier.srcAccessMask & (VK_ACCESS_TRANSFER_WRITE_BIT | VK_ACCESS_MEMORY_WRITE_BIT));
    };
    const bool reads = has_transfers || (source_stages & VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT);
    const bool writes = std::ranges::any_of(std::span(memory_barriers, memory_count), finishes_writes);
    record_command(commands, {}, [=](Execution& execution) {
        if (reads) execution.finish_reads();
        if (writes) execution.finish_writes();
    });
    for (const VkBufferMemoryBarrier& barrier : std::span(buffer_barriers, buffer_count)) {
        record_buffer_barrier(commands, barrier, finishes_writes(barrier));
    }
    for (const VkImageMemoryBarrier& barrier : std::span(image_barriers, image_count)) {
        record_image_barrier(commands, barrier, finishes_writes(barrier));
    }
}

}  // namespace

void register_barriers(Driver& driver) { ASHLAR_REGISTER(vkCmdPipelineBarrier, pipeline_barrier); }

}  // namespace ashlar::tools::simulated
