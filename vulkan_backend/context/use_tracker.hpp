// What `Residency` knows of each movable resource, and how `mark_used` reports to it.
#pragma once

#include <ashlar/detail/allocation_record.hpp>
#include <ashlar/memory_types.hpp>

#include <atomic>

namespace ashlar::detail {

/// The options that a resource's memory type follows from.
struct MemoryOptions {
    MemoryFlags flags;
    /// 0 for a resource that never migrates.
    std::uint32_t memory_types = 0;
    float priority = default_priority;
    Intent intent = Intent::gpu;
};

/// Only `Residency` accesses it, under the shard's lock. Frames count its steps from 1, and 0 means never.
struct MigrationHistory {
    static constexpr std::uint8_t no_type = UINT8_MAX;

    std::uint64_t creation_frame = 0;
    std::uint64_t promotion_frame = 0;
    std::uint64_t failed_demotion_frame = 0;
    std::uint64_t last_use_before_demotion = 0;  // until its next use
    std::uint8_t idle_frames = 0;                // learned from its reuse after a demotion
    bool was_demoted = false;
    bool was_promotion_unused = false;  // it was demoted again without a use
    bool has_types = false;             // the next two are computed on demand
    std::uint8_t device_type = no_type;
    std::uint8_t host_type = no_type;
};

struct ResidencyState {
    std::atomic<std::uint64_t> last_use_frame{0};
    std::atomic<bool> is_in_host_memory{false};

    // The node of the promotion queue. It may stay queued after the resource is destroyed, so a reader checks
    // `queued_record` under its shard's lock. Whoever has set `is_queued` owns the other fields.
    std::atomic<bool> is_queued{false};
    std::uint8_t queued_shard_index = 0;
    AllocationRecord* queued_record = nullptr;
    ResidencyState* next_queued = nullptr;
    std::uint64_t queued_frame = 0;

    MemoryOptions options;
    MigrationHistory history;
};

/// The frame counter, and a lock-free queue of the resources that were used in host memory. With that queue,
/// a step need not scan the resources for uses. Thread-safe.
class UseTracker {
public:
    void on_created(ResidencyState& state, const AllocationOptions& options, bool can_migrate,
                    bool is_device_local) {
        state.options = {options.flags, can_migrate ? options.memory_types : 0, options.priority,
                         options.intent};
        state.history = {frame_.load(std::memory_order_relaxed)};
        state.last_use_frame.store(0, std::memory_order_relaxed);
        state.is_in_host_memory.store(can_migrate && !is_device_local, std::memory_order_relaxed);
        if (can_migrate && !is_device_local) has_spilled_resources.store(true, std::memory_order_relaxed);
    }

    void mark_used(AllocationRecord& record, ResidencyState& state) {
        state.last_use_frame.store(frame_.load(std::memory_order_relaxed), std::memory_order_relaxed);
        if (!state.is_in_host_memory.load(std::memory_order_relaxed) ||
            state.is_queued.load(std::memory_order_relaxed) || state.is_queued.exchange(true))
            return;
        state.queued_record = &record;
        state.queued_shard_index = record.shard_index;
        state.next_queued = queue_.load(std::memory_order_relaxed);
        while (!queue_.compare_exchange_weak(state.next_queued, &state)) {
        }
    }

    /// Returns the frame that has ended.
    std::uint64_t end_frame() { return frame_.fetch_add(1, std::memory_order_relaxed); }
    std::uint64_t get_frame() const { return frame_.load(std::memory_order_relaxed); }
    /// The caller clears each node's `is_queued` when it is done with it.
    ResidencyState* take_queue() { return queue_.exchange(nullptr); }

    /// A resource that can migrate was created in host memory.
    std::atomic<bool> has_spilled_resources{false};
    std::atomic<bool> has_residency{false};

private:
    std::atomic<std::uint64_t> frame_{1};
    std::atomic<ResidencyState*> queue_{nullptr};
};

}  // namespace ashlar::detail
