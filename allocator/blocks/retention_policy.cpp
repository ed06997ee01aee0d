#include "allocator/blocks/retention_policy.hpp"

#include <algorithm>
#include <chrono>
#include <ctime>
#include <utility>

namespace ashlar {

std::uint64_t TimeSource::read_steady_clock(void* /*context*/) {
#ifdef CLOCK_MONOTONIC_COARSE
    // Each frame call may read it. This clock is several times cheaper, and milliseconds are precise enough.
    timespec now{};
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    const auto time = std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec);
#else
    const std::chrono::nanoseconds time = std::chrono::steady_clock::now().time_since_epoch();
#endif
    return static_cast<std::uint64_t>(time.count());
}

namespace detail {
namespace {

/// Covers bursts that recur within 30 s with a margin, and empties the cache within an idle minute.
constexpr std::uint64_t max_timeout_frames = 45 * frames_per_second;
/// A first block for each of 16 shards, and half as many again.
constexpr std::uint64_t max_retained_bytes = 48 * mib;

bool is_recent(Timestamp time, Timestamp now) {
    return !has_reached(now, add_frames(time, max_timeout_frames));
}

std::uint64_t count_frames_between(Timestamp start, Timestamp end) {
    return (std::max)(saturating_sub(end.frame, start.frame),
                      saturating_sub(end.nanoseconds, start.nanoseconds) / nanoseconds_per_frame);
}

}  // namespace

RetentionPolicy::RetentionPolicy(const Settings& settings) : settings_(settings) {
    const VkPhysicalDeviceMemoryProperties& memory = settings.types.properties();
    const bool is_memory_scarce = is_minimal() || settings.types.is_unified();
    for (std::uint32_t heap = 0; heap < memory.memoryHeapCount; ++heap) {
        // A driver takes about 15 times as long per byte for host memory, since it pins the pages.
        const bool is_host = (memory.memoryHeaps[heap].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) == 0;
        const std::uint64_t seconds = is_host ? 15 : 10;
        heaps_[heap].timeout_frames = (is_memory_scarce ? 2 : seconds) * frames_per_second;
    }
}

Timestamp RetentionPolicy::get_time() const {
    const TimeSource& source = settings_.policy.time_source;
    return {get_frame(), source.get_nanoseconds ? source.get_nanoseconds(source.context) : 0};
}

Timestamp RetentionPolicy::compute_expiry(std::uint32_t heap, Timestamp emptied_at) const {
    return add_frames(emptied_at, heaps_[heap].timeout_frames);
}

std::uint64_t RetentionPolicy::compute_capacity(std::uint32_t heap, std::uint64_t used_bytes) const {
    if (is_minimal()) return (std::max)(8 * mib, used_bytes / 5);
    const std::uint64_t extra_bytes = heaps_[heap].extra_capacity_bytes;
    if (settings_.types.is_unified()) return 64 * mib + extra_bytes;
    // A program that reports no frames may never call again, so that nothing would expire.
    return get_frame() == 0 ? 256 * mib - max_retained_bytes + extra_bytes : UINT64_MAX;
}

std::uint64_t RetentionPolicy::compute_capacity_below_peak(std::uint32_t heap,
                                                           std::uint64_t used_bytes) const {
    const Heap& state = heaps_[heap];
    const std::uint64_t margin = is_minimal() ? 0 : 16 * mib + state.extra_peak_bytes;
    const std::uint64_t peak_bytes = is_recent(state.peak_time, get_time()) ? state.peak_used_bytes : 0;
    return saturating_sub(peak_bytes, used_bytes) + margin;
}

bool RetentionPolicy::may_retain_block(std::uint64_t size, std::uint64_t retained_bytes) {
    return size <= 2 * mib && retained_bytes + size <= max_retained_bytes;
}

void RetentionPolicy::on_usage_changed(std::uint32_t heap, std::uint64_t used_bytes, Timestamp now) {
    Heap& state = heaps_[heap];
    if (used_bytes < state.peak_used_bytes && is_recent(state.peak_time, now)) return;
    state.peak_used_bytes = used_bytes;
    state.peak_time = now;
}

void RetentionPolicy::on_block_evicted(std::uint32_t heap, const Block& block, Limit limit) {
    Heap& state = heaps_[heap];
    Evictions& evictions = state.get_evictions(limit);
    if (!is_recent(evictions.last_emptied_at, block.timestamp)) evictions = {};
    evictions = {evictions.bytes + block.size, (std::max)(evictions.max_size, block.size), block.timestamp};
    if (limit != Limit::timeout) return;
    // No demand has needed these bytes for a whole timeout.
    for (std::uint64_t* bytes :
         {&state.peak_used_bytes, &state.extra_peak_bytes, &state.extra_capacity_bytes})
        *bytes = saturating_sub(*bytes, block.size);
}

void RetentionPolicy::on_cache_miss(std::uint32_t heap, std::uint64_t range_size, std::uint64_t block_size) {
    if (is_minimal()) return;
    Heap& state = heaps_[heap];
    const Timestamp now = get_time();
    const auto would_have_hit = [&](const Evictions& evictions) {
        return range_size <= evictions.max_size && is_recent(evictions.last_emptied_at, now);
    };
    if (Evictions& evictions = state.get_evictions(Limit::timeout); would_have_hit(evictions)) {
        const std::uint64_t interval =
            count_frames_between(std::exchange(evictions, {}).last_emptied_at, now);
        state.timeout_frames = std::clamp(interval + interval / 2, state.timeout_frames, max_timeout_frames);
    }
    // Only the new block's bytes have recurred, however many were evicted and however small the range is.
    const auto take_missed_bytes = [&](Limit limit) {
        Evictions& evictions = state.get_evictions(limit);
        const std::uint64_t bytes = would_have_hit(evictions) ? (std::min)(evictions.bytes, block_size) : 0;
        evictions.bytes -= bytes;
        return bytes;
    };
    state.extra_capacity_bytes += take_missed_bytes(Limit::capacity);
    // This limit bounds the peak of the committed bytes, so it grows slowly.
    state.extra_peak_bytes += take_missed_bytes(Limit::peak) / 4;
}

}  // namespace detail
}  // namespace ashlar
