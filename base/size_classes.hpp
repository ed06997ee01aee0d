#pragma once

#include <ashlar/bits.hpp>

#include <cstdint>

namespace ashlar::detail {

/// Small sizes round up to 8 classes per doubling, from steps of 64 bytes: at most an eighth is lost.
struct SizeClass {
    /// The index of no class. Those of classes count from 1.
    static constexpr std::uint8_t uncached = 0;

    static SizeClass from_size(std::uint64_t bytes) {
        const std::uint64_t steps = (bytes - 1) >> 6;
        const unsigned shift = highest_bit(steps | 8) - 3;
        const std::uint64_t rounded = (steps >> shift) + 1;
        return {static_cast<std::uint8_t>(std::uint64_t{shift} * 8 + rounded), rounded << (shift + 6)};
    }

    static constexpr std::uint64_t get_size(unsigned class_index) {
        return class_index < 8 ? std::uint64_t{class_index} << 6
                               : (class_index % 8 + std::uint64_t{8}) << (class_index / 8 + 5);
    }

    std::uint8_t index;
    std::uint64_t size;
};

}  // namespace ashlar::detail
