#pragma once

#include <ashlar/allocator.hpp>

namespace ashlar {

struct FrameRingOptions {
    /// Offsets meet the device's alignment for each usage, and are multiples of 16.
    VkBufferUsageFlags usage = VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                               VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT |
                               VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT;
    /// Each frame in flight has a buffer of this size, and more if it needs them.
    std::uint64_t first_buffer_size = 256 * kib;
    /// A buffer is released when it has not been used for this many frames.
    std::uint32_t idle_frames = 60;
};

/// Valid for the work that the clock is recording. There is nothing to flush or free.
struct FrameRange {
    /// It may differ from one range to the next.
    VkBuffer buffer = VK_NULL_HANDLE;
    std::uint64_t offset = 0;
    std::byte* data = nullptr;
    /// Of the first byte, if the ring has SHADER_DEVICE_ADDRESS usage.
    VkDeviceAddress device_address = 0;
};

/// Coherent memory for one frame's uniforms and vertices, for the cost of a pointer bump. It grows rather
/// than overwrite what a frame in flight may read.
///
/// One thread uses it at a time; each thread may have its own. It must not outlive its allocator.
class FrameRing {
public:
    static Result<FrameRing> create(Allocator& allocator, const FrameRingOptions& options = {});
    FrameRing();
    FrameRing(FrameRing&& other) noexcept;
    FrameRing& operator=(FrameRing&& other) noexcept;
    ~FrameRing();

    /// `alignment` is a power of two, for the offset. Fails with `clock_stopped` before the first
    /// `Allocator::advance`.
    Result<FrameRange> allocate(std::uint64_t size, std::uint64_t alignment = 1);
    /// Allocates, and copies the data there.
    Result<FrameRange> push(const void* data, std::uint64_t size);

    /// The size of all buffers.
    std::uint64_t capacity() const;
    /// Releases every buffer that is not in use. Each frame's first `allocate` releases the idle ones.
    void trim();

private:
    struct State;
    Owned<State> state_;
};

}  // namespace ashlar
