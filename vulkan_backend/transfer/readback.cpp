#include <ashlar/readback.hpp>

#include "vulkan_backend/buffers/staging_pool.hpp"
#include "vulkan_backend/buffers/successor.hpp"
#include "vulkan_backend/transfer/image_box.hpp"
#include "vulkan_backend/transfer/image_transfers.hpp"
#include "vulkan_backend/transfer/transfer_checks.hpp"
#include "vulkan_backend/transfer/transfer_reference.hpp"

#include <numeric>

namespace ashlar {
namespace detail {

/// The implementation of `Readback`. The `Readback` and each ticket hold a reference.
///
/// The reads between two `record`s are a batch. Batches count from 0.
class ReadbackState {
public:
    ReadbackState(Context& context, const ReadbackOptions& options, const QueueLimits& queue_limits)
        : staging_pool(context, {VK_BUFFER_USAGE_TRANSFER_DST_BIT, Intent::readback, {}, "readback stage"},
                       {options.first_stage_size, options.idle_frames}),
          context_(context),
          queue_limits_(queue_limits),
          references_(context.get_host()),
          buffers_(context.get_host()),
          images_(context, Direction::to_host),
          barriers_(context.driver, context.get_host()),
          in_flight_(context.get_host()) {}

    Result<Ticket> read(const BufferRef& source, std::uint64_t offset, std::uint64_t size) {
        ASHLAR_TRY(check_resource(context_, source.buffer, VK_BUFFER_USAGE_TRANSFER_SRC_BIT));
        if (size == VK_WHOLE_SIZE) size = saturating_sub(source.size, offset);
        ASHLAR_TRY(check_range(offset, size, source.size));
        TransferReference reference(source.buffer, source.slice);  // before any callback can drop it
        const Result<StagingRange> range = find_staging_range(size, 1);
        ASHLAR_TRY(range);
        ASHLAR_TRY(buffers_.push_back(
            {source.buffer, range->buffer->handle, {source.offset + offset, range->offset, size}}));
        return create_ticket(std::move(reference), *range, size);
    }

    Result<Ticket> read(const AllocationView image, const VkImageCreateInfo& info, VkImageLayout layout,
                        const ImageRegion& region) {
        const Result<ImageBox> box = ImageBox::create(info, region, queue_limits_.granularity);
        ASHLAR_TRY(box);
        // Reads do not conflict, so the bounding box is empty.
        ImageTransfer transfer{image, box->subresources, {}, {}, layout, layout};
        ASHLAR_TRY(prepare_image_transfer(context_, queue_limits_, Direction::to_host, info,
                                          box->copy.imageSubresource.aspectMask, transfer));
        TransferReference reference(image, nullptr);
        const Result<StagingRange> range = find_staging_range(box->get_size(), box->get_alignment());
        ASHLAR_TRY(range);
        ASHLAR_TRY(
            images_.add_copy({range->buffer->handle, box->get_part(0, box->get_size(), range->offset)}));
        images_.commit(transfer);
        return create_ticket(std::move(reference), *range, box->get_size());
    }

    Status record(VkCommandBuffer commands) {
        if (!commands) return make_failure(Error::missing_handle, "commands");
        if (!references_.empty()) {
            for (; !in_flight_.empty() && context_.epochs.is_epoch_complete(in_flight_[0]);
                 ++first_in_flight_)
                in_flight_.erase(in_flight_.begin(), in_flight_.begin() + 1);
            ASHLAR_TRY(images_.prepare(barriers_, nullptr));
            ASHLAR_TRY(in_flight_.push_back(context_.epochs.get_current_epoch()));
            images_.record(commands, barriers_, nullptr, [&] {
                for (const BufferRead& read : buffers_)
                    context_.driver.vk.vkCmdCopyBuffer(
                        commands, get_current_buffer(*read.source.record()).resource.buffer,
                        read.staging_buffer, 1, &read.region);
            });
            buffers_.clear();
            for (const TransferReference& reference : references_) reference.mark_recorded();
            references_.clear();
        }
        staging_pool.close();
        staging_pool.release_idle();
        return {};
    }

    bool has_finished(std::uint64_t batch) const {
        if (batch < first_in_flight_) return true;
        return batch != get_open_batch() &&
               context_.epochs.is_epoch_complete(
                   in_flight_[static_cast<std::size_t>(batch - first_in_flight_)]);
    }

    void release_reference(StagingBuffer* staging_buffer) {
        if (staging_buffer) --staging_buffer->ticket_count;
        if (reference_count_.release()) context_.get_host().destroy(this);
    }

