#include <ashlar/residency.hpp>

#include "vulkan_backend/residency/heap_balancer.hpp"
#include "vulkan_backend/residency/promotion_queue.hpp"

namespace ashlar {

void AllocationView::mark_used() const {
    if (record_ && record_->recreate_info)
        context_->uses.mark_used(*record_, record_->recreate_info->residency);
}

class Residency::State {
public:
    State(detail::Context& context, const ResidencyOptions& options)
        : executor(context, {}, 0, true),
          recorder(executor, options.queue_family),
          context_(context),
          options_(options),
          planner_(context, recorder, options),
          promotions_(planner_),
          balancers_(context.get_host()) {}
    State(const State&) = delete;
    State& operator=(const State&) = delete;
    ~State() { context_.uses.has_residency = context_.core.separates_movable = false; }

    Status create_balancers();
    Result<MigrationTotals> step(VkCommandBuffer commands, const MoveLimits& limits, OnMoved on_moved);
    Status migrate(VkCommandBuffer commands, detail::AllocationRecord& record, MemoryDomain domain,
                   OnMoved on_moved);
    Status roll_back(OnMoved on_moved);

    detail::MoveExecutor executor;
    detail::MoveRecorder recorder;

private:
    const MemoryTypes& get_types() const { return context_.core.settings.types; }
    void report_budgets();
    void plan_requests();
    void plan_spilled();
    Status plan_migration(detail::AllocationRecord& record, MemoryDomain domain);
    /// Records the domain that a move has left the resource in.
    void update_domain(detail::AllocationRecord& record) const;
    Result<MigrationTotals> record_pass(VkCommandBuffer commands, OnMoved on_moved);

