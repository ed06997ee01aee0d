#pragma once

#include <ashlar/allocator.hpp>

namespace ashlar {

namespace detail {
class CacheState;
struct CacheEntry;
}  // namespace detail

/// Owns a buffer, which returns to its cache when this is dropped. Any thread may drop it, also after the
/// cache, and while the work being recorded still uses it.
class CachedBuffer {
public:
    CachedBuffer() = default;
    explicit CachedBuffer(detail::CacheEntry& entry) : entry_(&entry) {}

    explicit operator bool() const { return entry_ != nullptr; }
    void reset() { entry_.reset(); }

    /// An empty `Buffer` if this is empty.
    const Buffer& operator*() const;
    const Buffer* operator->() const { return &**this; }

private:
    struct EntryDeleter {
        void operator()(detail::CacheEntry* entry) const;
    };

    std::unique_ptr<detail::CacheEntry, EntryDeleter> entry_;
};

struct BufferCacheOptions {
    Intent intent = Intent::gpu;
    MemoryFlags flags;
    /// A buffer is destroyed when it has been idle for this many frames.
    std::uint32_t idle_frames = 3;
};

/// Reuses short-lived buffers, once the clock has passed the work in which they were dropped.
///
/// Thread-safe, like its allocator. Neither it nor its buffers may outlive the allocator.
class BufferCache {
public:
    static Result<BufferCache> create(Allocator& allocator, const BufferCacheOptions& options = {});

    /// A buffer that the GPU is not using, with undefined contents and exactly this usage. It is at most a
    /// quarter larger than `size`, or has 256 bytes. Fails with `clock_stopped` before the first
    /// `Allocator::advance`.
    Result<CachedBuffer> acquire(std::uint64_t size, VkBufferUsageFlags usage);

    /// Destroys the buffers that have been idle for too long. `acquire` does so too: call this in frames that
    /// may have none.
    void collect();
    /// Destroys every idle buffer.
    void trim();

private:
    struct StateDeleter {
        void operator()(detail::CacheState* state) const;
    };

    std::unique_ptr<detail::CacheState, StateDeleter> state_;
};

}  // namespace ashlar
