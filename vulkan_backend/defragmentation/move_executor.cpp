#include "vulkan_backend/defragmentation/move_executor.hpp"

#include "vulkan_backend/context/debug_checks.hpp"
#include "vulkan_backend/context/recreate_info.hpp"
#include "vulkan_backend/context/resource_lifetime.hpp"

namespace ashlar::detail {

MoveExecutor::MoveExecutor(Context& context, const Scope& scope, double min_waste, bool defers_release)
    : context_(context),
      planner_(context.core, scope, min_waste),
      defers_release_(defers_release),
      planned_moves_(context.get_host()),
      moves_(context.get_host()) {}

MoveExecutor::~MoveExecutor() {
    is_busy = true;
    if (is_open_) cancel_pass();
    planner_.stop();
}

Result<MoveList> MoveExecutor::begin_pass(const MoveLimits& limits, MoveFilter may_move) {
    const auto may_move_now = [&](const AllocationRecord& record) {
        return !context_.is_in_flight(record) && !record.is_owner_released() && may_move(record);
    };
    return begin_pass(
        [&](HostArray<PlannedMove>& moves) { return planner_.plan_moves(limits, may_move_now, moves); });
}

Result<MoveList> MoveExecutor::begin_pass(PlanMoves plan_moves) {
    if (is_open_) return Error::pass_open;
    planned_moves_.clear();
    moves_.clear();
    Status status = plan_moves(planned_moves_);
    if (status) status = moves_.reserve(planned_moves_.size());
    for (std::size_t index = 0; status && index < planned_moves_.size(); ++index) {
        status = prepare(planned_moves_[index]);
        moves_.push_reserved(
            {{context_, *planned_moves_[index].source}, {context_, *planned_moves_[index].destination}});
    }
    if (!status) {
        cancel_pass();
        return status.get_failure();
    }
    is_open_ = true;
    return MoveList{moves_.data(), moves_.size()};
}

/// Gives the destination the source's mappings, a canary and an identical resource.
Status MoveExecutor::prepare(const PlannedMove& move) {
    const AllocationRecord& source = *move.source;
    AllocationRecord& destination = *move.destination;
    if (source.is_kept_mapped) ASHLAR_TRY(context_.core.keep_mapped(destination));
    ASHLAR_TRY(match_map_count(move));
    ASHLAR_TRY(set_canary(context_, destination));
    if (!source.recreate_info) return {};

    const Driver& driver = context_.driver;
    if (source.kind == ResourceKind::buffer) {
        const Result<VkBuffer> buffer = driver.create(get_buffer_info(source));
        ASHLAR_TRY(buffer);
        destination.resource = wrap_buffer(*buffer);
    } else {
        const Result<VkImage> image = driver.create(get_image_info(source));
        ASHLAR_TRY(image);
        destination.resource = wrap_image(*image);
    }
    // Without maintenance4, identical images may have different alignments.
    if (padding_for(destination.offset,
                    driver.get_requirements(source.kind, destination.resource).memory.alignment) != 0)
        return make_failure(Error::bad_alignment, "the recreated resource does not accept offset {}",
                            destination.offset);
    if (source.name) driver.set_debug_name(destination, source.name);
    return context_.memory.bind(source.kind, destination.resource, destination, destination.offset);
}

/// Gives the destination the source's `map_count`, so that their ranges can be swapped.
Status MoveExecutor::match_map_count(const PlannedMove& move) {
    AllocationRecord& destination = *move.destination;
    const std::uint16_t required_count = move.source->map_count.load(std::memory_order_relaxed);
    const std::uint16_t current_count = destination.map_count.load(std::memory_order_relaxed);
    if (required_count == current_count) return {};
    if (required_count > current_count) {
        ASHLAR_TRY(
            context_.memory.map(destination, static_cast<std::uint32_t>(required_count - current_count)));
    } else {
        context_.memory.unmap(destination, static_cast<std::uint32_t>(current_count - required_count));
    }
    destination.map_count.store(required_count, std::memory_order_relaxed);
    destination.needs_cleanup = true;
    return {};
}

/// Returns whether the move was committed.
bool MoveExecutor::finish_move(const PlannedMove& move, bool is_copied) {
    AllocationRecord& source = *move.source;
    const bool was_recorded = is_copied && defers_release_;
    // After the commit, another thread may free the source, so the event precedes it. If the commit then
    // fails, a second event reverts the first.
    const bool is_announced = is_copied && source.has_owner();
    if (is_announced) notify_moved(context_, source, source, *move.destination);
    // Only VMA's interface can map or unmap an allocation in an open move list.
    is_copied = is_copied && match_map_count(move);
    if (was_recorded && source.recreate_info)
        source.recreate_info->last_move_epoch = context_.epochs.get_current_epoch();

    const bool has_owner = is_copied ? planner_.commit(move) : planner_.cancel(move);
    if (is_announced && !(is_copied && has_owner)) notify_moved(context_, source, *move.destination, source);
    if (!has_owner) retire_record(context_, source, defers_release_);
    retire_record(context_, *move.destination, was_recorded);
    return is_copied && has_owner;
}

Status MoveExecutor::end_pass() {
    if (!std::exchange(is_open_, false)) return Error::no_open_pass;
    std::size_t committed_count = 0;
    for (std::size_t index = 0; index < planned_moves_.size(); ++index) {
        if (finish_move(planned_moves_[index], !moves_[index].is_skipped))
            planned_moves_[committed_count++] = planned_moves_[index];
    }
    planned_moves_.shrink_to(committed_count);
    return {};
}

void MoveExecutor::cancel_pass() {
    for (const PlannedMove& move : planned_moves_) finish_move(move, false);
    planned_moves_.clear();
    planner_.restart_run();
    is_open_ = false;
}

void MoveExecutor::revert_moves(const HostArray<PlannedMove>& moves) {
    for (const PlannedMove& move : moves) {
        static_cast<void>(match_map_count(move));  // an in-flight source's count can only have decreased
        notify_moved(context_, *move.source, *move.source, *move.destination);
        planner_.revert(move);
    }
    planner_.restart_run();
}

void MoveExecutor::release_empty_blocks_if_moved() {
    const std::uint64_t moves = planner_.get_totals().moves;
    if (std::exchange(move_count_at_last_release_, moves) != moves) context_.core.release_empty_blocks();
}

}  // namespace ashlar::detail