    detail::Context& context_;
    const ResidencyOptions options_;
    detail::MigrationPlanner planner_;
    detail::PromotionQueue promotions_;
    HostArray<Owned<detail::HeapBalancer>> balancers_;  // none on unified memory
    std::array<std::optional<std::uint64_t>, VK_MAX_MEMORY_HEAPS> reported_budgets_;
    // Work that has moved nothing is repeated only every few frames, since its cost is linear.
    std::uint64_t next_promotion_frame_ = 0;
    std::uint64_t next_spilled_frame_ = 0;
};

Status Residency::State::create_balancers() {
    const VkPhysicalDeviceMemoryProperties& memory = get_types().properties();
    for (std::uint32_t heap = 0; heap < memory.memoryHeapCount && !get_types().is_unified(); ++heap) {
        if ((memory.memoryHeaps[heap].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) == 0) continue;
        ASHLAR_TRY(balancers_.push_back(
            make_owned<detail::HeapBalancer>(context_.get_host(), planner_, heap, options_.headroom)));
        if (!balancers_.back()) return Error::out_of_host_memory;
    }
    context_.core.separates_movable = !balancers_.empty();
    return {};
}

void Residency::State::report_budgets() {
    for (std::uint32_t heap = 0; heap < get_types().properties().memoryHeapCount; ++heap) {
        const Budget budget = context_.core.get_budget(heap);
        if (std::exchange(reported_budgets_[heap], budget.budget) == budget.budget) continue;
        next_promotion_frame_ = 0;
        detail::invoke_callback(options_.on_budget_changed, options_.context, heap, budget);
    }
}

void Residency::State::plan_requests() {
    constexpr std::uint64_t retry_frames = 4;
    if (promotions_.take_new_uses()) next_promotion_frame_ = 0;
    const bool has_promotions = !promotions_.is_empty() && planner_.get_frame() >= next_promotion_frame_;
    bool is_waiting = false;
    for (const Owned<detail::HeapBalancer>& balancer : balancers_) {
        balancer->clear_requests();
        if (has_promotions) {
            promotions_.for_each_candidate([&](const detail::Candidate& candidate, bool may_displace) {
                if (get_types().heap(candidate.device_type) == balancer->get_heap())
                    balancer->add_promotion(candidate, may_displace);
            });
        }
        if (balancer->has_work()) balancer->plan_moves();
        is_waiting = is_waiting || balancer->is_waiting_for_release();
    }
    if (is_waiting || planner_.get_move_count() != 0) {
        next_promotion_frame_ = 0;
    } else if (has_promotions) {
        next_promotion_frame_ = planner_.get_frame() + retry_frames;
    }
}

void Residency::State::plan_spilled() {
    constexpr std::uint64_t retry_frames = 16;
    std::atomic<bool>& has_spilled_resources = context_.uses.has_spilled_resources;
    if (planner_.get_move_count() != 0 || planner_.get_frame() < next_spilled_frame_ ||
        !has_spilled_resources.exchange(false))
        return;
    for (const Owned<detail::HeapBalancer>& balancer : balancers_) {
        if (balancer->promote_spilled()) has_spilled_resources = true;
    }
    if (planner_.get_move_count() == 0) next_spilled_frame_ = planner_.get_frame() + retry_frames;
}

void Residency::State::update_domain(detail::AllocationRecord& record) const {
    detail::ResidencyState& state = record.recreate_info->residency;
    const auto lock = context_.core.lock_record(record);
    const bool is_in_host_memory = !planner_.is_device_local(record.block->type);
    if (state.is_in_host_memory.exchange(is_in_host_memory) == is_in_host_memory) return;
    detail::MigrationHistory& history = state.history;
    if (!is_in_host_memory) {
        history.promotion_frame = planner_.get_frame();
        return;
    }
    history.was_demoted = true;
    history.last_use_before_demotion = state.last_use_frame.load(std::memory_order_relaxed);
    history.was_promotion_unused =
        history.last_use_before_demotion != 0 && history.last_use_before_demotion <= history.promotion_frame;
}

Result<MigrationTotals> Residency::State::record_pass(VkCommandBuffer commands, OnMoved on_moved) {
    MigrationTotals totals;
    ASHLAR_TRY(recorder.record_pass(commands, [&](const Moved& moved) {
        detail::AllocationRecord& record = *moved.resource.record();
        const bool was_in_host_memory = record.recreate_info->residency.is_in_host_memory;
        update_domain(record);
        ++totals.moves;
        if (was_in_host_memory) {
            totals.promoted_bytes += record.size;
        } else {
            (planner_.is_device_local(record.block->type) ? totals.relocated_bytes : totals.demoted_bytes) +=
                record.size;
        }
        on_moved(moved);
    }));
    return totals;
}

Result<MigrationTotals> Residency::State::step(VkCommandBuffer commands, const MoveLimits& limits,
                                               OnMoved on_moved) {
    report_budgets();
    const Result<MoveList> pass = executor.begin_pass([&](HostArray<detail::PlannedMove>& moves) {
        planner_.begin_pass(context_.uses.end_frame(), limits, moves);
        plan_requests();
        plan_spilled();
        return planner_.get_status();
    });
    const Result<MigrationTotals> totals = pass ? record_pass(commands, on_moved) : pass.get_failure();
    // Also after a failure, since the planner does not choose these resources again for many frames.
    for (detail::AllocationRecord* record : planner_.failed_demotions) {
        if (record->has_owner() && !record->is_owner_released())
            detail::invoke_callback(options_.on_demotion_failed, options_.context,
                                    AllocationView(context_, *record));
    }
    return totals;
}

Status Residency::State::plan_migration(detail::AllocationRecord& record, MemoryDomain domain) {
    if (balancers_.empty()) return {};
    detail::Shard& shard = planner_.allocator.get_shard(record.shard_index);
    std::unique_lock lock(shard.lock);
    if (!record.block) return Error::not_allocated;
    if (planner_.is_device_local(record.block->type) == (domain == MemoryDomain::device_local)) return {};
    const detail::Mobility mobility = planner_.get_mobility(record);
    if (mobility == detail::Mobility::released) return Error::not_allocated;
    if (mobility == detail::Mobility::busy) return Error::moving;
    if (mobility == detail::Mobility::fixed) return Error::not_movable;
    const detail::Candidate candidate = planner_.make_candidate(shard, record);
    lock.unlock();

    const std::uint8_t type = domain == MemoryDomain::host ? candidate.host_type : candidate.device_type;
    if (type == detail::MigrationHistory::no_type)
        return detail::make_failure(Error::no_memory_type, "domain is host");
    const std::uint32_t heap = get_types().heap(type);
    const Budget budget = context_.core.get_budget(heap);
    const std::uint64_t max_block_size =
        saturating_sub(budget.budget, planner_.allocator.get_used_bytes(heap));
    const auto outcome = planner_.plan_move(candidate, domain, max_block_size);
    ASHLAR_TRY(planner_.get_status());
    if (outcome == detail::MigrationPlanner::Outcome::no_space)
        return detail::make_failure(Error::over_budget, "{} bytes in heap {} (budget {}, usage {})",
                                    candidate.size, heap, budget.budget, budget.usage);
    return outcome == detail::MigrationPlanner::Outcome::planned ? Error::none : Error::moving;
}

Status Residency::State::migrate(VkCommandBuffer commands, detail::AllocationRecord& record,
                                 MemoryDomain domain, OnMoved on_moved) {
    ASHLAR_TRY(executor.begin_pass([&](HostArray<detail::PlannedMove>& moves) {
        planner_.begin_pass(context_.uses.get_frame(), {}, moves);
        return plan_migration(record, domain);
    }));
    return record_pass(commands,
                       [&](const Moved& moved) {
                           // Otherwise the next step could demote it as idle.
                           if (domain == MemoryDomain::device_local) moved.resource.mark_used();
                           on_moved(moved);
                       })
        .get_failure();
}

Status Residency::State::roll_back(OnMoved on_moved) {
    // An earlier frame has been submitted. With several timelines, an epoch may also end within a frame.
    if (context_.epochs.get_timeline_count() == 1) recorder.clear_history_of_earlier_epochs();
    return recorder.roll_back([&](const Moved& moved) {
        // A reverted promotion is no demotion, so the resource's history stays as it is.
        const detail::AllocationRecord& record = *moved.resource.record();
        const bool is_in_host_memory = !planner_.is_device_local(record.block->type);
        record.recreate_info->residency.is_in_host_memory = is_in_host_memory;
        if (is_in_host_memory) context_.uses.has_spilled_resources = true;
        on_moved(moved);
    });
}

Residency::Residency() = default;
Residency::Residency(Residency&& other) noexcept = default;
Residency& Residency::operator=(Residency&& other) noexcept = default;
Residency::~Residency() = default;

Result<Residency> Residency::create(Allocator& allocator, const ResidencyOptions& options) {
    detail::Context& context = allocator.context();
    ASHLAR_TRY(detail::MoveRecorder::check_functions(context.driver.vk));
    const bool is_fraction = options.headroom >= 0 && options.headroom <= 1;  // false for NaN
    if (!is_fraction) return detail::make_failure(Error::bad_fraction, "headroom is {}", options.headroom);
    if (options.idle_frames == 0) return detail::make_failure(Error::zero_size, "idle_frames is 0");
    if (context.uses.has_residency.exchange(true)) return Error::residency_exists;
    Residency residency;
    residency.state_ = make_owned<State>(context.get_host(), context, options);
    if (!residency.state_) {
        context.uses.has_residency = false;
        return Error::out_of_host_memory;
    }
    ASHLAR_TRY(residency.state_->create_balancers());
    return residency;
}

Result<MigrationTotals> Residency::step(VkCommandBuffer commands, const MoveLimits& limits,
                                        OnMoved on_moved) {
    const detail::ReentryGuard guard(state_->executor.is_busy);
    ASHLAR_TRY(guard.check("Residency::step"));
    state_->recorder.clear_history_of_earlier_epochs();  // also if this call fails
    ASHLAR_TRY(state_->recorder.check_can_record(commands));
    ASHLAR_TRY(detail::check_move_limits(limits));
    return state_->step(commands, detail::MoveRecorder::apply_default_limits(limits), on_moved);
}

Status Residency::migrate(VkCommandBuffer commands, const AllocationView& resource, MemoryDomain domain,
                          OnMoved on_moved) {
    const detail::ReentryGuard guard(state_->executor.is_busy);
    ASHLAR_TRY(guard.check("Residency::migrate"));
    state_->recorder.clear_history_of_earlier_epochs();  // also if this call fails
    ASHLAR_TRY(state_->recorder.check_can_record(commands));
    if (!resource) return Error::not_allocated;
    if (resource.context() != &state_->executor.get_context()) return Error::wrong_allocator;
    return state_->migrate(commands, *resource.record(), domain, on_moved);
}

Status Residency::roll_back(OnMoved on_moved) {
    const detail::ReentryGuard guard(state_->executor.is_busy);
    ASHLAR_TRY(guard.check("Residency::roll_back"));
    return state_->roll_back(on_moved);
}

}  // namespace ashlar
