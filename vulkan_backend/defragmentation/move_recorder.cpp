#include "vulkan_backend/defragmentation/move_recorder.hpp"

namespace ashlar::detail {

MoveRecorder::MoveRecorder(MoveExecutor& executor, std::uint32_t queue_family)
    : executor_(executor),
      context_(executor.get_context()),
      commands_(context_),
      queue_family_(queue_family),
      queue_limits_(query_queue_limits(context_.driver, queue_family).value_or(QueueLimits{})),
      history_(context_.get_host()) {}

Status MoveRecorder::check_functions(const Functions& vk) {
    ASHLAR_REQUIRE_FUNCTION(vk, vkCmdPipelineBarrier);
    ASHLAR_REQUIRE_FUNCTION(vk, vkCmdCopyBuffer);
    ASHLAR_REQUIRE_FUNCTION(vk, vkCmdCopyImage);
    return {};
}

MoveLimits MoveRecorder::apply_default_limits(MoveLimits limits) {
    // Each move creates and binds a resource, so `max_bytes` alone does not bound the time of a step.
    constexpr std::uint32_t default_max_moves = 256;
    if (limits.max_moves == MoveLimits{}.max_moves) limits.max_moves = default_max_moves;
    return limits;
}

Status MoveRecorder::check_can_record(VkCommandBuffer commands) const {
    if (!commands) return make_failure(Error::missing_handle, "commands");
    // Without `advance`, no epoch completes and the old resources would never be destroyed.
    return context_.epochs.is_running() ? Error::none : Error::clock_stopped;
}

bool MoveRecorder::can_move(const AllocationRecord& record) const {
    if (!record.recreate_info || !is_accessible_from_queue_family(record, queue_family_)) return false;
    // Multisampled depth and stencil need a graphics queue: vkCmdCopyImage-commandBuffer-12449.
    if (queue_limits_.can_copy_depth_stencil || record.kind == ResourceKind::buffer) return true;
    const VkImageCreateInfo& info = get_image_info(record);
    return info.samples == VK_SAMPLE_COUNT_1_BIT || get_aspects(info.format) == VK_IMAGE_ASPECT_COLOR_BIT;
}

Status MoveRecorder::record_pass(VkCommandBuffer commands, OnMoved on_moved) {
    const HostArray<PlannedMove>& moves = executor_.get_planned_moves();
    const Epoch epoch = context_.epochs.get_current_epoch();
    Status prepared = history_.reserve((epoch == history_epoch_ ? history_.size() : 0) + moves.size());
    if (prepared) prepared = commands_.prepare(moves);
    if (!prepared) {
        executor_.cancel_pass();
        return prepared;
    }
    if (!moves.empty()) commands_.record(commands, moves);
    ASHLAR_TRY(executor_.end_pass());
    if (std::exchange(history_epoch_, epoch) != epoch) history_.clear();
    for (const PlannedMove& move : moves) history_.push_reserved(move);
    notify_moved(moves, on_moved);
    return {};
}

Status MoveRecorder::roll_back(OnMoved on_moved) {
    if (context_.epochs.is_epoch_complete(std::exchange(history_epoch_, 0))) return Error::no_open_pass;
    executor_.revert_moves(history_);
    notify_moved(history_, on_moved);
    // Only now, since this epoch defers the destruction of a source that is dropped meanwhile.
    for (const PlannedMove& move : history_) {
        if (move.source->recreate_info) move.source->recreate_info->last_move_epoch = 0;
    }
    return {};
}

/// The record of a source that was dropped since its move is still valid, because its destruction is
/// deferred.
void MoveRecorder::notify_moved(const HostArray<PlannedMove>& moves, OnMoved on_moved) const {
    for (const PlannedMove& move : moves) {
        const AllocationView old(context_, *move.destination);
        if (move.source->has_owner() && !move.source->is_owner_released())
            on_moved({{context_, *move.source}, old.buffer(), old.image()});
    }
}

}  // namespace ashlar::detail
