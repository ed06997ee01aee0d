// Writes to images. They are split at row boundaries when a staging buffer or `max_staging_bytes` is full.
#include "vulkan_backend/device/create_infos.hpp"
#include "vulkan_backend/transfer/upload_queue.hpp"

#include <numeric>

namespace ashlar::detail {

QueueLimits get_upload_queue_limits(const Driver& driver, const UploaderOptions& options) {
    QueueLimits limits = query_queue_limits(driver, options.queue_family).value_or(QueueLimits{});
    const auto apply_option = [](std::uint32_t& granularity, std::uint32_t option) {
        granularity = std::lcm(granularity, option);  // 0, for whole levels, if either is 0
    };
    apply_option(limits.granularity.width, options.image_granularity.width);
    apply_option(limits.granularity.height, options.image_granularity.height);
    apply_option(limits.granularity.depth, options.image_granularity.depth);
    if (QueueFamilyTransfer{options.queue_family, options.consumer_family}.is_needed())
        limits.can_copy_depth_stencil = false;
    return limits;
}

Upload UploadQueue::initialize(const Image& image, const VkImageCreateInfo& info, UploadData data,
                               VkImageLayout layout) {
    const VkImageAspectFlags aspects = get_aspects(info.format);
    std::array<ImageBox, 64> boxes;  // two aspects of up to 32 levels
    std::size_t count = 0;
    std::uint64_t bytes = 0;
    ImageRegion region;
    for (; region.level == 0 || (region.level < info.mipLevels && bytes < data.size); ++region.level) {
        for (VkImageAspectFlags remaining = aspects; remaining != 0; remaining &= remaining - 1) {
            region.aspect = 1U << lowest_bit(remaining);
            const Result<ImageBox> box = ImageBox::create(info, region);
            if (!box) return {box.get_failure(), data.taken};
            boxes[count++] = *box;
            bytes += box->get_size();
        }
    }
    if (bytes != data.size)
        return {make_failure(Error::wrong_size, "size is {}, and {} levels have {} bytes", data.size,
                             region.level, bytes),
                data.taken};

    // UNDEFINED would discard the zeros of the levels that `data` lacks.
    const bool keeps_zeros = info.initialLayout == layout_zero_initialized && region.level < info.mipLevels;
    ImageTransfer transfer{image,
                           {aspects, 0, info.mipLevels, 0, get_barrier_layer_count(info, info.arrayLayers)},
                           {},
                           info.extent,
                           keeps_zeros ? layout_zero_initialized : VK_IMAGE_LAYOUT_UNDEFINED,
                           layout};
    // Any other layout is often temporary, for example before mip levels are generated.
    transfer.updates_movable_layout = layout == VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;
    return stage_image(transfer, info, boxes.data(), count, data);
}

Upload UploadQueue::write(const Image& image, const VkImageCreateInfo& info, UploadData data,
                          const ImageWrite& options) {
    const Result<ImageBox> box = ImageBox::create(info, options.region, queue_limits_.granularity);
    if (!box) return {box.get_failure(), data.taken};
    if (box->get_size() != data.size)
        return {make_failure(Error::wrong_size, "size is {}, and the region has {} bytes", data.size,
                             box->get_size()),
                data.taken};
    return stage_image({image, box->subresources, box->copy.imageOffset, box->copy.imageExtent,
                        options.old_layout, options.new_layout},
                       info, &*box, 1, data);
}

Upload UploadQueue::stage_image(ImageTransfer transfer, const VkImageCreateInfo& info, const ImageBox* boxes,
                                std::size_t box_count, UploadData data) {
    const std::uint64_t start = data.taken;
    const bool transfers_ownership =
        family_transfer_.is_needed() && info.sharingMode == VK_SHARING_MODE_EXCLUSIVE;
    const auto check = [&]() -> Status {
        VkImageAspectFlags copied_aspects = 0;
        for (std::size_t index = 0; index < box_count; ++index)
            copied_aspects |= boxes[index].copy.imageSubresource.aspectMask;
        ASHLAR_TRY(prepare_image_transfer(context_, queue_limits_, Direction::to_device, info, copied_aspects,
                                          transfer));
        ASHLAR_TRY(data.check());
        if (!family_transfer_.is_needed() || start == data.size) return {};
        const bool is_owned_by_consumer = (transfer.old_layout != VK_IMAGE_LAYOUT_UNDEFINED &&
                                           transfer.old_layout != layout_zero_initialized) ||
                                          images_.has_ownership_transfer(transfer, acquires_);
        return transfers_ownership && is_owned_by_consumer ? Error::needs_consumer_queue : Error::none;
    };
    if (const Status status = check(); !status || start == data.size) return {status.get_failure(), start};

    const auto stage_boxes = [&]() -> Status {
        std::uint64_t box_start = 0;
        for (const ImageBox* box = boxes; box != boxes + box_count; box_start += box++->get_size())
            ASHLAR_TRY(stage_box(*box, box_start, data));
        return {};
    };
    const Upload upload =
        stage_with_reference(transfer.image, nullptr, data, stage_boxes, [&] { images_.discard_copies(); });
    if (data.taken == start) return upload;

    // Between the parts of a resumed upload, the image is in its new layout and this queue owns it.
    if (start != 0) transfer.old_layout = transfer.new_layout;
    if (!upload) transfer.updates_movable_layout = false;
    if (upload && transfers_ownership) transfer.family_transfer = family_transfer_;
    images_.commit(transfer);
    return upload;
}

/// Stages the remainder of the box, whose bytes begin at `box_start` in the data.
Status UploadQueue::stage_box(const ImageBox& box, std::uint64_t box_start, UploadData& data) {
    const VkExtent3D& granularity = queue_limits_.granularity;
    const std::uint64_t slice = box.get_slice_bytes();
    std::uint64_t step = granularity.height != 0 ? granularity.height * box.get_row_bytes() : slice;
    const bool is_indivisible = box.copy.imageExtent.depth > 1 && granularity.depth != 1;
    if (is_indivisible) step = box.get_size();

    while (data.taken < box_start + box.get_size()) {
        const std::uint64_t done = data.taken - box_start;
        if ((is_indivisible ? done : done % slice) % step != 0)
            return make_failure(Error::bad_resume, "resume_at is {}", data.taken);
        const std::uint64_t remaining = box.get_size() - done;
        const std::uint64_t remaining_in_slice = slice - done % slice;
        const Result<StagingRange> range =
            staging_pool_.find_range(is_indivisible ? remaining : (std::min)(step, remaining_in_slice),
                                     remaining, box.get_alignment());
        ASHLAR_TRY(range);

        std::uint64_t size = remaining_in_slice;
        if (range->size < remaining_in_slice) {
            size = range->size / step * step;
        } else if (remaining_in_slice == slice) {
            size = (std::min)(remaining, range->size / slice * slice);
        }
        ASHLAR_TRY(images_.add_copy({range->buffer->handle, box.get_part(done, size, range->offset)}));
        data.copy_to(*range, size);
    }
    return {};
}

}  // namespace ashlar::detail
