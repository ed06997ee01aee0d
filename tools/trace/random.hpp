#pragma once

#include <bit>
#include <cstdint>
#include <random>
#include <vector>

namespace ashlar::tools::trace {

/// The same numbers on every platform: the standard fixes the engine's output, but not its distributions'
/// or the rounding of `std::exp`, so these use integers alone.
class Random {
public:
    explicit Random(std::uint64_t seed) : engine_(seed) {}

    /// Uniform over [0, count). The modulo's bias is below 2^-32 for any count that fits 32 bits.
    std::uint64_t below(std::uint64_t count) { return engine_() % count; }
    std::uint64_t between(std::uint64_t low, std::uint64_t high) { return low + below(high - low + 1); }

    /// The number of heads in `tosses` (below 64) of a fair coin.
    unsigned heads(unsigned tosses) {
        return static_cast<unsigned>(std::popcount(below(std::uint64_t{1} << tosses)));
    }

    /// A value in [low, high], with probability proportional to 1 / value: selects a power-of-two interval,
    /// then applies rejection sampling.
    std::uint64_t log_uniform(std::uint64_t low, std::uint64_t high) {
        for (;;) {
            const std::uint64_t floor = std::uint64_t{1} << between(floor_log2(low), floor_log2(high));
            const std::uint64_t value = floor + below(floor);
            if (value >= low && value <= high && below(value) < floor) return value;
        }
    }

    template <class Item>
    void shuffle(std::vector<Item>& items) {
        for (std::size_t count = items.size(); count > 1; --count)
            std::swap(items[count - 1], items[below(count)]);
    }

private:
    static std::uint64_t floor_log2(std::uint64_t value) {
        return static_cast<std::uint64_t>(63 - std::countl_zero(value));
    }

    std::mt19937_64 engine_;
};

}  // namespace ashlar::tools::trace
