#include "allocator/defragmentation/defragmentation_planner.hpp"

#include <algorithm>
#include <chrono>

namespace ashlar::detail {

DefragmentationPlanner::DefragmentationPlanner(Core& core, const Scope& scope, double min_waste)
    : core_(core),
      scope_(scope),
      min_waste_(min_waste),
      visited_arenas_(core.settings.host),
      victims_(core.settings.host),
      destinations_(core.settings.host),
      evacuation_(core.settings.host) {}

Status DefragmentationPlanner::plan_moves(const MoveLimits& limits, MoveFilter may_move,
                                          HostArray<PlannedMove>& moves) {
    ASHLAR_TRY(check_move_limits(limits));
    using Stopwatch = std::chrono::steady_clock;
    const bool is_timed = limits.max_planning_ns != UINT64_MAX;
    const Stopwatch::time_point start = is_timed ? Stopwatch::now() : Stopwatch::time_point{};
    const auto is_time_exceeded = [&] {
        return is_timed &&
               static_cast<std::uint64_t>(std::chrono::nanoseconds(Stopwatch::now() - start).count()) >=
                   limits.max_planning_ns;
    };
    const auto fits_pass = [&](const AllocationRecord& record) {
        const bool fits = record.size <= limits.max_bytes && may_move(record);
        has_skipped_moves_ = has_skipped_moves_ || !fits;
        return fits;
    };

    // Planning is faster than moving, so that most passes have moves. The minimum covers a small block.
    constexpr std::uint64_t min_range_budget = 128;
    range_budget_ = (std::max)(min_range_budget, 2 * std::uint64_t{limits.max_moves});
    has_finished_ = false;
    MoveLimits remaining = limits;
    for (bool has_planned = false;; has_planned = true) {
        if (!arena_) ASHLAR_TRY(enter_next_arena());
        if (!arena_) break;
        const Guard guard(shard_->lock);
        const Result<bool> can_take_more = emit_moves(remaining, fits_pass, moves);
        ASHLAR_TRY(can_take_more);
        // A round of tail compaction uses the space that the previous round frees, so those moves must finish
        // first.
        if (!*can_take_more || range_budget_ == 0 || (tail_start_ && !moves.empty()) ||
            (has_planned && is_time_exceeded()))
            return {};
        // Cached ranges occupy space that moves could use. They are flushed incrementally, and not in the
        // pass that chooses the victims, to bound the time of each pass.
        if (!victims_.empty()) arena_->flush_cache(limits.max_moves);
        const Result<bool> found_more = plan_next(fits_pass);
        ASHLAR_TRY(found_more);
        if (!*found_more) leave_arena(true);
    }
    has_finished_ = moves.empty();
    if (has_finished_) stop();
    return {};
}

bool DefragmentationPlanner::should_plan_arena(const Arena& arena) const {
    if (!arena.key.is_movable || arena.defragmentation.is_being_planned ||
        !scope_.covers(arena.key.block_class))
        return false;
    if (scope_.needs_recreate_info && !arena.key.has_recreate_info && !arena.key.block_class.pool)
        return false;
    if (!arena.defragmentation.may_gain() || arena.get_block_count() < (arena.key.block_class.pool ? 1U : 2U))
        return false;
    const auto min_waste_bytes =
        static_cast<std::uint64_t>(min_waste_ * static_cast<double>(arena.get_block_bytes()));
    return arena.defragmentation.demand == ArenaDefragmentationState::Demand::requested ||
           (arena.get_hole_bytes() >= min_waste_bytes &&
            arena.defragmentation.freed_bytes >= min_waste_bytes);
}

Status DefragmentationPlanner::enter_next_arena() {
    Status status;
    core_.shards_.any([&](Shard& shard) {
        for (Arena& arena : shard.arenas) {
            if (!should_plan_arena(arena) ||
                std::count(visited_arenas_.begin(), visited_arenas_.end(), &arena) != 0)
                continue;
            status = visited_arenas_.push_back(&arena);
            if (!status) return true;
            shard_ = &shard;
            arena_ = &arena;
            arena.defragmentation.is_being_planned = true;
            arena.release_retained_block();
            for (Block* block : arena.get_blocks()) {
                if (block) block->is_excluded_from_run = false;
            }
            if (arena.get_block_count() == 1 && arena.key.block_class.pool) tail_start_ = 0;
            return true;
        }
        return false;
    });
    return status;
}

Status DefragmentationPlanner::choose_victims() {
    const HostArray<Block*>& blocks = arena_->get_blocks();
    ASHLAR_TRY(victims_.reserve(blocks.size()));
    std::uint64_t free_bytes = 0;
    for (const Block* block : blocks) {
        if (!block || block->role != Block::Role::open) continue;
        free_bytes += block->size - block->used_bytes;
        const float used_fraction = static_cast<float>(block->used_bytes) / static_cast<float>(block->size);
        if (block->pinned_allocation_count == 0 && !block->is_excluded_from_run)
            victims_.push_reserved({used_fraction, block->span});
    }
    std::sort(victims_.begin(), victims_.end());

    // Closing a victim removes its holes from `free_bytes`, and its allocations consume the rest of its size.
    std::size_t count = 0;
    for (const Victim& victim : victims_) {
        Block& block = *blocks[static_cast<std::size_t>(victim.second)];
        if (block.size > free_bytes) continue;
        free_bytes -= block.size;
        arena_->close(block, Block::Role::evacuation_pending);
        victims_[count++] = victim;
    }
    victims_.shrink_to(count);
    std::reverse(victims_.begin(), victims_.end());
    return {};
}

/// Returns false when the arena has nothing more to plan.
Result<bool> DefragmentationPlanner::plan_next(MoveFilter may_move) {
    if (!cursor_) {
        destinations_.clear();
        next_destination_index_ = 0;
        is_plan_discarded_ = false;
    }
    return tail_start_ ? plan_next_tail(may_move) : plan_next_block(may_move);
}

Result<bool> DefragmentationPlanner::plan_next_block(MoveFilter may_move) {
    if (victims_.empty()) ASHLAR_TRY(choose_victims());
    if (victims_.empty()) {
        arena_->flush_cache();
        ASHLAR_TRY(choose_victims());
    }
    if (victims_.empty()) return false;
    Block* block = get_current_victim(cursor_ ? Block::Role::evacuating : Block::Role::evacuation_pending);
    const Status planned = block ? continue_block_plan(*block, may_move) : Error::unknown_span;
    if (!planned) {
        discard_block_plan();
        if (planned.error() == Error::out_of_host_memory) return planned.error();
        if (block) block->is_excluded_from_run = true;
    }
    if (!cursor_) victims_.pop_back();
    return true;
}

/// Null if the block has been released or reopened since it had `role`.
Block* DefragmentationPlanner::get_current_victim(Block::Role role) const {
    Block* block = arena_->get_blocks()[static_cast<std::size_t>(victims_.back().second)];
    return block && block->role == role ? block : nullptr;
}

/// Reserves destinations for as many of the block's ranges as `range_budget_` allows.
Status DefragmentationPlanner::continue_block_plan(Block& block, MoveFilter may_move) {
    arena_->close(block, Block::Role::evacuating);
    cursor_ = find_resume_range();
    const auto plan_part = [&] {
        return evacuation_.plan_part(*arena_, block, cursor_, range_budget_, may_move, destinations_);
    };
    Status planned = plan_part();
    // Some holes were unusable, so too many blocks were closed. Reopen the fullest and retry.
    if (planned.error() == Error::no_space && arena_->reopen_pending_block()) planned = plan_part();
    if (planned.error() == Error::not_ready) {
        range_budget_ = 0;
        return {};
    }
    range_budget_ -= evacuation_.get_visited_range_count();
    if (planned && !cursor_) {
        ++totals_.emptied_blocks;
        totals_.emptied_bytes += block.size;
    }
    return planned;
}

/// The cursor's range may have been freed since the last pass. A planned source's range is always live.
RangeId DefragmentationPlanner::find_resume_range() const {
    if (cursor_ && arena_->get_placement().find(*cursor_)) return *cursor_;
    for (std::size_t index = destinations_.size(); index-- != 0;) {
        if (const AllocationRecord* source = destinations_[index]->next) return source->range;
    }
    return RangeId::none;
}

/// Reopens the block whose plan is incomplete, if there is one. `emit_moves` releases its destinations.
void DefragmentationPlanner::discard_block_plan() {
    if (!std::exchange(cursor_, std::nullopt)) return;
    if (Block* block = get_current_victim(Block::Role::evacuating)) arena_->reopen(*block);
    is_plan_discarded_ = true;
}

/// The first round moves the allocations above offset `used_bytes`. Each later round takes the upper half of
/// the remaining tail, and moves it into the space that earlier rounds have freed.
Result<bool> DefragmentationPlanner::plan_next_tail(MoveFilter may_move) {
    if (arena_->get_block_count() != 1) return false;
    arena_->flush_cache();
    Block& block = **std::find_if(arena_->get_blocks().begin(), arena_->get_blocks().end(),
                                  [](Block* candidate) { return candidate; });
    std::uint64_t last_start = 0;
    arena_->for_each_record(block, [&](const AllocationRecord& record, const Segment& segment) {
        if (record.pin_count == 0) last_start = segment.offset;
    });
    if (last_start <= *tail_start_ || block.role != Block::Role::open) return false;
    const std::uint64_t from = *tail_start_ == 0 ? (std::min)(block.used_bytes, last_start)
                                                 : *tail_start_ + (last_start - *tail_start_ + 1) / 2;

    ASHLAR_TRY(arena_->get_placement().close_span(block.span, from));
    const Status planned = evacuation_.plan_tail(*arena_, block, from, may_move, destinations_);
    arena_->reopen(block);
    ASHLAR_TRY(planned);
    tail_start_ = from;
    return true;
}

/// Appends planned moves within the `remaining` limits. Returns whether the pass can take more.
Result<bool> DefragmentationPlanner::emit_moves(MoveLimits& remaining, MoveFilter may_move,
                                                HostArray<PlannedMove>& moves) {
    if (cursor_) return true;
    for (; next_destination_index_ < destinations_.size(); ++next_destination_index_) {
        AllocationRecord& destination = *destinations_[next_destination_index_];
        AllocationRecord* source = destination.next;
        if (source && (is_plan_discarded_ || source->pin_count != 0 || !may_move(*source))) {
            cancel_evacuation(*source->block);
            cancel_planned_move(*std::exchange(source, nullptr));
        }
        if (!source) {
            if (range_budget_ == 0) return false;
            --range_budget_;
            arena_->release(destination);
            continue;
        }
        if (remaining.max_moves == 0 || source->size > remaining.max_bytes) return false;
        ASHLAR_TRY(
            moves.push_back({source, &destination, arena_->get_placement().find(destination.range)->size}));
        source->set_state(AllocationRecord::State::move_in_progress);
        destination.block->is_excluded_from_run = true;
        --remaining.max_moves;
        remaining.max_bytes -= source->size;
    }
    return remaining.max_moves != 0 && remaining.max_bytes != 0;
}

/// Reopens a block of which one allocation cannot move.
void DefragmentationPlanner::cancel_evacuation(Block& block) {
    if (block.role != Block::Role::evacuating) return;
    block.arena->reopen(block);
    block.is_excluded_from_run = true;
    --totals_.emptied_blocks;
    totals_.emptied_bytes -= block.size;
}

void DefragmentationPlanner::leave_arena(bool is_finished) {
    discard_block_plan();
    for (; next_destination_index_ < destinations_.size(); ++next_destination_index_) {
        AllocationRecord& destination = *destinations_[next_destination_index_];
        if (AllocationRecord* source = destination.next) {
            cancel_evacuation(*source->block);
            cancel_planned_move(*source);
        }
        arena_->release(destination);
    }
    for (Block* block : arena_->get_blocks()) {
        if (block && block->role == Block::Role::evacuation_pending) arena_->reopen(*block);
    }
    // With other limits or filters, skipped moves could succeed, so an explicit run plans the arena again.
    if (is_finished) arena_->defragmentation.on_run_finished(has_skipped_moves_);
    has_skipped_moves_ = false;
    arena_->defragmentation.is_being_planned = false;
    arena_ = nullptr;
    victims_.clear();
    tail_start_.reset();
}

void DefragmentationPlanner::stop() {
    if (arena_) {
        const Guard guard(shard_->lock);
        leave_arena(false);
    }
    if (!visited_arenas_.empty()) core_.reclaimer_.release_excess();
    visited_arenas_.clear();
}

void DefragmentationPlanner::restart_run() {
    core_.shards_.for_each_arena([&](Arena& arena) {
        if (std::count(visited_arenas_.begin(), visited_arenas_.end(), &arena) != 0)
            arena.defragmentation.demand = ArenaDefragmentationState::Demand::requested;
    });
    stop();
}

bool DefragmentationPlanner::commit(const PlannedMove& move) {
    AllocationRecord& source = *move.source;
    const auto lock = core_.lock_record(source);
    move.destination->set_state(AllocationRecord::State::retired);
    if (source.get_state() == AllocationRecord::State::freed_during_move) {
        source.set_state(AllocationRecord::State::retired);
        return false;
    }
    Arena::swap_ranges(source, *move.destination);
    source.block->arena->set_binding_count(source, move.destination->binding_count);
    // Its mapping may be a counted one in the new block.
    if (move.destination->needs_cleanup) source.needs_cleanup = true;
    source.set_state(AllocationRecord::State::live);
    ++totals_.moves;
    totals_.moved_bytes += source.size;
    return true;
}

bool DefragmentationPlanner::cancel(const PlannedMove& move) {
    AllocationRecord& source = *move.source;
    const auto lock = core_.lock_record(source);
    move.destination->set_state(AllocationRecord::State::retired);
    const bool has_owner = source.get_state() == AllocationRecord::State::move_in_progress;
    source.set_state(has_owner ? AllocationRecord::State::live : AllocationRecord::State::retired);
    if (has_owner) cancel_evacuation(*source.block);
    has_skipped_moves_ = has_skipped_moves_ || has_owner;
    return has_owner;
}

void DefragmentationPlanner::revert(const PlannedMove& move) {
    AllocationRecord& source = *move.source;
    const auto lock = core_.lock_record(source);
    Arena::swap_ranges(source, *move.destination);
    cancel_evacuation(*source.block);
    --totals_.moves;
    totals_.moved_bytes -= source.size;
}

}  // namespace ashlar::detail
