#include <ashlar/frame_ring.hpp>

#include "base/reentry.hpp"
#include "vulkan_backend/buffers/staging_pool.hpp"

#include <cstring>

namespace ashlar {

/// Each frame takes whole staging buffers, and bump-allocates from the latest.
struct FrameRing::State {
    State(detail::Context& context, const detail::BufferKind& kind, const FrameRingOptions& options)
        : epochs(context.epochs),
          min_alignment(
              (std::max)(detail::get_offset_alignment(context.driver, kind.usage), std::uint64_t{16})),
          staging_pool(context, kind, {options.first_buffer_size, options.idle_frames}) {}

    FrameRange allocate_at(std::uint64_t offset, std::uint64_t size) {
        cursor = offset + size;
        return {staging_buffer->handle, offset, staging_buffer->data + offset,
                staging_buffer->address ? staging_buffer->address + offset : 0};
    }

    ASHLAR_NOINLINE Result<FrameRange> allocate_in_next_buffer(std::uint64_t size) {
        const detail::ReentryGuard guard(is_busy);
        ASHLAR_TRY(guard.check("FrameRing::allocate"));
        if (!epochs.is_running()) return Error::clock_stopped;
        const detail::Epoch now = epochs.get_current_epoch();
        const Result<detail::StagingRange> range = staging_pool.find_range(size, size, 1);
        ASHLAR_TRY(range);
        detail::StagingPool::allocate(*range, range->size);
        staging_pool.close();
        staging_pool.release_idle();
        epoch = now;
        staging_buffer = range->buffer;
        return allocate_at(0, size);
    }

    const detail::EpochTracker& epochs;
    const std::uint64_t min_alignment;
    detail::Epoch epoch = 0;  // the only epoch in which `staging_buffer` is valid
    const detail::StagingBuffer* staging_buffer = nullptr;
    std::uint64_t cursor = 0;
    detail::StagingPool staging_pool;
    bool is_busy = false;
};

FrameRing::FrameRing() = default;
FrameRing::FrameRing(FrameRing&& other) noexcept = default;
FrameRing& FrameRing::operator=(FrameRing&& other) noexcept = default;
FrameRing::~FrameRing() = default;

Result<FrameRing> FrameRing::create(Allocator& allocator, const FrameRingOptions& options) {
    detail::Context& context = allocator.context();
    const detail::BufferKind kind{options.usage, Intent::dynamic, {}, "frame ring"};
    ASHLAR_TRY(check_buffer_kind(context, kind, options.first_buffer_size));
    FrameRing ring;
    ring.state_ = make_owned<State>(context.get_host(), context, kind, options);
    if (!ring.state_) return Error::out_of_host_memory;
    return ring;
}

Result<FrameRange> FrameRing::allocate(std::uint64_t size, std::uint64_t alignment) {
    ASHLAR_TRY(check_extent(size, alignment));
    State& state = *state_;
    const std::uint64_t offset = align_up(state.cursor, (std::max)(alignment, state.min_alignment));
    if (ASHLAR_UNLIKELY(state.epoch != state.epochs.get_current_epoch() ||
                        offset + size > state.staging_buffer->size))
        return state.allocate_in_next_buffer(size);
    return state.allocate_at(offset, size);
}

Result<FrameRange> FrameRing::push(const void* data, std::uint64_t size) {
    if (!data && size != 0) return detail::make_failure(Error::missing_data, "data");
    const Result<FrameRange> range = allocate(size);
    if (range) std::memcpy(range->data, data, static_cast<std::size_t>(size));
    return range;
}

std::uint64_t FrameRing::capacity() const { return state_->staging_pool.get_capacity(); }

void FrameRing::trim() {
    const detail::ReentryGuard guard(state_->is_busy);
    if (!guard.is_nested()) state_->staging_pool.trim();
}

}  // namespace ashlar
