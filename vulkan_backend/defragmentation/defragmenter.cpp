#include <ashlar/defragmenter.hpp>

#include "vulkan_backend/defragmentation/move_recorder.hpp"

namespace ashlar {

struct Defragmenter::State {
    State(detail::Context& context, const DefragmenterOptions& options)
        : executor(context, {UINT32_MAX, options.pool, true}, options.min_waste, true),
          recorder(executor, options.queue_family) {}

    detail::MoveExecutor executor;
    detail::MoveRecorder recorder;
    bool is_stop_requested = false;  // by a callback during a step
};

Defragmenter::Defragmenter() = default;
Defragmenter::Defragmenter(Defragmenter&& other) noexcept = default;
Defragmenter& Defragmenter::operator=(Defragmenter&& other) noexcept = default;
Defragmenter::~Defragmenter() = default;

Result<Defragmenter> Defragmenter::create(Allocator& allocator, const DefragmenterOptions& options) {
    detail::Context& context = allocator.context();
    ASHLAR_TRY(detail::MoveRecorder::check_functions(context.driver.vk));
    const bool is_fraction = options.min_waste >= 0 && options.min_waste <= 1;  // false for NaN
    if (!is_fraction) return detail::make_failure(Error::bad_fraction, "min_waste is {}", options.min_waste);
    Defragmenter defragmenter;
    defragmenter.state_ = make_owned<State>(context.get_host(), context, options);
    if (!defragmenter.state_) return Error::out_of_host_memory;
    return defragmenter;
}

Result<MoveTotals> Defragmenter::step(VkCommandBuffer commands, const MoveLimits& limits, OnMoved on_moved) {
    detail::MoveExecutor& executor = state_->executor;
    const detail::ReentryGuard guard(executor.is_busy);
    ASHLAR_TRY(guard.check("Defragmenter::step"));
    detail::MoveRecorder& recorder = state_->recorder;
    ASHLAR_TRY(recorder.check_can_record(commands));
    recorder.clear_history();
    const MoveTotals before = executor.get_planner().get_totals();
    ASHLAR_TRY(executor.begin_pass(
        detail::MoveRecorder::apply_default_limits(limits),
        [&](const detail::AllocationRecord& record) { return recorder.can_move(record); }));
    ASHLAR_TRY(recorder.record_pass(commands, on_moved));
    if (std::exchange(state_->is_stop_requested, false)) executor.get_planner().stop();

    const MoveTotals& after = executor.get_planner().get_totals();
    return MoveTotals{after.moves - before.moves, after.moved_bytes - before.moved_bytes,
                      saturating_sub(after.emptied_blocks, before.emptied_blocks),
                      saturating_sub(after.emptied_bytes, before.emptied_bytes)};
}

Status Defragmenter::roll_back(OnMoved on_moved) {
    const detail::ReentryGuard guard(state_->executor.is_busy);
    ASHLAR_TRY(guard.check("Defragmenter::roll_back"));
    return state_->recorder.roll_back(on_moved);
}

bool Defragmenter::is_running() const { return state_->executor.get_planner().is_running(); }

void Defragmenter::stop() {
    const detail::ReentryGuard guard(state_->executor.is_busy);
    state_->is_stop_requested = guard.is_nested();
    if (!guard.is_nested()) state_->executor.get_planner().stop();
}

}  // namespace ashlar
