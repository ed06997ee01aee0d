#pragma once

#include <ashlar/detail/xlib_status.hpp>
#include <ashlar/image_region.hpp>
#include <ashlar/slices.hpp>

namespace ashlar {

namespace detail {
class ReadbackState;
struct StagingBuffer;

struct ReadbackDeleter {
    /// The staging buffer that a ticket references, or null for the `Readback`.
    StagingBuffer* staging_buffer = nullptr;
    void operator()(ReadbackState* state) const;
};
}  // namespace detail

/// Owns the host's copy of the requested data. It may be dropped at any time, also after its `Readback`.
class Ticket {
public:
    explicit operator bool() const { return state_ != nullptr; }
    void reset() { state_.reset(); }

    /// Whether the copy has been recorded, and the clock has passed it.
    bool is_ready() const;
    /// The bytes, invalidated if the memory is non-coherent. Any thread may read them while the ticket lives.
    /// Fails with `not_ready` before that.
    Result<const std::byte*> data() const;
    std::uint64_t size() const { return state_ ? size_ : 0; }

private:
    friend class detail::ReadbackState;

    std::unique_ptr<detail::ReadbackState, detail::ReadbackDeleter> state_;
    std::uint64_t offset_ = 0;
    std::uint64_t size_ = 0;
    std::uint64_t batch_ = 0;
};

struct ReadbackOptions {
    /// The size of the first staging buffer. More are added as a frame needs them.
    std::uint64_t first_stage_size = mib;
    /// A staging buffer is released when it has not been used for this many frames.
    std::uint32_t idle_frames = 60;
    /// The family of the queue that runs `record`'s commands; by default, any graphics family. Image reads
    /// that the family can't copy fail with `partial_block` or `needs_consumer_queue`.
    std::uint32_t queue_family = VK_QUEUE_FAMILY_IGNORED;
};

/// Copies data from buffers and images, which need TRANSFER_SRC usage, into cached host memory. It never
/// submits or waits. A pending read follows a resource that is moved, and keeps alive one that is dropped.
///
/// One thread uses it and its tickets at a time, but not while `Defragmenter::step` runs on another. Neither
/// may outlive the allocator.
class Readback {
public:
    static Result<Readback> create(Allocator& allocator, const ReadbackOptions& options = {});

    /// The ticket will hold what the range holds at the next `record`.
    Result<Ticket> read(const BufferRef& buffer, std::uint64_t offset = 0,
                        std::uint64_t size = VK_WHOLE_SIZE);
    /// The image was created with `info`. The region's level and layers are in `layout` at the next `record`,
    /// and are left so.
    Result<Ticket> read(const Image& image, const VkImageCreateInfo& info, VkImageLayout layout,
                        const ImageRegion& region = {});

    /// Records the pending copies, with barriers against earlier work and to the host, outside a render pass.
    /// Submit the commands, to a queue that owns the resources, as part of the work that the clock is
    /// recording. Call it each frame: it also releases idle staging buffers. If it fails, all reads remain
    /// pending.
    Status record(VkCommandBuffer commands);

    /// The size of all staging buffers.
    std::uint64_t capacity() const;
    /// Releases every staging buffer that is not in use.
    void trim();

private:
    std::unique_ptr<detail::ReadbackState, detail::ReadbackDeleter> state_;
};

}  // namespace ashlar
