#include "vulkan_backend/residency/promotion_queue.hpp"

namespace ashlar::detail {

PromotionQueue::~PromotionQueue() {
    while (first_) std::exchange(first_, first_->next_queued)->is_queued = false;
}

bool PromotionQueue::take_new_uses() {
    ResidencyState* const first_new = planner_.context.uses.take_queue();
    for (ResidencyState* state = first_new; state;) {
        ResidencyState* next = std::exchange(state->next_queued, first_);
        first_ = std::exchange(state, next);
        first_->queued_frame = planner_.get_frame();
    }
    return first_new != nullptr;
}

void PromotionQueue::for_each_candidate(Visit visit) {
    for (ResidencyState** link = &first_; *link;) {
        ResidencyState& state = **link;
        if (visit_entry(state, visit)) {
            link = &state.next_queued;
        } else {
            *link = state.next_queued;
            state.is_queued = false;
        }
    }
}

/// Returns whether the entry stays queued.
bool PromotionQueue::visit_entry(ResidencyState& state, Visit visit) const {
    Shard& shard = planner_.allocator.get_shard(state.queued_shard_index);
    const Guard guard(shard.lock);
    AllocationRecord& record = *state.queued_record;
    if (!record.has_owner() || !record.recreate_info || &record.recreate_info->residency != &state ||
        planner_.is_device_local(record.block->type))
        return false;
    const std::uint64_t last_use_frame = state.last_use_frame.load(std::memory_order_relaxed);
    if (planner_.get_frame() > last_use_frame + max_reuse_frames) return false;

    // A resource that is used at intervals must not become idle between its uses again.
    MigrationHistory& history = state.history;
    if (const std::uint64_t previous_use = std::exchange(history.last_use_before_demotion, 0);
        previous_use != 0) {
        const std::uint64_t interval = saturating_sub(state.queued_frame, previous_use);
        const std::uint64_t idle_frames = (std::max)(2 * interval, std::uint64_t{history.idle_frames});
        history.idle_frames = static_cast<std::uint8_t>(interval <= max_reuse_frames ? idle_frames : 0);
    }

    const Mobility mobility = planner_.get_mobility(record);
    if (mobility == Mobility::movable)
        visit(planner_.make_candidate(shard, record),
              !history.was_promotion_unused || last_use_frame > state.queued_frame);
    return mobility != Mobility::fixed;
}

}  // namespace ashlar::detail
