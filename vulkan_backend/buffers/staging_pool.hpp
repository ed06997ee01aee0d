#pragma once

#include "vulkan_backend/buffers/shared_buffer.hpp"

namespace ashlar::detail {

/// A mapped buffer that is allocated linearly and reset as a whole.
struct StagingBuffer : SharedBuffer {
    explicit StagingBuffer(SharedBuffer buffer) : SharedBuffer(std::move(buffer)) {}

    std::uint64_t used_bytes = 0;
    Epoch last_use = 0;
    bool is_open = false;  // holds data whose copy commands are not recorded yet
    std::uint64_t ticket_count = 0;
};

/// The unused tail of a staging buffer.
struct StagingRange {
    StagingBuffer* buffer = nullptr;
    std::uint64_t offset = 0;
    std::uint64_t size = 0;

    std::byte* get_data() const { return buffer->data + offset; }
};

/// The staging buffers of an uploader, a readback or a ring. A buffer is idle, and can be reused, when it is
/// closed, its `last_use` is complete and its `ticket_count` is 0.
///
/// Each epoch starts in a small buffer, so that the large buffers of a burst become idle and expire.
class StagingPool {
public:
    struct Limits {
        std::uint64_t first_size = 0;
        std::uint32_t idle_frames = 0;
        std::uint64_t max_bytes = UINT64_MAX;
    };

    StagingPool(Context& context, const BufferKind& kind, const Limits& limits)
        : context_(context), kind_(kind), limits_(limits), buffers_(context.get_host()) {}
    StagingPool(const StagingPool&) = delete;
    StagingPool& operator=(const StagingPool&) = delete;
    ~StagingPool();

    /// Finds at least `min_size` free bytes at a multiple of `alignment`, which need not be a power of two. A
    /// new buffer is sized for `requested_size`.
    ASHLAR_INLINE Result<StagingRange> find_range(std::uint64_t min_size, std::uint64_t requested_size,
                                                  std::uint64_t alignment) {
        if (ASHLAR_UNLIKELY(epoch_ != context_.epochs.get_current_epoch()))
            begin_epoch(min_size, requested_size);
        std::uint64_t offset = current_ ? round_up(current_->used_bytes, alignment) : 0;
        if (ASHLAR_UNLIKELY(!current_ || !range_fits(offset, min_size, current_->size))) {
            ASHLAR_TRY(switch_buffer(min_size, requested_size));
            offset = 0;
        }
        return StagingRange{current_, offset, current_->size - offset};
    }
    /// Allocates the first `size` bytes of the range that `find_range` returned last.
    static void allocate(const StagingRange& range, std::uint64_t size) {
        range.buffer->used_bytes = range.offset + size;
        range.buffer->is_open = true;
    }
    /// Leaves up to `size` bytes unused after the last allocation.
    void skip_bytes(std::uint64_t size) {
        if (current_) current_->used_bytes += (std::min)(size, current_->size - current_->used_bytes);
    }
    /// Sets the `last_use` of each open buffer to the current epoch.
    void close();

    void release_idle();
    void trim();
    std::uint64_t get_capacity() const { return capacity_; }

private:
    bool is_idle_for(const StagingBuffer& buffer, std::uint32_t frame_count) const;
    static bool is_unused(const StagingBuffer& buffer) { return !buffer.is_open && buffer.ticket_count == 0; }
    void release_if(FunctionRef<bool(const StagingBuffer&)> should_release);
    std::uint64_t compute_next_size(std::uint64_t min_size, std::uint64_t requested_size) const;
    std::uint64_t get_headroom() const { return limits_.max_bytes - capacity_; }
    void begin_epoch(std::uint64_t min_size, std::uint64_t requested_size);
    Status switch_buffer(std::uint64_t min_size, std::uint64_t requested_size);
    bool switch_to_idle(std::uint64_t min_size, std::uint64_t max_size);
    Status add_buffer(std::uint64_t min_size, std::uint64_t size);
    void switch_to(StagingBuffer& buffer);

    Context& context_;
    const BufferKind kind_;
    const Limits limits_;
    HostArray<Owned<StagingBuffer>> buffers_;
    std::uint64_t capacity_ = 0;
    StagingBuffer* current_ = nullptr;
    Epoch epoch_ = 0;
    std::uint64_t epoch_bytes_ = 0;  // the total size of the buffers started in `epoch_`
};

}  // namespace ashlar::detail
