#include "vulkan_backend/context/tag_state.hpp"

#include "base/reentry.hpp"

namespace ashlar::detail {

ASHLAR_NOINLINE bool TagState::record_growth(std::uint64_t total_bytes, std::uint64_t added_bytes) {
    std::uint64_t peak = peak_bytes.load(std::memory_order_relaxed);
    while (peak < total_bytes &&
           !peak_bytes.compare_exchange_weak(peak, total_bytes, std::memory_order_relaxed)) {
    }
    const std::uint64_t limit = budget_bytes.load(std::memory_order_relaxed);
    return total_bytes > limit && total_bytes - added_bytes <= limit;
}

ASHLAR_COLD void TagState::notify_budget_exceeded() {
    // Bounds the recursion of a callback that frees and then exceeds the budget again.
    if (!CallbackScope::check_depth()) return;
    std::unique_lock lock(budget_lock);
    const SoftBudget current_budget = budget;
    lock.unlock();
    invoke_callback(current_budget.on_exceeded, current_budget.context, Tag(this));
}

}  // namespace ashlar::detail
