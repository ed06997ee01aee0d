#pragma once

#include "allocator/blocks/retention_policy.hpp"

namespace ashlar::detail {

/// Decides whether an image that merely prefers dedicated memory gets it. That costs two driver calls per
/// lifetime, so it stops for a size at which images keep being recreated. The caller locks.
class DedicationPolicy {
public:
    bool should_dedicate(std::uint64_t size, Timestamp now) {
        SizeHistory& history = histories_[highest_bit(size)];
        if (has_reached(now, add_frames(history.last_request, short_lifetime_frames)))
            history.cycle_count = 0;
        history.last_request = now;
        return history.cycle_count < max_cycle_count;
    }

    void on_block_freed(const Block& block, Timestamp now) {
        SizeHistory& history = histories_[highest_bit(block.size)];
        if (has_reached(now, add_frames(block.timestamp, short_lifetime_frames))) return;
        // Images that live side by side, such as those of a G-buffer, make one cycle.
        if (history.last_counted_serial >= block.serial) return;
        ++history.cycle_count;
        history.last_counted_serial = serial_;
    }

    /// Orders a new dedicated block among the frees.
    std::uint64_t get_next_serial() { return ++serial_; }

private:
    /// More than the resizes of a program's start.
    static constexpr std::uint32_t max_cycle_count = 3;
    static constexpr std::uint64_t short_lifetime_frames = 30 * frames_per_second;

    struct SizeHistory {
        Timestamp last_request;
        std::uint64_t last_counted_serial = 0;
        std::uint32_t cycle_count = 0;
    };

    std::uint64_t serial_ = 0;
    std::array<SizeHistory, 64> histories_;  // by the size's highest bit
};

}  // namespace ashlar::detail
