#pragma once

#include <ashlar/uploader.hpp>

#include "vulkan_backend/buffers/staging_pool.hpp"
#include "vulkan_backend/transfer/buffer_writes.hpp"
#include "vulkan_backend/transfer/image_box.hpp"
#include "vulkan_backend/transfer/image_transfers.hpp"
#include "vulkan_backend/transfer/non_temporal_copy.hpp"
#include "vulkan_backend/transfer/pending_write_set.hpp"
#include "vulkan_backend/transfer/transfer_checks.hpp"
#include "vulkan_backend/transfer/transfer_reference.hpp"

#include <cstring>

namespace ashlar::detail {

/// The data of a write. The first `taken` bytes are already staged or written.
struct UploadData {
    UploadData(const void* data, std::uint64_t data_size, std::uint64_t resume_at)
        : bytes(static_cast<const std::byte*>(data)), size(data_size), taken(resume_at) {}

    const std::byte* bytes;
    std::uint64_t size;
    std::uint64_t taken;

    Status check() const {
        if (!bytes && size != 0) return make_failure(Error::missing_data, "data");
        if (taken > size)
            return make_failure(Error::bad_resume, "resume_at is {}, and size is {}", taken, size);
        return {};
    }
    /// Copies the next `count` bytes to the start of `range`.
    void copy_to(const StagingRange& range, std::uint64_t count) {
        copy_for_device(range.get_data(), bytes + taken, static_cast<std::size_t>(count),
                        static_cast<std::size_t>(range.size));
        StagingPool::allocate(range, count);
        taken += count;
    }
};

/// The part of a buffer that the caller guarantees the GPU is not using.
enum class IdleExtent : std::uint8_t { nothing, range, whole_buffer };

/// The limits of `options.queue_family`, restricted further by the other options.
QueueLimits get_upload_queue_limits(const Driver& driver, const UploaderOptions& options);

/// The implementation of `Uploader`, in uploader.cpp, upload_buffers.cpp and upload_images.cpp.
class UploadQueue {
public:
    UploadQueue(Context& context, const UploaderOptions& options);

    Upload write(const BufferRef& target, std::uint64_t offset, UploadData data, IdleExtent idle);
    Upload initialize(const Image& image, const VkImageCreateInfo& info, UploadData data,
                      VkImageLayout layout);
    Upload write(const Image& image, const VkImageCreateInfo& info, UploadData data,
                 const ImageWrite& options);

    Status record(VkCommandBuffer commands);
    Status record_acquire(VkCommandBuffer commands);
    void trim();
    bool has_pending() const { return buffers_.get_count() != 0 || !images_.is_empty(); }
    const MemoryTypes& get_memory_types() const { return context_.core.settings.types; }
    StagingPool& get_staging_pool() { return staging_pool_; }

    /// For the `ReentryGuard` of each public call.
    bool is_busy = false;

private:
    /// References the resource and calls `stage_data`, which advances `data`. Partial progress is kept only
    /// on `staging_full`. On any other failure, `undo` removes what `stage_data` added.
    template <class Fill, class Undo>
    Upload stage_with_reference(const AllocationView& resource, SliceNode* slice, UploadData& data,
                                const Fill& stage_data, const Undo& undo);

    bool may_write_in_place(const BufferRef& target, std::uint64_t begin, std::uint64_t end, IdleExtent idle);
    Status stage_bytes(const AllocationRecord& target, std::uint64_t offset, UploadData& data);
    Status add_inline_update(StagedWrite write, const StagingRange& range, UploadData& data);

    Upload stage_image(ImageTransfer transfer, const VkImageCreateInfo& info, const ImageBox* boxes,
                       std::size_t box_count, UploadData data);
    Status stage_box(const ImageBox& box, std::uint64_t box_start, UploadData& data);

    Context& context_;
    const UploaderOptions options_;
    const QueueFamilyTransfer family_transfer_;
    const QueueLimits queue_limits_ = get_upload_queue_limits(context_.driver, options_);
    StagingPool staging_pool_;
    HostArray<TransferReference> references_;
    std::size_t recorded_reference_count_ = 0;  // this prefix waits only for `record_acquire`
    BufferWrites buffers_;
    PendingWriteSet pending_writes_;
    ImageTransfers images_;
    BarrierRecorder barriers_;
    BarrierRecorder acquires_;
};

template <class Fill, class Undo>
Upload UploadQueue::stage_with_reference(const AllocationView& resource, SliceNode* slice, UploadData& data,
                                         const Fill& stage_data, const Undo& undo) {
    const std::uint64_t start = data.taken;
    const std::size_t reference_count = references_.size();
    Status status;
    if (reference_count == recorded_reference_count_ || !references_.back().refers_to(resource, slice)) {
        status = references_.push_back({resource, slice});
        // A move on the consumer's queue would race the copy.
        if (status && family_transfer_.is_needed()) status = references_.back().pin();
    }
    if (status) status = stage_data();
    if (!status && (status.error() != Error::staging_full || data.taken == start)) {
        undo();
        references_.shrink_to(reference_count);
        data.taken = start;
    }
    return {status.get_failure(), data.taken};
}

}  // namespace ashlar::detail
