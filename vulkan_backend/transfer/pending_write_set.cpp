#include "vulkan_backend/transfer/pending_write_set.hpp"

namespace ashlar::detail {

void PendingWriteSet::add(const AllocationRecord& buffer, std::uint64_t begin, std::uint64_t end) {
    ranges_.push_reserved({make_position(buffer, begin), make_position(buffer, end), {}, unrecorded});
}

void PendingWriteSet::mark_recorded() {
    remove_completed();
    const Epoch now = epochs_.get_current_epoch();
    for (Entry& range : ranges_) range.epoch = (std::min)(range.epoch, now);
    oldest_epoch_ = (std::min)(oldest_epoch_, now);
}

void PendingWriteSet::remove_completed() {
    if (!epochs_.is_epoch_complete(oldest_epoch_)) return;
    const auto is_complete = [&](const Entry& range) { return epochs_.is_epoch_complete(range.epoch); };
    ranges_.erase(std::remove_if(ranges_.begin(), ranges_.end(), is_complete), ranges_.end());
    sorted_count_ = 0;
    oldest_epoch_ = unrecorded;
    for (const Entry& range : ranges_) oldest_epoch_ = (std::min)(oldest_epoch_, range.epoch);
}

bool PendingWriteSet::overlaps_range(const AllocationRecord& buffer, std::uint64_t begin, std::uint64_t end) {
    remove_completed();
    bool has_overlap = false;
    for (std::size_t run_end = ranges_.size(); run_end != 0; run_end &= run_end - 1) {
        Entry* const first = ranges_.begin() + (run_end & (run_end - 1));
        Entry* const last = ranges_.begin() + run_end;
        if (run_end > sorted_count_) {
            std::sort(first, last, [](const Entry& lhs, const Entry& rhs) { return lhs.begin < rhs.begin; });
            Position max_end{};
            for (Entry* range = first; range != last; ++range)
                range->max_end = max_end = (std::max)(max_end, range->end);
        }
        const Entry* beyond = std::partition_point(
            first, last, [&](const Entry& range) { return range.begin < make_position(buffer, end); });
        has_overlap = has_overlap || (beyond != first && beyond[-1].max_end > make_position(buffer, begin));
    }
    sorted_count_ = ranges_.size();
    return has_overlap;
}

}  // namespace ashlar::detail
