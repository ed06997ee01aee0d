#pragma once

#include "vulkan_backend/context/context.hpp"

namespace ashlar::detail {

/// The ranges of staged writes that have not completed. An in-place write must not overlap them.
///
/// The ranges form sorted runs whose lengths are the bits of their count (Bentley and Saxe's logarithmic
/// method), so that any mix of insertions and queries is fast. Runs are sorted lazily, by a query.
class PendingWriteSet {
public:
    explicit PendingWriteSet(const Context& context) : epochs_(context.epochs), ranges_(context.get_host()) {}

    Status reserve_one() { return ranges_.reserve(ranges_.size() + 1); }
    void add(const AllocationRecord& buffer, std::uint64_t begin, std::uint64_t end);
    /// Assigns the current epoch to the ranges that were added since the last call.
    void mark_recorded();
    bool overlaps_range(const AllocationRecord& buffer, std::uint64_t begin, std::uint64_t end);

private:
    using Position = std::pair<std::uintptr_t, std::uint64_t>;  // a record, and an offset in its buffer
    static constexpr Epoch unrecorded = UINT64_MAX;

    struct Entry {
        Position begin;
        Position end;
        Position max_end;  // the maximum `end` of its run up to this entry
        Epoch epoch;
    };

    static Position make_position(const AllocationRecord& buffer, std::uint64_t offset) {
        return {reinterpret_cast<std::uintptr_t>(&buffer), offset};
    }
    void remove_completed();

    const EpochTracker& epochs_;
    HostArray<Entry> ranges_;
    std::size_t sorted_count_ = 0;  // the runs that end at or before this are sorted
    Epoch oldest_epoch_ = unrecorded;
};

}  // namespace ashlar::detail
