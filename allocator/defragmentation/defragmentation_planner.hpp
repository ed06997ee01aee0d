#pragma once

#include "allocator/common/scope.hpp"
#include "allocator/core/core.hpp"
#include "allocator/defragmentation/evacuation.hpp"

namespace ashlar::detail {

struct PlannedMove {
    AllocationRecord* source;
    AllocationRecord* destination;  // owns the target range; after `commit`, the old range
    std::uint64_t range_size;       // of the destination, with its rounding
};

inline Status check_move_limits(const MoveLimits& limits) {
    if (limits.max_bytes != 0 && limits.max_moves != 0) return {};
    return make_failure(Error::zero_size, "max_bytes is {}, and max_moves is {}", limits.max_bytes,
                        limits.max_moves);
}

/// Plans move lists, one arena at a time. It closes the emptiest blocks, as many as fit into the holes of the
/// others, and plans them one by one as passes request moves. Closed blocks receive no allocations, so
/// nothing moves twice in a run. A block's plan may take several passes, and its moves are emitted only once
/// the plan is complete. A pool's only block is compacted towards its start instead.
///
/// Other threads may allocate and free throughout; the planner itself is used by one at a time.
class DefragmentationPlanner {
public:
    /// An arena is skipped while its holes are less than `min_waste` of its bytes.
    DefragmentationPlanner(Core& core, const Scope& scope, double min_waste);
    DefragmentationPlanner(const DefragmentationPlanner&) = delete;
    DefragmentationPlanner& operator=(const DefragmentationPlanner&) = delete;
    ~DefragmentationPlanner() { stop(); }

    /// Appends moves, whose sources are in state `move_in_progress` until each is committed or cancelled. The
    /// list may be empty before the run has finished. After it has finished, the next call starts a new run.
    Status plan_moves(const MoveLimits& limits, MoveFilter may_move, HostArray<PlannedMove>& moves);
    bool is_running() const { return !visited_arenas_.empty(); }
    bool has_finished() const { return has_finished_; }
    /// Cancels the planned moves, and reopens the blocks that were not emptied. No move may be in progress.
    void stop();
    /// Stops, and makes the next run plan the arenas of this run again.
    void restart_run();

    /// Both return false if the source was freed during the move, and the caller must then retire it. The
    /// caller always retires the destination.
    bool commit(const PlannedMove& move);
    bool cancel(const PlannedMove& move);
    /// Reverts a commit whose destination has not been released.
    void revert(const PlannedMove& move);

    const MoveTotals& get_totals() const { return totals_; }

private:
    using Victim = std::pair<float, SpanId>;  // a block's used fraction, and its span

    bool should_plan_arena(const Arena& arena) const;
    Status enter_next_arena();
    Status choose_victims();
    Result<bool> plan_next(MoveFilter may_move);
    Result<bool> plan_next_block(MoveFilter may_move);
    Status continue_block_plan(Block& block, MoveFilter may_move);
    RangeId find_resume_range() const;
    Block* get_current_victim(Block::Role role) const;
    void discard_block_plan();
    Result<bool> plan_next_tail(MoveFilter may_move);
    Result<bool> emit_moves(MoveLimits& remaining, MoveFilter may_move, HostArray<PlannedMove>& moves);
    void leave_arena(bool is_finished);
    void cancel_evacuation(Block& block);

    Core& core_;
    const Scope scope_;
    const double min_waste_;
    bool has_finished_ = false;
    MoveTotals totals_;

    HostArray<const Arena*> visited_arenas_;  // in this run; compared, never read
    Shard* shard_ = nullptr;
    Arena* arena_ = nullptr;
    bool has_skipped_moves_ = false;
    HostArray<Victim> victims_;                  // the emptiest last
    std::optional<std::uint64_t> tail_start_;    // in a pool's only block
    HostArray<AllocationRecord*> destinations_;  // of the block being emptied
    std::size_t next_destination_index_ = 0;
    std::optional<RangeId>
        cursor_;  // the last planned range, while the plan of `victims_.back()` is incomplete
    bool is_plan_discarded_ = false;  // `destinations_` are to be released
    std::uint64_t range_budget_ = 0;  // how many more ranges this pass may plan or release
    Evacuation evacuation_;
};

}  // namespace ashlar::detail
