#include "vulkan_backend/transfer/non_temporal_copy.hpp"

#include <algorithm>

namespace ashlar::detail {

/// A regular store first reads its cache line, which costs a third of the bandwidth. memcpy avoids that only
/// above a threshold that grows with the last-level cache, and on large CPUs no staging buffer reaches it.
void copy_non_temporal(std::byte* to, const std::byte* from, std::size_t size) {
    std::size_t copied_size = 0;
#ifdef ASHLAR_HAS_SSE2
    constexpr std::size_t page_size = 4096;
    constexpr std::size_t chunk_size = 4 * page_size;  // the hardware prefetches each page independently
    copied_size =
        (std::min)(static_cast<std::size_t>(padding_for(reinterpret_cast<std::uintptr_t>(to), cache_line)),
                   size);
    std::memcpy(to, from, copied_size);
    const auto copy_line = [&](std::size_t offset) {
        const auto* source = reinterpret_cast<const __m128i*>(from + offset);
        const __m128i parts[] = {_mm_loadu_si128(source), _mm_loadu_si128(source + 1),
                                 _mm_loadu_si128(source + 2), _mm_loadu_si128(source + 3)};
        auto* target = reinterpret_cast<__m128i*>(to + offset);
        for (const __m128i part : parts) _mm_stream_si128(target++, part);
    };
    for (; size - copied_size >= chunk_size; copied_size += chunk_size) {
        for (std::size_t start = copied_size; start < copied_size + page_size; start += cache_line) {
            for (std::size_t offset = start; offset < copied_size + chunk_size; offset += page_size)
                copy_line(offset);
        }
    }
    _mm_sfence();
#endif
    std::memcpy(to + copied_size, from + copied_size, size - copied_size);
}

}  // namespace ashlar::detail
