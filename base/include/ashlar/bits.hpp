// Arithmetic on sizes and offsets. Alignments are powers of two.
#pragma once

#include <ashlar/detail/compiler.hpp>

#include <cstdint>

namespace ashlar {

inline constexpr std::uint64_t kib = 1024;
inline constexpr std::uint64_t mib = 1024 * kib;
inline constexpr std::uint64_t gib = 1024 * mib;

ASHLAR_INLINE constexpr std::uint64_t bit(unsigned position) { return std::uint64_t{1} << position; }

constexpr bool is_power_of_two(std::uint64_t value) { return (value ^ (value - 1)) > value - 1; }

/// The distance from `offset` up to the next multiple of `alignment`. It can't overflow.
constexpr std::uint64_t padding_for(std::uint64_t offset, std::uint64_t alignment) {
    return (0 - offset) & (alignment - 1);
}

constexpr std::uint64_t align_up(std::uint64_t value, std::uint64_t alignment) {
    return (value + alignment - 1) & (0 - alignment);
}

constexpr std::uint64_t align_down(std::uint64_t value, std::uint64_t alignment) {
    return value & (0 - alignment);
}

constexpr std::uint64_t saturating_sub(std::uint64_t value, std::uint64_t amount) {
    return value > amount ? value - amount : 0;
}

/// Whether [offset, offset + size) lies within [0, total), without overflow.
constexpr bool range_fits(std::uint64_t offset, std::uint64_t size, std::uint64_t total) {
    return offset <= total && size <= total - offset;
}

}  // namespace ashlar
