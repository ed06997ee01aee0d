#pragma once

#include <ashlar/bits.hpp>

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>

namespace ashlar::test {

/// Decodes decisions from a fuzzer's bytes followed by zeros, or from an infinite seeded stream. A zero byte
/// always selects the simplest alternative.
class FuzzInput {
public:
    explicit FuzzInput(std::span<const std::uint8_t> bytes) : bytes_(bytes) {}
    explicit FuzzInput(std::uint64_t seed) : state_(seed) {}

    bool is_exhausted() const { return !state_ && bytes_.empty(); }

    std::uint8_t read_byte() {
        // Knuth's linear congruential generator. Only its high bits are used, since they have the longest
        // period.
        if (state_) return static_cast<std::uint8_t>((*state_ = *state_ * 6364136223846793005 + 1) >> 56);
        if (bytes_.empty()) return 0;
        const std::uint8_t first = bytes_.front();
        bytes_ = bytes_.subspan(1);
        return first;
    }

    /// Requires `count` <= 256.
    std::uint32_t choose_below(std::size_t count) { return static_cast<std::uint32_t>(read_byte() % count); }
    bool choose_one_in(std::uint32_t count) { return choose_below(count) == count - 1; }

    template <class T>
    T choose_from(std::initializer_list<T> values) {
        return values.begin()[choose_below(values.size())];
    }
    /// Returns one of `others` with probability 1 / `period`, and `usual` otherwise.
    template <class T>
    T choose_biased(T usual, std::initializer_list<T> others, std::uint32_t period = 8) {
        return choose_one_in(period) ? choose_from(others) : usual;
    }

    /// Returns a log-uniform size in [1, 2^max_bits], biased towards powers of two and their neighbours.
    std::uint64_t choose_size(std::uint32_t max_bits) {
        const std::uint64_t power = bit(choose_below(max_bits));
        const std::uint8_t rest = read_byte();
        return rest < 48 ? power + rest % 2 : rest < 64 ? 2 * power - 1 : power + power * rest / 256;
    }

private:
    std::span<const std::uint8_t> bytes_;
    std::optional<std::uint64_t> state_;
};

}  // namespace ashlar::test
