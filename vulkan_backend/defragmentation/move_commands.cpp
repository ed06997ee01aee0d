#include "vulkan_backend/defragmentation/move_commands.hpp"

#include "vulkan_backend/context/recreate_info.hpp"
#include "vulkan_backend/memory/block_buffer.hpp"

#include <algorithm>
#include <tuple>

namespace ashlar::detail {

MoveCommands::MoveCommands(Context& context)
    : context_(context),
      copies_(context.get_host()),
      regions_(context.get_host()),
      before_(context.driver, context.get_host()),
      after_(context.driver, context.get_host()) {}

Status MoveCommands::prepare(const HostArray<PlannedMove>& moves) {
    copies_.clear();
    before_.images.clear();
    after_.images.clear();
    for (const PlannedMove& move : moves)
        ASHLAR_TRY(move.source->kind == ResourceKind::buffer ? add_buffer_copy(move)
                                                             : add_image_barriers(move));
    return regions_.reserve(copies_.size());
}

Status MoveCommands::add_buffer_copy(const PlannedMove& move) {
    const AllocationRecord& from = *move.source;
    const AllocationRecord& to = *move.destination;
    const VkBufferCreateInfo& info = get_buffer_info(from);
    const Result<VkBuffer> source = get_block_buffer(context_.driver, context_.memory, *from.block);
    ASHLAR_TRY(source);
    const Result<VkBuffer> destination = get_block_buffer(context_.driver, context_.memory, *to.block);
    ASHLAR_TRY(destination);
    if (!*source || !*destination || info.sharingMode == VK_SHARING_MODE_CONCURRENT)
        return copies_.push_back({from.resource.buffer, to.resource.buffer, {0, 0, info.size}});

    // The gap between two adjacent destinations is the first one's padding, so a merged region may overwrite
    // it. Between arenas, the source's gap has another layout, and may lack the destination's canary.
    const bool follows_last = std::exchange(last_range_end_, to.offset + move.range_size) == to.offset;
    if (follows_last && from.block->arena == to.block->arena && !copies_.empty() &&
        copies_.back().source == *source && copies_.back().destination == *destination) {
        VkBufferCopy& last = copies_.back().region;
        if (from.offset - last.srcOffset == to.offset - last.dstOffset) {
            last.size = to.offset + info.size - last.dstOffset;
            return {};
        }
    }
    return copies_.push_back({*source, *destination, {from.offset, to.offset, info.size}});
}

Status MoveCommands::add_image_barriers(const PlannedMove& move) {
    const VkImageCreateInfo& info = get_image_info(*move.source);
    const VkImageLayout layout = move.source->recreate_info->layout;
    const VkImageSubresourceRange subresources{get_aspects(info.format), 0, info.mipLevels, 0,
                                               get_barrier_layer_count(info, info.arrayLayers)};
    VkImage source = move.source->resource.image;
    VkImage destination = move.destination->resource.image;
    ASHLAR_TRY(before_.images.push_back(
        make_layout_barrier(source, subresources, layout, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL)));
    ASHLAR_TRY(before_.images.push_back(make_layout_barrier(
        destination, subresources, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL)));
    return after_.images.push_back(
        make_layout_barrier(destination, subresources, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, layout));
}

void MoveCommands::record(VkCommandBuffer commands, const HostArray<PlannedMove>& moves) {
    before_.record_before_copies(commands);
    // No destination overlaps a source or another destination, so the copies need no barriers between them.
    copy_buffers(commands);
    for (const PlannedMove& move : moves) {
        if (move.source->kind != ResourceKind::buffer) copy_image(commands, move);
    }
    after_.record_after_copies(commands, false);
}

/// One command for each pair of buffers.
void MoveCommands::copy_buffers(VkCommandBuffer commands) {
    const auto key = [](const BufferCopy& copy) {
        return std::tuple(reinterpret_cast<std::uint64_t>(copy.source),
                          reinterpret_cast<std::uint64_t>(copy.destination), copy.region.srcOffset);
    };
    std::sort(copies_.begin(), copies_.end(),
              [&](const BufferCopy& lhs, const BufferCopy& rhs) { return key(lhs) < key(rhs); });
    for (const BufferCopy* copy = copies_.begin(); copy != copies_.end();) {
        const BufferCopy& first = *copy;
        regions_.clear();
        for (;
             copy != copies_.end() && copy->source == first.source && copy->destination == first.destination;
             ++copy)
            regions_.push_reserved(copy->region);
        context_.driver.vk.vkCmdCopyBuffer(commands, first.source, first.destination,
                                           static_cast<std::uint32_t>(regions_.size()), regions_.data());
    }
}

void MoveCommands::copy_image(VkCommandBuffer commands, const PlannedMove& move) const {
    const VkImageCreateInfo& info = get_image_info(*move.source);
    std::array<VkImageCopy, 32> regions;  // an extent has 32 bits, so no image has more levels
    for (std::uint32_t level = 0; level < info.mipLevels; ++level) {
        // Use the level's exact extent, even if it is not a multiple of the texel block
        // (vkCmdCopyImage-srcImage-01728).
        const auto get_level_size = [&](std::uint32_t size) { return (std::max)(size >> level, 1U); };
        const VkImageSubresourceLayers layers{get_aspects(info.format), level, 0, info.arrayLayers};
        regions[level] = {layers,
                          {},
                          layers,
                          {},
                          {get_level_size(info.extent.width), get_level_size(info.extent.height),
                           get_level_size(info.extent.depth)}};
    }
    context_.driver.vk.vkCmdCopyImage(commands, move.source->resource.image,
                                      VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, move.destination->resource.image,
                                      VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, info.mipLevels, regions.data());
}

}  // namespace ashlar::detail
