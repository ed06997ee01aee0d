#include "vulkan_backend/context/epoch_tracker.hpp"

#include <algorithm>

namespace ashlar::detail {

EpochTracker::EpochTracker(Core& core, std::uint32_t timeline_count)
    : core_(core), lock_(core.settings.is_shared_by_threads), timeline_count_(timeline_count) {
    std::fill_n(recording_.begin(), timeline_count, unreported);
}

ASHLAR_INLINE void EpochTracker::end_epoch() {
    if (batch_count_ < max_batch_count) ++batch_count_;
    Batch& batch = get_batch(batch_count_ - 1);
    // The queue is taken before the epoch is incremented, so a record that is deferred after a read of the
    // current epoch waits for at least that epoch.
    if (core_.has_deferred()) batch.records.append(core_.take_deferred());
    batch.last_epoch = get_current_epoch();
    current_epoch_.store(batch.last_epoch + 1, std::memory_order_release);
    batch.wait_values = recording_;
}

ASHLAR_INLINE RecordQueue EpochTracker::take_completed() {
    RecordQueue completed_records;
    for (; batch_count_ != 0; --batch_count_, oldest_index_ = (oldest_index_ + 1) % max_batch_count) {
        Batch& batch = batches_[oldest_index_];
        if (!std::equal(
                batch.wait_values.begin(), batch.wait_values.begin() + timeline_count_, completed_.begin(),
                [](std::uint64_t wait_value, std::uint64_t completed) { return wait_value <= completed; }))
            break;
        completed_records.append(std::exchange(batch.records, {}));
        reported_epoch_.store(batch.last_epoch, std::memory_order_release);
        if (!is_epoch_complete(batch.last_epoch))
            completed_epoch_.store(batch.last_epoch, std::memory_order_release);
    }
    return completed_records;
}

Result<RecordQueue> EpochTracker::advance(std::uint32_t timeline, std::uint64_t recording,
                                          std::uint64_t completed) {
    if (timeline >= timeline_count_)
        return make_failure(Error::bad_timeline, "timeline is {}, and AllocatorOptions::timelines is {}",
                            timeline, timeline_count_);
    // The completed value starts at 0, so work numbered 0 would always count as complete.
    if (timeline == 0 && recording == 0)
        return make_failure(Error::bad_timeline,
                            "recording is 0, and the work of timeline 0 is numbered from 1");
    if (recording == unreported) return make_failure(Error::size_overflow, "recording is UINT64_MAX");
    if (completed > recording)
        return make_failure(Error::clock_ahead, "completed is {}, and recording is {}", completed, recording);

    const Guard guard(lock_);
    if (recording_[timeline] == unreported) {
        // The first reported work may use resources that were dropped before the report.
        recording_[timeline] = recording;
        for (Batch& batch : batches_)
            batch.wait_values[timeline] = (std::min)(batch.wait_values[timeline], recording);
    }
    if (recording < recording_[timeline] || completed < completed_[timeline])
        return make_failure(Error::clock_backwards, "recording is {} after {}, and completed is {} after {}",
                            recording, recording_[timeline], completed, completed_[timeline]);

    end_epoch();
    is_running_.store(true, std::memory_order_release);
    recording_[timeline] = recording;
    completed_[timeline] = completed;
    return take_completed();
}

RecordQueue EpochTracker::drain() {
    const Guard guard(lock_);
    end_epoch();
    completed_epoch_.store(get_current_epoch() - 1, std::memory_order_release);
    RecordQueue completed_records;
    for (std::size_t index = 0; index < batch_count_; ++index) {
        Batch& batch = get_batch(index);
        completed_records.append(std::exchange(batch.records, {}));
        // A timeline that has never reported has no other way to complete.
        std::replace(batch.wait_values.begin(), batch.wait_values.end(), unreported, std::uint64_t{0});
    }
    completed_records.append(take_completed());
    return completed_records;
}

bool EpochTracker::defer_until(AllocationRecord& record, Epoch epoch) {
    if (is_epoch_complete(epoch)) return false;
    const Guard guard(lock_);
    if (is_epoch_complete(epoch)) return false;
    record.set_state(AllocationRecord::State::retired);
    for (std::size_t index = 0; index < batch_count_; ++index) {
        if (get_batch(index).last_epoch < epoch) continue;
        get_batch(index).records.push(record);
        return true;
    }
    core_.defer(record);
    return true;
}

}  // namespace ashlar::detail
