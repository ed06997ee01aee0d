#pragma once

#include <ashlar/bits.hpp>

#include <cstddef>
#include <cstring>

namespace ashlar::detail {

inline constexpr std::size_t cache_line = 64;

void copy_non_temporal(std::byte* to, const std::byte* from, std::size_t size);

/// Copies data that the host will not read again. `capacity` bytes at `to` will be filled sequentially.
inline void copy_for_device(std::byte* to, const std::byte* from, std::size_t size, std::size_t capacity) {
    // Data of this size would be evicted from a core's caches before the GPU reads it.
    if (ASHLAR_UNLIKELY(size >= 4 * mib)) return copy_non_temporal(to, from, size);
    // Without a prefetch, each short copy would stall on a cache miss.
    constexpr std::size_t prefetch_distance = 2048;
    if (size <= prefetch_distance && prefetch_distance + size <= capacity) {
        for (std::size_t offset = 0; offset < size; offset += cache_line)
            prefetch(to + prefetch_distance + offset);
    }
    std::memcpy(to, from, size);
}

}  // namespace ashlar::detail
