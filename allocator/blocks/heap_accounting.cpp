#include "allocator/blocks/heap_accounting.hpp"

#include <algorithm>

namespace ashlar::detail {

HeapAccounting::HeapAccounting(const Settings& settings) : settings_(settings) {
    const VkPhysicalDeviceMemoryProperties& memory = settings.types.properties();
    for (std::uint32_t heap = 0; heap < memory.memoryHeapCount; ++heap) {
        heaps_[heap].limit =
            (std::min)(memory.memoryHeaps[heap].size, settings.policy.heap_limits[heap].value_or(UINT64_MAX));
        set_reported(heap, {});
    }
}

Status HeapAccounting::charge_block(std::uint32_t type, std::uint64_t size, LimitMode limit_mode) {
    if (get_free_object_count() == 0)
        return Error::too_many_objects;  // vkAllocateMemory-maxMemoryAllocationCount-04101
    const std::uint32_t index = settings_.types.heap(type);
    Heap& heap = heaps_[index];
    if (!settings_.types.is_lazy(type)) {
        if (!range_fits(heap.committed, size, heap.limit)) return Error::out_of_device_memory;
        const bool does_budget_apply =
            limit_mode == LimitMode::budget ||
            (limit_mode == LimitMode::reported_budget && heap.reported.budget != 0);
        if (does_budget_apply && size > get_budget(index).headroom()) return Error::over_budget;
        heap.set_committed(heap.committed + size);
        committed_ += size;
    }
    ++object_count_;
    ++heap.block_count;
    heap.block_bytes += size;
    return {};
}

void HeapAccounting::uncharge_block(std::uint32_t type, std::uint64_t size) {
    --object_count_;
    Heap& heap = heaps_[settings_.types.heap(type)];
    --heap.block_count;
    heap.block_bytes -= size;
    if (settings_.types.is_lazy(type)) return;
    heap.set_committed(heap.committed - size);
    committed_ -= size;
}

void HeapAccounting::on_block_allocated() {
    ++history_.device_allocations;
    history_.peak_committed_bytes = (std::max)(history_.peak_committed_bytes, committed_);
}

void HeapAccounting::on_allocation_failure(std::uint32_t heap, std::uint64_t size, bool is_mapped) {
    Backoff& backoff = is_mapped ? heaps_[heap].map_backoff : heaps_[heap].allocation_backoff;
    // Doubling keeps the failed calls logarithmic; the cap detects memory that another process has freed.
    const std::uint32_t length = std::clamp(backoff.length * 2, 64U, 16384U);
    backoff = {size, length, length};
}

void HeapAccounting::reset_backoff(std::uint32_t heap) {
    heaps_[heap].allocation_backoff = heaps_[heap].map_backoff = {};
}

bool HeapAccounting::should_skip_heap(std::uint32_t heap, std::uint64_t size, bool is_mapped) {
    return heaps_[heap].allocation_backoff.should_skip(size) ||
           (is_mapped && heaps_[heap].map_backoff.should_skip(size));
}

bool HeapAccounting::Backoff::should_skip(std::uint64_t size) {
    if (remaining_count == 0 || size < failed_size) return false;
    --remaining_count;
    return true;
}

void HeapAccounting::set_reported_budgets(const HeapBudgets& budgets) {
    for (std::uint32_t heap = 0; heap < settings_.types.properties().memoryHeapCount; ++heap) {
        if (budgets[heap].headroom() > heaps_[heap].reported.headroom()) reset_backoff(heap);
        set_reported(heap, budgets[heap]);
    }
}

void HeapAccounting::set_reported(std::uint32_t index, const Budget& reported) {
    Heap& heap = heaps_[index];
    heap.reported = reported;
    // With no report, leave a fifth of the heap to the driver and to other programs.
    const std::uint64_t size = settings_.types.properties().memoryHeaps[index].size;
    const std::uint64_t allowed = reported.budget != 0 ? reported.budget : size - size / 5;
    heap.budget.store((std::min)(allowed, heap.limit), std::memory_order_relaxed);
    heap.usage.store((std::max)((std::min)(reported.usage, max_span_size), heap.committed),
                     std::memory_order_relaxed);
}

void HeapAccounting::Heap::set_committed(std::uint64_t bytes) {
    usage.store(usage.load(std::memory_order_relaxed) - committed + bytes, std::memory_order_relaxed);
    committed = bytes;
}

}  // namespace ashlar::detail
