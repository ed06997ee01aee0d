#pragma once

#include <ashlar/allocator.hpp>
#include <ashlar/detail/xlib_status.hpp>

namespace ashlar {

namespace detail {
class SlicePoolState;
struct SliceNode;
}  // namespace detail

/// Owns a range of a shared buffer. It never moves, and is freed as a resource would be: see `Destruction`.
/// Any thread may drop it, also after its pool. The accessors of an empty slice return null or 0.
class Slice {
public:
    Slice() = default;
    explicit Slice(detail::SliceNode& node) : node_(&node) {}

    explicit operator bool() const { return node_ != nullptr; }
    void reset() { node_.reset(); }

    VkBuffer buffer() const;
    std::uint64_t offset() const;
    std::uint64_t size() const;
    /// Of its first byte, if the pool has SHADER_DEVICE_ADDRESS usage.
    VkDeviceAddress device_address() const;
    /// Its first byte, if the pool's intent is for the host.
    std::byte* data() const;

    Tag get_tag() const;
    /// An empty `tag` removes the current one.
    Status set_tag(TagRef tag);
    /// Null without `AllocatorOptions::record_origins`.
    const Origin* get_origin() const;

    /// For the layers built on these handles.
    detail::SliceNode* node() const { return node_.get(); }

private:
    struct NodeDeleter {
        void operator()(detail::SliceNode* node) const;
    };

    std::unique_ptr<detail::SliceNode, NodeDeleter> node_;
};

/// A whole `Buffer`, a `Slice` or a `GrowableBuffer`, where a call takes any of them.
struct BufferRef {
    BufferRef(const Buffer& whole) : buffer(whole), size(whole.buffer_size()) {}
    BufferRef(const Slice& part);

    AllocationView buffer;
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
    detail::SliceNode* slice = nullptr;
    bool is_growable = false;
};

struct SlicePoolOptions {
    /// TRANSFER_SRC and TRANSFER_DST are added. Offsets meet the device's alignment for each usage.
    VkBufferUsageFlags usage = VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT |
                               VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT;
    /// Of each shared buffer. A larger slice gets a buffer of its own size.
    std::uint64_t buffer_size = 64 * mib;
    /// With 1, all slices that live at one time are in the same VkBuffer.
    std::uint32_t max_buffers = UINT32_MAX;
    Intent intent = Intent::gpu;
    MemoryFlags flags;
    /// An empty buffer is released after this many frames. Until the clock starts, just one is kept.
    std::uint32_t idle_frames = 60;
    /// The default tag of the slices, before the thread's `TagScope`. The shared buffers have no tag.
    TagRef tag;
};

/// Allocates ranges of a few large buffers, with no Vulkan call unless it needs another buffer.
///
/// Thread-safe, like its allocator. Neither it nor its slices may outlive the allocator.
class SlicePool {
public:
    static Result<SlicePool> create(Allocator& allocator, const SlicePoolOptions& options = {});

    /// The offset is a multiple of `stride`, which may be any number up to 2^32, so that `offset() / stride`
    /// is a first vertex or index. Fails with `pool_full` at `max_buffers`.
    Result<Slice> allocate(std::uint64_t size, std::uint64_t stride = 1, TagRef tag = {},
                           SourceLocation call_site = SourceLocation::get_current()) {
        // Inline, so that each path is passed only the arguments that it uses.
        if (ASHLAR_UNLIKELY(tag.state || is_instrumented_->load(std::memory_order_relaxed))) {
            if (!has_observers_) return allocate_tagged(size, stride, tag);
            return allocate_observed(size, stride, tag, {call_site.file, call_site.line});
        }
        return allocate_unlabeled(size, stride);
    }

    /// Frees the slices that the clock has passed, and releases idle buffers. `allocate` does so too: call
    /// this in frames that may have none.
    void collect();
    /// The same, and releases every empty buffer.
    void trim();

    /// The size of all shared buffers.
    std::uint64_t capacity() const;

private:
    struct StateDeleter {
        void operator()(detail::SlicePoolState* state) const;
    };

    Result<Slice> allocate_unlabeled(std::uint64_t size, std::uint64_t stride);
    Result<Slice> allocate_tagged(std::uint64_t size, std::uint64_t stride, TagRef tag);
    Result<Slice> allocate_observed(std::uint64_t size, std::uint64_t stride, TagRef tag,
                                    const SourceLocation& call_site);

    std::unique_ptr<detail::SlicePoolState, StateDeleter> state_;
    const std::atomic<bool>* is_instrumented_ = nullptr;  // the allocator's
    bool has_observers_ = false;                          // the allocator's
};

}  // namespace ashlar
