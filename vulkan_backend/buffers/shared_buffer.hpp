#pragma once

#include <ashlar/allocator.hpp>

#include "vulkan_backend/context/context.hpp"

namespace ashlar::detail {

/// The properties that the buffers of a ring, a slice pool, a cache or a staging pool share.
struct BufferKind {
    VkBufferUsageFlags usage = 0;
    Intent intent = Intent::gpu;
    MemoryFlags flags;
    const char* name = nullptr;  // static
};

/// A buffer that never moves, with cached copies of its handle, size and addresses.
struct SharedBuffer {
    static Result<SharedBuffer> create(Context& context, const BufferKind& kind, std::uint64_t size);
    /// Destroys the buffer, deferred if `last_use` is not complete, regardless of the `Destruction` mode.
    void release(Epoch last_use);

    Buffer owner;
    VkBuffer handle = VK_NULL_HANDLE;
    std::uint64_t size = 0;
    std::byte* data = nullptr;    // if it is mapped
    VkDeviceAddress address = 0;  // if it has that usage
};

/// Fails if no buffer of this kind and size can be created.
Status check_buffer_kind(const Context& context, const BufferKind& kind, std::uint64_t size);

/// The offset alignment that satisfies every bit of `usage`.
std::uint64_t get_offset_alignment(const Driver& driver, VkBufferUsageFlags usage);

/// Rounds up to one of four size classes per power of two, so that a buffer can be reused for similar sizes
/// and is at most 25% too large.
inline std::uint64_t round_to_reusable_size(std::uint64_t size) {
    constexpr std::uint64_t min_size = 256;
    if (size > gib) return size;  // rounding could exceed maxBufferSize
    return size <= min_size ? min_size : align_up(size, bit(highest_bit(size) - 2));
}

/// The next multiple of `step`, which need not be a power of two.
constexpr std::uint64_t round_up(std::uint64_t value, std::uint64_t step) {
    return is_power_of_two(step) ? align_up(value, step) : (value + step - 1) / step * step;
}

}  // namespace ashlar::detail
