#include "vulkan_backend/transfer/upload_queue.hpp"

namespace ashlar {
namespace detail {

UploadQueue::UploadQueue(Context& context, const UploaderOptions& options)
    : context_(context),
      options_(options),
      family_transfer_{options.queue_family, options.consumer_family},
      staging_pool_(context, {VK_BUFFER_USAGE_TRANSFER_SRC_BIT, Intent::upload, {}, "upload stage"},
                    {options.first_stage_size, options.idle_frames, options.max_staging_bytes}),
      references_(context.get_host()),
      buffers_(context, family_transfer_),
      pending_writes_(context),
      images_(context, Direction::to_device),
      barriers_(context.driver, context.get_host()),
      acquires_(context.driver, context.get_host()) {}

Status UploadQueue::record(VkCommandBuffer commands) {
    if (!commands) return make_failure(Error::missing_handle, "commands");
    if (has_pending()) {
        BarrierRecorder* acquires = family_transfer_.is_needed() ? &acquires_ : nullptr;
        ASHLAR_TRY(buffers_.prepare(barriers_, acquires));
        ASHLAR_TRY(images_.prepare(barriers_, acquires));
        images_.record(commands, barriers_, acquires,
                       [&] { buffers_.record(commands, barriers_, acquires); });
        pending_writes_.mark_recorded();
        for (const TransferReference& reference : references_) reference.mark_recorded();
        if (!acquires) references_.clear();
        recorded_reference_count_ = references_.size();
    }
    staging_pool_.close();
    staging_pool_.release_idle();
    if (staging_pool_.get_capacity() == 0) buffers_.get_inline_updates().release_memory();
    return {};
}

void UploadQueue::trim() {
    staging_pool_.trim();
    if (!has_pending()) buffers_.get_inline_updates().release_memory();
}

Status UploadQueue::record_acquire(VkCommandBuffer commands) {
    if (!commands) return make_failure(Error::missing_handle, "commands");
    acquires_.record_acquire(commands);
    TransferReference* const acquired_end = references_.begin() + std::exchange(recorded_reference_count_, 0);
    for (const TransferReference* reference = references_.begin(); reference != acquired_end; ++reference) {
        reference->mark_recorded();
        reference->set_queue_family(family_transfer_.to);
    }
    references_.erase(references_.begin(), acquired_end);
    return {};
}

}  // namespace detail

Uploader::Uploader() = default;
Uploader::Uploader(Uploader&& other) noexcept = default;
Uploader& Uploader::operator=(Uploader&& other) noexcept = default;
Uploader::~Uploader() = default;

Result<Uploader> Uploader::create(Allocator& allocator, const UploaderOptions& options) {
    detail::Context& context = allocator.context();
    ASHLAR_TRY(detail::check_transfer_functions(context.driver.vk));
    ASHLAR_TRY(check_extent(options.first_stage_size, 1, "first_stage_size"));
    if (options.max_staging_bytes == 0)
        return detail::make_failure(Error::zero_size, "max_staging_bytes is 0");
    Uploader uploader;
    uploader.queue_ = make_owned<detail::UploadQueue>(context.get_host(), context, options);
    if (!uploader.queue_) return Error::out_of_host_memory;
    return uploader;
}

Upload Uploader::initialize(const BufferRef& buffer, const void* data, std::uint64_t size,
                            std::uint64_t resume_at) {
    const detail::ReentryGuard guard(queue_->is_busy);
    if (const Status status = guard.check("Uploader::initialize"); !status)
        return {status.get_failure(), resume_at};
    return queue_->write(buffer, 0, {data, size, resume_at},
                         buffer.slice ? detail::IdleExtent::range : detail::IdleExtent::whole_buffer);
}

Upload Uploader::write(const BufferRef& buffer, const void* data, std::uint64_t size,
                       const BufferWrite& options) {
    const detail::ReentryGuard guard(queue_->is_busy);
    if (const Status status = guard.check("Uploader::write"); !status)
        return {status.get_failure(), options.resume_at};
    return queue_->write(buffer, options.offset, {data, size, options.resume_at},
                         options.is_idle ? detail::IdleExtent::range : detail::IdleExtent::nothing);
}

Upload Uploader::initialize(const Image& image, const VkImageCreateInfo& info, const void* data,
                            std::uint64_t size, const ImageContents& options) {
    const detail::ReentryGuard guard(queue_->is_busy);
    if (const Status status = guard.check("Uploader::initialize"); !status)
        return {status.get_failure(), options.resume_at};
    return queue_->initialize(image, info, {data, size, options.resume_at}, options.layout);
}

Upload Uploader::write(const Image& image, const VkImageCreateInfo& info, const void* data,
                       std::uint64_t size, const ImageWrite& options) {
    const detail::ReentryGuard guard(queue_->is_busy);
    if (const Status status = guard.check("Uploader::write"); !status)
        return {status.get_failure(), options.resume_at};
    return queue_->write(image, info, {data, size, options.resume_at}, options);
}

MemoryFlags Uploader::in_place_flags() const {
    constexpr VkMemoryPropertyFlags mappable =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    const MemoryTypes& types = queue_->get_memory_types();
    const auto best_heap = [&](const MemoryFlags& flags) {
        return types.heap(
            *types.rank(types.preference(Intent::gpu, ResourceKind::buffer, flags), UINT32_MAX).begin());
    };
    // A small BAR is a separate heap, which static data would exhaust.
    const MemoryFlags flags{0, mappable, 0};
    return best_heap(flags) == best_heap({}) ? flags : MemoryFlags{};
}

Status Uploader::record(VkCommandBuffer commands) {
    const detail::ReentryGuard guard(queue_->is_busy);
    ASHLAR_TRY(guard.check("Uploader::record"));
    return queue_->record(commands);
}

Status Uploader::record_acquire(VkCommandBuffer commands) {
    const detail::ReentryGuard guard(queue_->is_busy);
    ASHLAR_TRY(guard.check("Uploader::record_acquire"));
    return queue_->record_acquire(commands);
}

bool Uploader::has_pending() const { return queue_->has_pending(); }

std::uint64_t Uploader::capacity() const { return queue_->get_staging_pool().get_capacity(); }

void Uploader::trim() {
    const detail::ReentryGuard guard(queue_->is_busy);
    if (!guard.is_nested()) queue_->trim();
}

}  // namespace ashlar
