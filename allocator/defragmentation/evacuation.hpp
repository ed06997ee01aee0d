#pragma once

#include "allocator/arena/arena.hpp"

#include <optional>

namespace ashlar::detail {

/// Whether the caller can move this record within its limits.
using MoveFilter = FunctionRef<bool(const AllocationRecord&)>;

/// Reserves destinations for a block's allocations, and sets their state to `move_planned`. The caller holds
/// the shard's lock, and has closed the part of the block that is to be evacuated.
class Evacuation {
public:
    explicit Evacuation(const HostMemory& host) : sources_(host), runs_(host) {}

    /// Plans for each allocation among the `max_range_count` ranges after `cursor`, or for none:
    /// `unsupported` if one can't move, `no_space` if one fits in no hole, `not_ready` if the searches took
    /// too long and the call is to be repeated. Appends the destinations in the allocations' order, and
    /// advances `cursor`, or resets it at the end of the block.
    Status plan_part(Arena& arena, Block& block, std::optional<RangeId>& cursor,
                     std::uint64_t max_range_count, MoveFilter may_move,
                     HostArray<AllocationRecord*>& destinations);
    /// Plans for those allocations at or after `from` that fit below it.
    Status plan_tail(Arena& arena, Block& block, std::uint64_t from, MoveFilter may_move,
                     HostArray<AllocationRecord*>& destinations);
    /// Of the last call, whether it failed or not.
    std::uint64_t get_visited_range_count() const { return visited_range_count_; }

private:
    struct Source {
        AllocationRecord* record;
        std::uint64_t size;  // of its range
        AllocationRecord* destination;
    };

    /// Adjacent allocations that move together, so that one copy region covers them.
    struct Run {
        std::size_t first;
        std::size_t count;
        std::uint64_t size;
        std::uint64_t alignment;
    };

    Status begin_collection(const Block& block, std::uint64_t max_range_count);
    bool collect_source(const Segment& segment, MoveFilter may_move);
    Run find_run(std::size_t first, std::size_t max_count) const;
    Status allocate_destinations(Arena& arena, bool all_or_none, std::uint64_t max_skipped_hole_count);
    Status allocate_run(Arena& arena, const Run& run, bool all_or_none);
    Status allocate_contiguous(Arena& arena, const Run& run);
    Status commit_destinations(Arena& arena, Status status, HostArray<AllocationRecord*>& destinations);

    HostArray<Source> sources_;
    HostArray<Run> runs_;
    std::uint64_t visited_range_count_ = 0;
};

}  // namespace ashlar::detail
