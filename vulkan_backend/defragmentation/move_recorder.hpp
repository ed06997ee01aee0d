#pragma once

#include <ashlar/defragmenter.hpp>

#include "vulkan_backend/defragmentation/move_commands.hpp"
#include "vulkan_backend/defragmentation/move_executor.hpp"
#include "vulkan_backend/device/queue_limits.hpp"

namespace ashlar::detail {

/// Completes an executor's pass in a command buffer: records the copies, commits the moves and notifies the
/// owners. `Defragmenter` and `Residency` differ only in how they plan the pass.
class MoveRecorder {
public:
    using OnMoved = Defragmenter::OnMoved;

    MoveRecorder(MoveExecutor& executor, std::uint32_t queue_family);

    static Status check_functions(const Functions& vk);
    static MoveLimits apply_default_limits(MoveLimits limits);
    Status check_can_record(VkCommandBuffer commands) const;
    /// Whether the resource can be recreated, and copied on the queue. The caller holds the shard's lock.
    bool can_move(const AllocationRecord& record) const;

    /// Ends the open pass. If it fails, the pass is cancelled, and nothing was recorded.
    Status record_pass(VkCommandBuffer commands, OnMoved on_moved);
    /// Reverts the passes of the latest epoch that has any, since `clear_history`.
    Status roll_back(OnMoved on_moved);
    void clear_history_of_earlier_epochs() {
        if (history_epoch_ != context_.epochs.get_current_epoch()) clear_history();
    }
    void clear_history() { history_epoch_ = 0; }

private:
    void notify_moved(const HostArray<PlannedMove>& moves, OnMoved on_moved) const;

    MoveExecutor& executor_;
    Context& context_;
    MoveCommands commands_;
    const std::uint32_t queue_family_;
    const QueueLimits queue_limits_;
    HostArray<PlannedMove> history_;  // the committed moves of `history_epoch_`
    Epoch history_epoch_ = 0;
};

}  // namespace ashlar::detail
