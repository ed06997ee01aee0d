#include "vulkan_backend/transfer/image_transfers.hpp"

#include "vulkan_backend/context/recreate_info.hpp"

#include <tuple>

namespace ashlar::detail {
namespace {

bool ranges_overlap(std::int64_t first, std::uint32_t count, std::int64_t other_first,
                    std::uint32_t other_count) {
    return first < other_first + other_count && other_first < first + count;
}

bool ranges_overlap(const VkImageSubresourceRange& lhs, const VkImageSubresourceRange& rhs) {
    return ranges_overlap(lhs.baseMipLevel, lhs.levelCount, rhs.baseMipLevel, rhs.levelCount) &&
           ranges_overlap(lhs.baseArrayLayer, lhs.layerCount, rhs.baseArrayLayer, rhs.layerCount);
}

/// Whether `later` can run between the barriers of `earlier`, as the tiles of an atlas can.
bool can_share_barriers(const ImageTransfer& earlier, const ImageTransfer& later) {
    const auto key = [](const VkImageSubresourceRange& range) {
        return std::tie(range.aspectMask, range.baseMipLevel, range.levelCount, range.baseArrayLayer,
                        range.layerCount);
    };
    const bool overlap =
        ranges_overlap(earlier.offset.x, earlier.extent.width, later.offset.x, later.extent.width) &&
        ranges_overlap(earlier.offset.y, earlier.extent.height, later.offset.y, later.extent.height) &&
        ranges_overlap(earlier.offset.z, earlier.extent.depth, later.offset.z, later.extent.depth);
    return !overlap && key(earlier.subresources) == key(later.subresources) &&
           !later.family_transfer.is_needed() && later.copy_layout == earlier.copy_layout &&
           later.old_layout == earlier.new_layout && later.new_layout == earlier.new_layout;
}

/// Gives access to the methods of `Image` without owning the record.
struct BorrowedImage : Image {
    explicit BorrowedImage(const AllocationView& view) { static_cast<AllocationView&>(*this) = view; }
    ~BorrowedImage() { record_ = nullptr; }
};

/// The usage bits that each of `aspects` has.
std::uint64_t get_common_usage(const AllocationRecord& image, const VkImageCreateInfo& info,
                               VkImageAspectFlags aspects) {
    if ((aspects & VK_IMAGE_ASPECT_STENCIL_BIT) == 0) return image.usage;
    // A movable image has transfer usage that the caller's `info` lacks.
    const std::uint64_t added_usage = image.usage & ~get_usage(info);
    const std::uint64_t stencil_usage =
        get_stencil_usage(image.recreate_info ? get_image_info(image) : info) | added_usage;
    return aspects == VK_IMAGE_ASPECT_STENCIL_BIT ? stencil_usage : stencil_usage & image.usage;
}

/// The only usage requirement that it checks is that of the default layout, SHADER_READ_ONLY_OPTIMAL.
Status check_layouts(const VkImageCreateInfo& info, std::uint64_t usage, const ImageTransfer& transfer) {
    if (!can_be_restored(transfer.new_layout))
        return make_failure(Error::bad_layout, "no barrier can transition to layout {}", transfer.new_layout);
    // VkImageMemoryBarrier-oldLayout-01211
    constexpr VkImageLayout sampled = VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;
    const bool can_be_sampled =
        (usage & (VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT)) != 0;
    if (!can_be_sampled && (transfer.old_layout == sampled || transfer.new_layout == sampled))
        return make_failure(
            Error::bad_layout,
            "SHADER_READ_ONLY_OPTIMAL needs SAMPLED or INPUT_ATTACHMENT usage, but the usage is {}", usage);
    // VkImageMemoryBarrier-oldLayout-10768
    const VkImageSubresourceRange& range = transfer.subresources;
    const bool is_whole_image = range.aspectMask == get_aspects(info.format) &&
                                range.levelCount == info.mipLevels && range.layerCount >= info.arrayLayers;
    if (transfer.old_layout == layout_zero_initialized && !is_whole_image)
        return make_failure(Error::bad_layout,
                            "old_layout ZERO_INITIALIZED needs a transfer of all {} levels and {} layers",
                            info.mipLevels, info.arrayLayers);
    return {};
}

}  // namespace

Status prepare_image_transfer(const Context& context, const QueueLimits& limits, Direction direction,
                              const VkImageCreateInfo& info, VkImageAspectFlags copied_aspects,
                              ImageTransfer& transfer) {
    if (!transfer.image) return Error::not_allocated;
    if (transfer.image.context() != &context) return Error::wrong_allocator;
    const AllocationRecord& image = *transfer.image.record();
    const bool is_upload = direction == Direction::to_device;
    const VkImageUsageFlags transfer_usage =
        is_upload ? VK_IMAGE_USAGE_TRANSFER_DST_BIT : VK_IMAGE_USAGE_TRANSFER_SRC_BIT;
    const std::uint64_t copied_usage = get_common_usage(image, info, copied_aspects);
    if ((copied_usage & transfer_usage) == 0)
        return make_failure(Error::missing_usage, "aspects {} of the image lack {} usage", copied_aspects,
                            is_upload ? "TRANSFER_DST" : "TRANSFER_SRC");

    // A layout of one aspect implies separateDepthStencilLayouts, so the barriers may omit the other aspect.
    VkImageAspectFlags& barrier_aspects = transfer.subresources.aspectMask;
    barrier_aspects &= get_layout_aspects(transfer.old_layout) & get_layout_aspects(transfer.new_layout);
    if ((copied_aspects & ~barrier_aspects) != 0)
        return make_failure(Error::bad_layout, "layouts {} and {} do not both apply to aspects {}",
                            transfer.old_layout, transfer.new_layout, copied_aspects);
    ASHLAR_TRY(check_layouts(info, image.usage | copied_usage, transfer));
    if (copied_aspects != VK_IMAGE_ASPECT_COLOR_BIT && !limits.can_copy_depth_stencil)
        return make_failure(Error::needs_consumer_queue, "aspects {} need a graphics queue", copied_aspects);

    // An aspect that is only transitioned may lack the usage: VkImageMemoryBarrier-oldLayout-01212 and
    // -01213.
    const bool has_usage =
        (get_common_usage(image, info, barrier_aspects) & image.usage & transfer_usage) != 0;
    const VkImageLayout optimal_layout =
        is_upload ? VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL : VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
    transfer.copy_layout = has_usage ? optimal_layout : VK_IMAGE_LAYOUT_GENERAL;
    return {};
}

ImageTransfers::ImageTransfers(const Context& context, Direction direction)
    : vk_(context.driver.vk),
      direction_(direction),
      transfers_(context.get_host()),
      copies_(context.get_host()),
      regions_(context.get_host()) {}

Status ImageTransfers::add_copy(const Copy& copy) {
    ASHLAR_TRY(transfers_.reserve(transfers_.size() + 1));
    return copies_.push_back(copy);
}

void ImageTransfers::commit(ImageTransfer transfer) {
    transfer.first_copy = std::exchange(committed_copy_count_, copies_.size());
    transfer.end_copy = copies_.size();
    transfers_.push_reserved(transfer);
}

bool ImageTransfers::has_ownership_transfer(const ImageTransfer& transfer,
                                            const BarrierRecorder& acquires) const {
    const auto is_pending = [&](const ImageTransfer& other) {
        return other.image == transfer.image && other.family_transfer.is_needed() &&
               ranges_overlap(other.subresources, transfer.subresources);
    };
    const auto is_released = [&](const VkImageMemoryBarrier& other) {
        return other.image == transfer.image.image() &&
               ranges_overlap(other.subresourceRange, transfer.subresources);
    };
    return std::any_of(transfers_.begin(), transfers_.end(), is_pending) ||
           std::any_of(acquires.images.begin(), acquires.images.end(), is_released);
}

Status ImageTransfers::prepare(BarrierRecorder& barriers, BarrierRecorder* acquires) {
    if (acquires) ASHLAR_TRY(acquires->images.reserve(acquires->images.size() + transfers_.size()));
    ASHLAR_TRY(barriers.images.reserve(transfers_.size()));
    return regions_.reserve(copies_.size());
}

void ImageTransfers::assign_batches() {
    // A transfer is compared with each transfer of its image in the batch. This limit keeps the time linear.
    constexpr std::ptrdiff_t max_batch_size = 256;
    const auto sort_by = [&](const auto& key) {
        std::sort(transfers_.begin(), transfers_.end(),
                  [&](const ImageTransfer& lhs, const ImageTransfer& rhs) {
                      return std::pair(key(lhs), lhs.first_copy) < std::pair(key(rhs), rhs.first_copy);
                  });
    };
    sort_by([](const ImageTransfer& transfer) {
        return reinterpret_cast<std::uintptr_t>(transfer.image.record());
    });
    const ImageTransfer* first = transfers_.begin();  // of this image's latest batch
    for (ImageTransfer& transfer : transfers_) {
        if (transfer.image != first->image) first = &transfer;
        bool must_wait = &transfer - first == max_batch_size;
        for (const ImageTransfer* earlier = first; earlier != &transfer && !must_wait; ++earlier) {
            if (!ranges_overlap(earlier->subresources, transfer.subresources)) continue;
            transfer.shares_barriers = can_share_barriers(*earlier, transfer);
            must_wait = !transfer.shares_barriers;
        }
        transfer.batch = first->batch + (must_wait ? 1 : 0);
        if (must_wait) first = &transfer;
    }
    sort_by([](const ImageTransfer& transfer) { return transfer.batch; });
}

void ImageTransfers::record(VkCommandBuffer commands, BarrierRecorder& barriers, BarrierRecorder* acquires,
                            FunctionRef<void()> record_buffer_copies) {
    assign_batches();
    const ImageTransfer* const all_end = transfers_.end();
    const ImageTransfer* begin = transfers_.begin();
    for (std::size_t batch = 0; batch == 0 || begin != all_end; ++batch) {
        const ImageTransfer* end = std::find_if(
            begin, all_end, [&](const ImageTransfer& transfer) { return transfer.batch != batch; });
        for (const ImageTransfer* transfer = begin; transfer != end; ++transfer) {
            if (!transfer->shares_barriers)
                barriers.images.push_reserved(
                    make_layout_barrier(transfer->image.image(), transfer->subresources, transfer->old_layout,
                                        transfer->copy_layout));
        }
        barriers.record_before_copies(commands);
        if (batch == 0) record_buffer_copies();
        for (; begin != end; ++begin) {
            record_copies(commands, *begin);
            if (begin->updates_movable_layout)
                static_cast<void>(BorrowedImage(begin->image).set_layout(begin->new_layout));
            if (begin->shares_barriers) continue;
            barriers.images.push_reserved(make_layout_barrier(begin->image.image(), begin->subresources,
                                                              begin->copy_layout, begin->new_layout,
                                                              begin->family_transfer));
            if (acquires && begin->family_transfer.is_needed())
                acquires->images.push_reserved(barriers.images.back());
        }
        barriers.record_after_copies(commands, acquires != nullptr);
    }
    transfers_.clear();
    copies_.clear();
    committed_copy_count_ = 0;
}

/// One command for each staging buffer.
void ImageTransfers::record_copies(VkCommandBuffer commands, const ImageTransfer& transfer) {
    for (std::size_t index = transfer.first_copy; index != transfer.end_copy;) {
        VkBuffer staging_buffer = copies_[index].staging_buffer;
        regions_.clear();
        for (; index != transfer.end_copy && copies_[index].staging_buffer == staging_buffer; ++index)
            regions_.push_reserved(copies_[index].region);
        const auto count = static_cast<std::uint32_t>(regions_.size());
        VkImage image = transfer.image.image();
        if (direction_ == Direction::to_device) {
            vk_.vkCmdCopyBufferToImage(commands, staging_buffer, image, transfer.copy_layout, count,
                                       regions_.data());
        } else {
            vk_.vkCmdCopyImageToBuffer(commands, image, transfer.copy_layout, staging_buffer, count,
                                       regions_.data());
        }
    }
}

}  // namespace ashlar::detail
