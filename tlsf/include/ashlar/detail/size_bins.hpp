#pragma once

#include <ashlar/bits.hpp>

#include <cstdint>

namespace ashlar::detail {

/// Sorts sizes into 32 bins per doubling, and finds the next occupied bin through two levels of bitmaps.
class SizeBins {
public:
    static constexpr unsigned step_bits = 5;
    static constexpr unsigned count = 60U << step_bits;
    /// The result of `find_first_occupied` if no bin is occupied. No size maps to this bin.
    static constexpr unsigned none = count - 1;

    /// The bin that holds `size`. Below 64, each size has its own.
    static unsigned containing(std::uint64_t size) {
        const unsigned shift = highest_bit(size | bit(step_bits)) - step_bits;
        return (shift << step_bits) + static_cast<unsigned>(size >> shift);
    }

    /// The lowest bin whose sizes are all at least `size`.
    static unsigned at_least(std::uint64_t size) { return containing(size - 1) + 1; }

    /// The first occupied bin at or after `bin`.
    unsigned find_first_occupied(unsigned bin) const {
        const std::uint64_t same_word = words_[bin / 64] >> (bin % 64);
        if (same_word != 0) return bin + lowest_bit(same_word);
        const std::uint64_t later_words = summary_ & size_words & (~std::uint64_t{1} << (bin / 64));
        if (later_words == 0) return none;
        const unsigned word = lowest_bit(later_words);
        return word * 64 + lowest_bit(words_[word]);
    }

    /// Bit `i` tells whether list `count + i` is occupied.
    std::uint64_t get_other_list_mask() const { return words_[count / 64]; }

    bool is_occupied(unsigned bin) const {
        const std::uint64_t word = words_[bin / 64];
        return (word & bit(bin % 64)) != 0 && (summary_ & bit(bin / 64)) != 0;
    }

    void occupy(unsigned bin) {
        words_[bin / 64] |= bit(bin % 64);
        summary_ |= bit(bin / 64);
    }

    /// Clears an occupied bin's bits if `is_empty`. The condition is unpredictable, so this is branchless.
    void clear_if(bool is_empty, unsigned bin) {
        const std::uint64_t word = words_[bin / 64] ^= std::uint64_t{is_empty} << (bin % 64);
        summary_ ^= std::uint64_t{word == 0} << (bin / 64);
    }

private:
    static constexpr std::uint64_t size_words = bit(count / 64) - 1;

    std::uint64_t summary_ = 0;
    // The last word is for lists that are not size bins. `find_first_occupied` ignores it.
    std::uint64_t words_[count / 64 + 1]{};
};

}  // namespace ashlar::detail
