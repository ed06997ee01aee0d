// Every compiler extension that the library uses.
#pragma once

#include <cstdint>

#if defined(_MSC_VER) && !defined(__clang__)
#include <intrin.h>
#define ASHLAR_INLINE __forceinline
#define ASHLAR_INLINE_LAMBDA
#define ASHLAR_NOINLINE __declspec(noinline)
#define ASHLAR_COLD __declspec(noinline)
#define ASHLAR_UNLIKELY(condition) (condition)
#else
#define ASHLAR_INLINE inline __attribute__((always_inline))
#define ASHLAR_INLINE_LAMBDA __attribute__((always_inline))
#define ASHLAR_NOINLINE __attribute__((noinline))
#define ASHLAR_COLD __attribute__((noinline, cold))
#define ASHLAR_UNLIKELY(condition) __builtin_expect(static_cast<bool>(condition), 0)
#endif

#if defined(__SSE2__) || (defined(_M_X64) && !defined(_M_ARM64EC))
#include <emmintrin.h>
#define ASHLAR_HAS_SSE2
#endif

namespace ashlar {

/// A hint that the cache line is about to be written.
inline void prefetch([[maybe_unused]] const void* address) {
#if !defined(_MSC_VER) || defined(__clang__)
    __builtin_prefetch(address, 1);
#elif defined(ASHLAR_HAS_SSE2)
    _mm_prefetch(static_cast<const char*>(address), _MM_HINT_T0);
#endif
}

// lowest_bit and highest_bit give the position of a set bit; the value must have one.
#if defined(_MSC_VER) && !defined(__clang__)
inline unsigned lowest_bit(std::uint64_t value) {
    unsigned long bit = 0;
    if (_BitScanForward(&bit, static_cast<unsigned long>(value))) return bit;
    _BitScanForward(&bit, static_cast<unsigned long>(value >> 32));
    return bit + 32;
}
inline unsigned highest_bit(std::uint64_t value) {
    unsigned long bit = 0;
    if (_BitScanReverse(&bit, static_cast<unsigned long>(value >> 32))) return bit + 32;
    _BitScanReverse(&bit, static_cast<unsigned long>(value));
    return bit;
}
#else
inline unsigned lowest_bit(std::uint64_t value) { return static_cast<unsigned>(__builtin_ctzll(value)); }
inline unsigned highest_bit(std::uint64_t value) {
    return 63U ^ static_cast<unsigned>(__builtin_clzll(value));
}
#endif

}  // namespace ashlar