    StagingPool staging_pool;
    bool is_busy = false;

private:
    struct BufferRead {
        AllocationView source;
        VkBuffer staging_buffer;
        VkBufferCopy region;
    };

    std::uint64_t get_open_batch() const { return first_in_flight_ + in_flight_.size(); }

    Result<StagingRange> find_staging_range(std::uint64_t size, std::uint64_t alignment) {
        ASHLAR_TRY(check_extent(size));
        ASHLAR_TRY(references_.reserve(references_.size() + 1));
        // Tickets never share an atom, and their data is aligned for any scalar or vector type.
        const std::uint64_t atom = (std::max)(context_.core.settings.atom_size, std::uint64_t{16});
        return staging_pool.find_range(size, size, std::lcm(alignment, atom));
    }

    Ticket create_ticket(TransferReference reference, const StagingRange& range, std::uint64_t size) {
        references_.push_reserved(std::move(reference));
        StagingPool::allocate(range, size);
        ++range.buffer->ticket_count;
        reference_count_.add();
        Ticket ticket;
        ticket.state_ = {this, {range.buffer}};
        ticket.offset_ = range.offset;
        ticket.size_ = size;
        ticket.batch_ = get_open_batch();
        return ticket;
    }

    Context& context_;
    const QueueLimits queue_limits_;
    HostArray<TransferReference> references_;
    HostArray<BufferRead> buffers_;
    ImageTransfers images_;
    BarrierRecorder barriers_;
    HostArray<Epoch> in_flight_;  // when each batch from `first_in_flight_` on was recorded
    std::uint64_t first_in_flight_ = 0;
    ReferenceCount reference_count_;
};

void ReadbackDeleter::operator()(ReadbackState* state) const { state->release_reference(staging_buffer); }

}  // namespace detail

bool Ticket::is_ready() const { return state_ && state_->has_finished(batch_); }

Result<const std::byte*> Ticket::data() const {
    if (!state_) return Error::not_allocated;
    if (!is_ready()) return Error::not_ready;
    const detail::StagingBuffer& staging_buffer = *state_.get_deleter().staging_buffer;
    ASHLAR_TRY(staging_buffer.owner.invalidate(offset_, size_));
    return staging_buffer.data + offset_;
}

Result<Readback> Readback::create(Allocator& allocator, const ReadbackOptions& options) {
    detail::Context& context = allocator.context();
    ASHLAR_TRY(detail::check_transfer_functions(context.driver.vk));
    ASHLAR_TRY(check_extent(options.first_stage_size, 1, "first_stage_size"));
    const std::optional<detail::QueueLimits> queue_limits =
        options.queue_family == VK_QUEUE_FAMILY_IGNORED
            ? detail::QueueLimits{}
            : detail::query_queue_limits(context.driver, options.queue_family);
    if (!queue_limits && !context.driver.vk.vkGetPhysicalDeviceQueueFamilyProperties)
        return detail::make_failure(Error::missing_function, "vkGetPhysicalDeviceQueueFamilyProperties");
    if (!queue_limits)
        return detail::make_failure(Error::out_of_range, "the device has no queue_family {}",
                                    options.queue_family);
    Readback readback;
    readback.state_.reset(context.get_host().create<detail::ReadbackState>(context, options, *queue_limits));
    if (!readback.state_) return Error::out_of_host_memory;
    return readback;
}

Result<Ticket> Readback::read(const BufferRef& buffer, std::uint64_t offset, std::uint64_t size) {
    const detail::ReentryGuard guard(state_->is_busy);
    ASHLAR_TRY(guard.check("Readback::read"));
    return state_->read(buffer, offset, size);
}

Result<Ticket> Readback::read(const Image& image, const VkImageCreateInfo& info, VkImageLayout layout,
                              const ImageRegion& region) {
    const detail::ReentryGuard guard(state_->is_busy);
    ASHLAR_TRY(guard.check("Readback::read"));
    return state_->read(image, info, layout, region);
}

Status Readback::record(VkCommandBuffer commands) {
    const detail::ReentryGuard guard(state_->is_busy);
    ASHLAR_TRY(guard.check("Readback::record"));
    return state_->record(commands);
}

std::uint64_t Readback::capacity() const { return state_->staging_pool.get_capacity(); }

void Readback::trim() {
    const detail::ReentryGuard guard(state_->is_busy);
    if (!guard.is_nested()) state_->staging_pool.trim();
}

}  // namespace ashlar
