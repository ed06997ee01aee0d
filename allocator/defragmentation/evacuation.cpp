#include "allocator/defragmentation/evacuation.hpp"

#include <algorithm>

namespace ashlar::detail {

Status Evacuation::plan_part(Arena& arena, Block& block, std::optional<RangeId>& cursor,
                             std::uint64_t max_range_count, MoveFilter may_move,
                             HostArray<AllocationRecord*>& destinations) {
    ASHLAR_TRY(begin_collection(block, max_range_count));
    bool all_can_move = true;
    RangeId last_range = *cursor;
    std::optional<RangeId> next_cursor;
    ASHLAR_TRY(arena.get_placement().for_each_after(block.span, *cursor, [&](const Segment& segment) {
        if (segment.is_hole()) return true;
        if (visited_range_count_ == max_range_count) {
            next_cursor = last_range;
            return false;
        }
        last_range = segment.id;
        all_can_move = collect_source(segment, may_move);
        return all_can_move;
    }));
    if (!all_can_move) return Error::unsupported;
    // Skipping a hole costs about a quarter of planning an allocation.
    ASHLAR_TRY(
        commit_destinations(arena, allocate_destinations(arena, true, 4 * max_range_count), destinations));
    cursor = next_cursor;
    return {};
}

Status Evacuation::plan_tail(Arena& arena, Block& block, std::uint64_t from, MoveFilter may_move,
                             HostArray<AllocationRecord*>& destinations) {
    ASHLAR_TRY(begin_collection(block, block.allocation_count));
    arena.for_each_record(block, [&](const AllocationRecord& /*record*/, const Segment& segment) {
        if (segment.offset >= from) collect_source(segment, may_move);
    });
    return commit_destinations(arena, allocate_destinations(arena, false, UINT64_MAX), destinations);
}

Status Evacuation::begin_collection(const Block& block, std::uint64_t max_range_count) {
    visited_range_count_ = 0;
    sources_.clear();
    return sources_.reserve(static_cast<std::size_t>((std::min)(block.allocation_count, max_range_count)));
}

/// Appends a movable allocation. Returns false if it is neither retired nor cached, and cannot move.
bool Evacuation::collect_source(const Segment& segment, MoveFilter may_move) {
    ++visited_range_count_;
    auto& record = *static_cast<AllocationRecord*>(segment.owner);
    const AllocationRecord::State state = record.get_state();
    if (state == AllocationRecord::State::retired || state == AllocationRecord::State::cached) return true;
    if (state != AllocationRecord::State::live || record.pin_count != 0 || !may_move(record)) return false;
    sources_.push_reserved({&record, segment.size, nullptr});
    return true;
}

Evacuation::Run Evacuation::find_run(std::size_t first, std::size_t max_count) const {
    const std::uint64_t start = sources_[first].record->offset;
    Run run{first, 0, 0, 1};
    for (; run.count < max_count; ++run.count) {
        const Source& source = sources_[first + run.count];
        const std::uint64_t alignment = bit(source.record->alignment_log2);
        if (source.record->offset != start + run.size || padding_for(run.size, alignment) != 0) break;
        run.size += source.size;
        run.alignment = (std::max)(run.alignment, alignment);
    }
    return run;
}

Status Evacuation::allocate_destinations(Arena& arena, bool all_or_none,
                                         std::uint64_t max_skipped_hole_count) {
    runs_.clear();
    for (std::size_t first = 0; first < sources_.size(); first += runs_.back().count)
        ASHLAR_TRY(runs_.push_back(find_run(first, sources_.size() - first)));

    // Largest first: small runs then fill the remaining holes, and a block that does not fit fails early.
    std::sort(runs_.begin(), runs_.end(), [](const Run& lhs, const Run& rhs) {
        return lhs.size != rhs.size ? lhs.size > rhs.size : lhs.first > rhs.first;
    });
    // No hole is skipped twice, so a repeated call makes progress.
    const Placement& placement = arena.get_placement();
    const std::uint64_t skipped_before = placement.get_skipped_hole_count();
    for (const Run& run : runs_) {
        if (placement.get_skipped_hole_count() - skipped_before > max_skipped_hole_count)
            return Error::not_ready;
        ASHLAR_TRY(allocate_run(arena, run, all_or_none));
    }
    return {};
}

/// Allocates one range for the run, or else splits the run in half recursively.
Status Evacuation::allocate_run(Arena& arena, const Run& run, bool all_or_none) {
    const Status status = allocate_contiguous(arena, run);
    if (status.error() != Error::no_space) return status;
    if (run.count == 1) return all_or_none ? status : Status{};

    const std::size_t end = run.first + run.count;
    for (std::size_t first = run.first; first < end;) {
        const Run part = find_run(first, (std::min)((run.count + 1) / 2, end - first));
        ASHLAR_TRY(allocate_run(arena, part, all_or_none));
        first += part.count;
    }
    return {};
}

Status Evacuation::allocate_contiguous(Arena& arena, const Run& run) {
    Placement& placement = arena.get_placement();
    Result<Range> remainder = placement.allocate({run.size, run.alignment});
    ASHLAR_TRY(remainder);
    for (std::size_t index = run.first; index < run.first + run.count; ++index) {
        Source& source = sources_[index];
        Range range = *remainder;
        const bool is_last = index + 1 == run.first + run.count;
        if (!is_last) {
            remainder = placement.split(range.id, source.size);
            if (remainder) range.size -= remainder->size;
        }
        source.destination = remainder ? arena.create_move_destination(range, *source.record) : nullptr;
        if (source.destination) continue;

        static_cast<void>(placement.free(range.id));
        if (remainder && !is_last) static_cast<void>(placement.free(remainder->id));
        for (std::size_t previous = run.first; previous < index; ++previous)
            arena.release(*std::exchange(sources_[previous].destination, nullptr));
        // If `split` is unsupported, `no_space` makes the caller allocate smaller runs.
        return remainder || remainder.error() == Error::out_of_host_memory ? Error::out_of_host_memory
                                                                           : Error::no_space;
    }
    return {};
}

Status Evacuation::commit_destinations(Arena& arena, Status status,
                                       HostArray<AllocationRecord*>& destinations) {
    if (status) status = destinations.reserve(destinations.size() + sources_.size());
    for (const Source& source : sources_) {
        if (!source.destination) continue;
        if (!status) {
            arena.release(*source.destination);
            continue;
        }
        source.record->next = source.destination;
        source.destination->next = source.record;
        source.record->set_state(AllocationRecord::State::move_planned);
        destinations.push_reserved(source.destination);
    }
    return status;
}

}  // namespace ashlar::detail
