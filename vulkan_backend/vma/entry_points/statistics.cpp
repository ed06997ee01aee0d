// Budgets, statistics, the dump and the checks for corruption.
#include "vulkan_backend/vma/statistics.hpp"

#include <ashlar/json_dump.hpp>

#include "vulkan_backend/context/debug_checks.hpp"
#include "vulkan_backend/vma/state.hpp"

namespace ashlar::vma_compat {
namespace {

VmaStatistics to_vma_totals(const detail::Totals& totals) {
    return {totals.blocks.count, static_cast<std::uint32_t>(totals.allocation_count), totals.blocks.bytes,
            totals.allocation_bytes};
}

/// A budget query takes microseconds, and the core already makes one for each new block and frame. For an
/// engine that reports no frames, refresh after 16 allocations or frees, or after 256 calls.
void refresh_stale_budgets(AllocatorState& state, std::uint32_t allocation_count) {
    // Threads that race here only shift the next refresh.
    constexpr auto relaxed = std::memory_order_relaxed;
    const std::uint32_t before = state.last_allocation_count.load(relaxed);
    const std::uint64_t changes = (std::max)(allocation_count, before) - (std::min)(allocation_count, before);
    const std::uint64_t age = state.budget_age.load(relaxed) + 1 + 16 * changes;
    state.last_allocation_count.store(allocation_count, relaxed);
    state.budget_age.store(age < 256 ? static_cast<std::uint32_t>(age) : 0, relaxed);
    if (age >= 256) state.context->core.refresh_budgets();
}

ASHLAR_NOINLINE void read_reported_budgets(AllocatorState& state, VmaBudget* budgets) {
    const std::uint32_t heap_count = state.memory_properties.memoryHeapCount;
    std::uint32_t allocation_count = 0;
    for (std::uint32_t heap = 0; heap < heap_count; ++heap)
        allocation_count += budgets[heap].statistics.allocationCount;
    refresh_stale_budgets(state, allocation_count);
    for (std::uint32_t heap = 0; heap < heap_count; ++heap) {
        const Budget budget = state.context->core.get_budget(heap);
        budgets[heap].usage = budget.usage;
        budgets[heap].budget = budget.budget;
    }
}

void read_budgets(AllocatorState& state, VmaBudget* budgets) {
    detail::Core& core = state.context->core;
    core.release_expired();
    for (std::uint32_t heap = 0; heap < state.memory_properties.memoryHeapCount; ++heap) {
        const detail::BlockTotals blocks = core.get_block_totals(heap);
        budgets[heap] = {{blocks.count, 0, blocks.bytes, 0}, blocks.bytes, core.get_budget(heap).budget};
    }
    detail::Inspector(core).for_each_arena_total(
        [&](std::uint32_t heap, std::uint64_t count, std::uint64_t bytes) {
            budgets[heap].statistics.allocationCount += static_cast<std::uint32_t>(count);
            budgets[heap].statistics.allocationBytes += bytes;
        });
    if (core.settings.reports_budgets) read_reported_budgets(state, budgets);
}

detail::Scope get_pool_scope(VmaPool pool) {
    return {1U << to_pool_state(pool)->options.memory_type, PoolRef{to_pool_state(pool)}};
}

VkResult check_margins(detail::Context& context, const detail::Scope& scope) {
    const MemoryTypes& types = context.core.settings.types;
    bool has_canaries = false;
    for (std::uint32_t type = 0; type < types.count(); ++type) {
        if ((scope.type_bits & bit(type)) != 0 && types.is_mappable(type) && !types.needs_flush(type))
            has_canaries = context.checks.canaries;
    }
    if (!has_canaries) return VK_ERROR_FEATURE_NOT_PRESENT;
    const Status status = detail::check_canaries(context, scope);
    if (status.error() == Error::margin_overwritten) ashlar_vma_report_corruption();
    return to_vk_result(status);
}

}  // namespace
}  // namespace ashlar::vma_compat

VMA_CALL_PRE void VMA_CALL_POST vmaGetHeapBudgets(VmaAllocator allocator, VmaBudget* pBudgets) {
    ashlar::vma_compat::read_budgets(ashlar::vma_compat::get_allocator_state(allocator), pBudgets);
}

VMA_CALL_PRE void VMA_CALL_POST vmaCalculateStatistics(VmaAllocator allocator, VmaTotalStatistics* pStats) {
    const auto statistics =
        ashlar::detail::compute_detailed_statistics(ashlar::vma_compat::get_context(allocator).core, {});
    std::transform(statistics.types.begin(), statistics.types.end(), pStats->memoryType,
                   ashlar::vma_compat::to_vma_statistics);
    std::transform(statistics.heaps.begin(), statistics.heaps.end(), pStats->memoryHeap,
                   ashlar::vma_compat::to_vma_statistics);
    pStats->total = ashlar::vma_compat::to_vma_statistics(statistics.total);
}

VMA_CALL_PRE void VMA_CALL_POST vmaGetPoolStatistics(VmaAllocator allocator, VmaPool pool,
                                                     VmaStatistics* pPoolStats) {
    *pPoolStats = ashlar::vma_compat::to_vma_totals(
        ashlar::detail::Inspector(ashlar::vma_compat::get_context(allocator).core)
            .get_totals(*ashlar::vma_compat::to_pool_state(pool)));
}

VMA_CALL_PRE void VMA_CALL_POST vmaCalculatePoolStatistics(VmaAllocator allocator, VmaPool pool,
                                                           VmaDetailedStatistics* pPoolStats) {
    *pPoolStats = ashlar::vma_compat::to_vma_statistics(
        ashlar::detail::compute_detailed_statistics(ashlar::vma_compat::get_context(allocator).core,
                                                    ashlar::vma_compat::get_pool_scope(pool))
            .total);
}

VMA_CALL_PRE VkResult VMA_CALL_POST vmaCheckCorruption(VmaAllocator allocator, uint32_t memoryTypeBits) {
    return ashlar::vma_compat::check_margins(ashlar::vma_compat::get_context(allocator), {memoryTypeBits});
}

VMA_CALL_PRE VkResult VMA_CALL_POST vmaCheckPoolCorruption(VmaAllocator allocator, VmaPool pool) {
    return ashlar::vma_compat::check_margins(ashlar::vma_compat::get_context(allocator),
                                             ashlar::vma_compat::get_pool_scope(pool));
}

#if VMA_STATS_STRING_ENABLED
VMA_CALL_PRE void VMA_CALL_POST vmaBuildStatsString(VmaAllocator allocator, char** ppStatsString,
                                                    VkBool32 detailedMap) {
    const auto level = detailedMap ? ashlar::DumpDetail::allocations : ashlar::DumpDetail::totals;
    *ppStatsString =
        (*ashlar::json_dump(ashlar::vma_compat::get_allocator_state(allocator).allocator, level)).release();
}

VMA_CALL_PRE void VMA_CALL_POST vmaFreeStatsString(VmaAllocator allocator, char* pStatsString) {
    ashlar::vma_compat::get_context(allocator).get_host().destroy(pStatsString);
}
#endif
