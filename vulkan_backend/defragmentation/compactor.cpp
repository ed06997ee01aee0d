#include <ashlar/compactor.hpp>

#include "vulkan_backend/defragmentation/move_executor.hpp"

namespace ashlar {

Compactor::Compactor() = default;
Compactor::Compactor(Compactor&& other) noexcept = default;
Compactor& Compactor::operator=(Compactor&& other) noexcept = default;
Compactor::~Compactor() = default;

Result<Compactor> Compactor::create(Allocator& allocator, std::optional<PoolRef> pool) {
    detail::Context& context = allocator.context();
    Compactor compactor;
    compactor.executor_ = make_owned<detail::MoveExecutor>(context.get_host(), context,
                                                           detail::Scope{UINT32_MAX, pool}, 0.0, false);
    if (!compactor.executor_) return Error::out_of_host_memory;
    return compactor;
}

Result<MoveList> Compactor::begin_pass(const MoveLimits& limits) {
    const detail::ReentryGuard guard(executor_->is_busy);
    ASHLAR_TRY(guard.check("Compactor::begin_pass"));
    executor_->update_release_mode();
    const Result<MoveList> moves = executor_->begin_pass(
        limits, [](const detail::AllocationRecord& record) { return record.is_native; });
    if (moves && is_done()) executor_->release_empty_blocks_if_moved();
    return moves;
}

Status Compactor::end_pass() {
    const detail::ReentryGuard guard(executor_->is_busy);
    ASHLAR_TRY(guard.check("Compactor::end_pass"));
    executor_->update_release_mode();
    return executor_->end_pass();
}

bool Compactor::is_done() const { return executor_->get_planner().has_finished(); }

MoveTotals Compactor::totals() const { return executor_->get_planner().get_totals(); }

}  // namespace ashlar
