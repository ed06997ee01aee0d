#pragma once

#include <ashlar/allocator_options.hpp>

#include "allocator/core/core.hpp"

#include <array>
#include <atomic>

namespace ashlar::detail {

/// Maps reports of GPU progress to epochs, and queues the records that wait for an epoch to complete.
/// Thread-safe.
class EpochTracker {
public:
    EpochTracker(Core& core, std::uint32_t timeline_count);

    /// Ends the current epoch, and returns the records whose epoch has completed.
    Result<RecordQueue> advance(std::uint32_t timeline, std::uint64_t recording, std::uint64_t completed);
    /// Ends the current epoch, marks all epochs as complete, and returns all queued records.
    RecordQueue drain();
    /// Queues a retired record until `epoch` completes. Returns false if it is complete already.
    bool defer_until(AllocationRecord& record, Epoch epoch);

    std::uint32_t get_timeline_count() const { return timeline_count_; }
    bool is_running() const { return is_running_.load(std::memory_order_acquire); }
    Epoch get_current_epoch() const { return current_epoch_.load(std::memory_order_acquire); }
    bool is_epoch_complete(Epoch epoch) const {
        return epoch <= completed_epoch_.load(std::memory_order_acquire);
    }
    /// Like `is_epoch_complete`, but `drain` does not count for a timeline that has reported. Buffer reuse
    /// tests this, because a loader may call `drain` while another queue is still rendering.
    bool is_reported_complete(Epoch epoch) const {
        return epoch <= reported_epoch_.load(std::memory_order_acquire);
    }

private:
    using TimelineValues = std::array<std::uint64_t, max_timelines>;
    static constexpr std::uint64_t unreported = UINT64_MAX;

    /// One or more ended epochs.
    struct Batch {
        Epoch last_epoch = 0;
        TimelineValues wait_values{};
        RecordQueue records;
    };

    void end_epoch();
    RecordQueue take_completed();
    Batch& get_batch(std::size_t age_index) {
        return batches_[(oldest_index_ + age_index) % max_batch_count];
    }

    Core& core_;
    Lock lock_;
    const std::uint32_t timeline_count_;
    TimelineValues recording_{};
    TimelineValues completed_{};
    std::atomic<bool> is_running_{false};
    std::atomic<Epoch> current_epoch_{1};
    std::atomic<Epoch> completed_epoch_{0};
    std::atomic<Epoch> reported_epoch_{0};

    // A ring buffer. When it is full, epochs merge into the newest batch, so `advance` never allocates.
    static constexpr std::size_t max_batch_count = 32;
    std::array<Batch, max_batch_count> batches_;
    std::size_t oldest_index_ = 0;
    std::size_t batch_count_ = 0;
};

}  // namespace ashlar::detail
