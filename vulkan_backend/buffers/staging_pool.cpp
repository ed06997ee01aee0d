#include "vulkan_backend/buffers/staging_pool.hpp"

namespace ashlar::detail {

StagingPool::~StagingPool() {
    for (const Owned<StagingBuffer>& buffer : buffers_) buffer->release(buffer->last_use);
}

ASHLAR_NOINLINE void StagingPool::begin_epoch(std::uint64_t min_size, std::uint64_t requested_size) {
    epoch_ = context_.epochs.get_current_epoch();
    epoch_bytes_ = 0;
    // Stop using a staging buffer larger than 2 * `size`, so that it can expire after `idle_frames`. If
    // `max_bytes` leaves no headroom for a smaller one, keep using it until another has expired.
    const std::uint64_t size = compute_next_size(min_size, requested_size);
    if (!switch_to_idle(min_size, 2 * size) && current_ && current_->size > 2 * size &&
        size <= get_headroom())
        current_ = nullptr;
}

ASHLAR_NOINLINE Status StagingPool::switch_buffer(std::uint64_t min_size, std::uint64_t requested_size) {
    const std::uint64_t size = compute_next_size(min_size, requested_size);
    if (switch_to_idle(min_size, size <= get_headroom() ? 2 * size : UINT64_MAX)) return {};
    return add_buffer(min_size, size);
}

void StagingPool::close() {
    for (const Owned<StagingBuffer>& buffer : buffers_) {
        if (std::exchange(buffer->is_open, false)) buffer->last_use = context_.epochs.get_current_epoch();
    }
}

bool StagingPool::is_idle_for(const StagingBuffer& buffer, std::uint32_t frame_count) const {
    return is_unused(buffer) && context_.epochs.is_reported_complete(buffer.last_use + frame_count);
}

void StagingPool::release_idle() {
    release_if([&](const StagingBuffer& buffer) { return is_idle_for(buffer, limits_.idle_frames); });
}

void StagingPool::trim() {
    release_if([&](const StagingBuffer& buffer) {
        return is_unused(buffer) && context_.epochs.is_epoch_complete(buffer.last_use);
    });
}

void StagingPool::release_if(FunctionRef<bool(const StagingBuffer&)> should_release) {
    const auto release = [&](const Owned<StagingBuffer>& buffer) {
        if (!should_release(*buffer)) return false;
        if (buffer.get() == current_) current_ = nullptr;
        capacity_ -= buffer->size;
        buffer->release(buffer->last_use);
        return true;
    };
    buffers_.erase(std::remove_if(buffers_.begin(), buffers_.end(), release), buffers_.end());
}

/// Sizes double within an epoch, as powers of two so that later epochs can reuse the buffers, up to a limit
/// that bounds the stall in the driver. A larger request is not split, because long copies are the fastest.
/// One buffer gets at most half of `max_bytes`, so that it cannot block all staging.
std::uint64_t StagingPool::compute_next_size(std::uint64_t min_size, std::uint64_t requested_size) const {
    constexpr std::uint64_t max_step = 32 * mib;
    const std::uint64_t step =
        std::clamp<std::uint64_t>((std::max)(requested_size, epoch_bytes_), 2, max_step);
    const std::uint64_t rounded_size =
        requested_size > max_step ? round_to_reusable_size(requested_size) : bit(highest_bit(step - 1) + 1);
    return (std::max)({(std::min)(rounded_size, limits_.max_bytes / 2), limits_.first_size, min_size});
}

bool StagingPool::switch_to_idle(std::uint64_t min_size, std::uint64_t max_size) {
    StagingBuffer* smallest = nullptr;
    for (const Owned<StagingBuffer>& buffer : buffers_) {
        if (buffer->size < min_size || buffer->size > max_size || !is_idle_for(*buffer, 0)) continue;
        smallest = buffer.get();
        max_size = buffer->size - 1;
    }
    if (smallest) switch_to(*smallest);
    return smallest != nullptr;
}

Status StagingPool::add_buffer(std::uint64_t min_size, std::uint64_t size) {
    if (min_size > limits_.max_bytes)
        return make_failure(Error::exceeds_staging, "it has {} bytes, and max_staging_bytes is {}", min_size,
                            limits_.max_bytes);
    if (min_size > get_headroom()) trim();  // the idle ones are all too small
    if (min_size > get_headroom())
        return make_failure(Error::staging_full, "max_staging_bytes is {}", limits_.max_bytes);

    ASHLAR_TRY(buffers_.reserve(buffers_.size() + 1));
    Result<SharedBuffer> created = SharedBuffer::create(context_, kind_, (std::min)(size, get_headroom()));
    ASHLAR_TRY(created);
    Owned<StagingBuffer> buffer = make_owned<StagingBuffer>(context_.get_host(), std::move(*created));
    if (!buffer) return Error::out_of_host_memory;
    capacity_ += buffer->size;
    switch_to(*buffer);
    buffers_.push_reserved(std::move(buffer));
    return {};
}

void StagingPool::switch_to(StagingBuffer& buffer) {
    current_ = &buffer;
    buffer.used_bytes = 0;
    epoch_bytes_ += buffer.size;
}

}  // namespace ashlar::detail
