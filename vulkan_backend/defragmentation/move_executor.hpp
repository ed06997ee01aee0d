#pragma once

#include <ashlar/compactor.hpp>

#include "allocator/defragmentation/defragmentation_planner.hpp"
#include "base/reentry.hpp"
#include "vulkan_backend/context/context.hpp"

namespace ashlar::detail {

/// Executes the planner's moves, except for the copies: it prepares the destinations, swaps the ranges, and
/// retires the old ranges and resources.
class MoveExecutor {
public:
    /// Appends moves whose sources are in state `move_in_progress`, also if it fails.
    using PlanMoves = FunctionRef<Status(HostArray<PlannedMove>&)>;

    /// With `defers_release`, the copies may still be running when a pass ends.
    MoveExecutor(Context& context, const Scope& scope, double min_waste, bool defers_release);
    MoveExecutor(const MoveExecutor&) = delete;
    MoveExecutor& operator=(const MoveExecutor&) = delete;
    ~MoveExecutor();

    /// If it fails, no pass is open.
    Result<MoveList> begin_pass(const MoveLimits& limits, MoveFilter may_move);
    /// The same with the moves of another planner.
    Result<MoveList> begin_pass(PlanMoves plan_moves);
    /// Afterwards, `get_planned_moves` returns only the committed moves.
    Status end_pass();
    void cancel_pass();
    /// Releases the cached empty blocks if a move was committed since the last call. A run without moves must
    /// not flush the cache, since it may happen every frame.
    void release_empty_blocks_if_moved();
    /// Reverts committed moves. The destruction of their destinations must still be pending.
    void revert_moves(const HostArray<PlannedMove>& moves);
    /// Defers the release of old ranges if the allocator currently defers destruction.
    void update_release_mode() { defers_release_ = context_.defers_destruction(); }

    const HostArray<PlannedMove>& get_planned_moves() const { return planned_moves_; }
    DefragmentationPlanner& get_planner() { return planner_; }
    const DefragmentationPlanner& get_planner() const { return planner_; }
    Context& get_context() const { return context_; }

    /// For the `ReentryGuard` of each public call.
    bool is_busy = false;

private:
    Status prepare(const PlannedMove& move);
    Status match_map_count(const PlannedMove& move);
    bool finish_move(const PlannedMove& move, bool is_copied);

    Context& context_;
    DefragmentationPlanner planner_;
    bool defers_release_;
    bool is_open_ = false;
    HostArray<PlannedMove> planned_moves_;
    HostArray<Move> moves_;
    std::uint64_t move_count_at_last_release_ = 0;
};

}  // namespace ashlar::detail
