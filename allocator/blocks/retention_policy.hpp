#pragma once

#include "allocator/common/settings.hpp"

#include <ashlar/detail/block.hpp>

#include <array>
#include <atomic>

namespace ashlar::detail {

inline constexpr std::uint64_t frames_per_second = 60;
inline constexpr std::uint64_t nanoseconds_per_frame = 1000000000 / frames_per_second;

constexpr Timestamp add_frames(Timestamp time, std::uint64_t frame_count) {
    return {time.frame + frame_count, time.nanoseconds + frame_count * nanoseconds_per_frame};
}

/// Whether either scale has reached `deadline`.
constexpr bool has_reached(Timestamp now, Timestamp deadline) {
    return now.frame >= deadline.frame || now.nanoseconds >= deadline.nanoseconds;
}

/// Decides when an empty block is freed. Each heap has three limits, and the oldest blocks go first. When a
/// block that a limit has evicted would have served a later request, that limit grows, so a recurring load
/// stops reaching the driver. The caller locks, except for `on_frame` and `get_time`.
class RetentionPolicy {
public:
    enum class Limit : std::uint8_t {
        timeout,   // on the time since a block became empty
        capacity,  // on the cached bytes
        peak,      // on the committed bytes when a block is added: the recent peak of the used bytes
    };

    explicit RetentionPolicy(const Settings& settings);

    /// Threads that race here only lose a frame.
    void on_frame() { frame_.store(get_frame() + 1, std::memory_order_relaxed); }
    Timestamp get_time() const;

    /// A block expires when either scale reaches the result.
    Timestamp compute_expiry(std::uint32_t heap, Timestamp emptied_at) const;
    /// The most bytes to cache. `used_bytes` is the size of the heap's blocks that are not cached.
    std::uint64_t compute_capacity(std::uint32_t heap, std::uint64_t used_bytes) const;
    /// The same when a new block is about to bring that size to `used_bytes`.
    std::uint64_t compute_capacity_below_peak(std::uint32_t heap, std::uint64_t used_bytes) const;
    /// Whether an arena may keep its only block while that is empty, given what all arenas keep.
    static bool may_retain_block(std::uint64_t size, std::uint64_t retained_bytes);

    void on_usage_changed(std::uint32_t heap, std::uint64_t used_bytes, Timestamp now);
    void on_block_evicted(std::uint32_t heap, const Block& block, Limit limit);
    /// A range of `range_size` needs a block of `block_size` from the driver.
    void on_cache_miss(std::uint32_t heap, std::uint64_t range_size, std::uint64_t block_size);

private:
    /// The blocks that one limit has evicted recently.
    struct Evictions {
        std::uint64_t bytes = 0;
        std::uint64_t max_size = 0;
        Timestamp last_emptied_at;
    };

    struct Heap {
        Evictions& get_evictions(Limit limit) { return evictions[static_cast<std::size_t>(limit)]; }

        std::uint64_t timeout_frames = 0;
        std::uint64_t extra_capacity_bytes = 0;
        std::uint64_t peak_used_bytes = 0;
        Timestamp peak_time;
        std::uint64_t extra_peak_bytes = 0;
        std::array<Evictions, 3> evictions;
    };

    std::uint64_t get_frame() const { return frame_.load(std::memory_order_relaxed); }
    bool is_minimal() const { return settings_.policy.footprint == Footprint::minimal; }

    const Settings& settings_;
    std::atomic<std::uint64_t> frame_{0};
    std::array<Heap, VK_MAX_MEMORY_HEAPS> heaps_;
};

}  // namespace ashlar::detail
