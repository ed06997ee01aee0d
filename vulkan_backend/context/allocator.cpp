#include <ashlar/allocator.hpp>

#include "vulkan_backend/context/debug_checks.hpp"
#include "vulkan_backend/context/resource_lifetime.hpp"

namespace ashlar {

Result<Allocation> Allocator::adopt(const ReleasedAllocation& released) {
    detail::AllocationRecord* record = released.record;
    if (!record || !record->has_owner() || record->is_owner_released() || record->has_handle ||
        record->generation != released.generation)
        return Error::not_allocated;
    return Allocation(*context_, *record);
}

Result<Pool> Allocator::create_pool(const PoolOptions& options) {
    const Result<detail::PoolState*> state = context_->core.create_pool(options);
    ASHLAR_TRY(state);
    return Pool(*context_, **state);
}

Status Allocator::advance_timeline(std::uint32_t timeline, std::uint64_t recording, std::uint64_t completed) {
    const Result<detail::RecordQueue> completed_records =
        context_->epochs.advance(timeline, recording, completed);
    ASHLAR_TRY(completed_records);
    detail::destroy_records(*context_, *completed_records);
    if (timeline != 0) return {};
    context_->core.on_frame();
    context_->events.begin_frame(recording);
    return {};
}

void Allocator::drain() { detail::destroy_records(*context_, context_->epochs.drain()); }

Status Allocator::reserve(std::uint64_t bytes, const AllocationOptions& options, ResourceKind kind) {
    return context_->core.preallocate(bytes, options, kind);
}

void Allocator::trim() { context_->core.trim(); }

Usage Allocator::usage(std::uint32_t type_bits) const {
    return detail::Inspector(context_->core).get_usage({type_bits});
}

History Allocator::history() const { return detail::Inspector(context_->core).get_history(); }

Budget Allocator::budget(std::uint32_t heap) const {
    if (heap >= memory_types().properties().memoryHeapCount) return {};
    context_->core.refresh_budgets();
    return context_->core.get_budget(heap);
}

std::uint64_t Allocator::lazy_committed_bytes() const {
    const detail::Driver& driver = context_->driver;
    detail::Scope lazy{0};
    for (std::uint32_t type = 0; type < memory_types().count(); ++type) {
        if (memory_types().is_lazy(type)) lazy.type_bits |= 1U << type;
    }
    std::uint64_t total = 0;
    const auto add_commitment = [&](const detail::Block& block) {
        VkDeviceSize bytes = block.size;
        if (driver.vk.vkGetDeviceMemoryCommitment)
            driver.vk.vkGetDeviceMemoryCommitment(driver.device, block.memory, &bytes);
        total += bytes;
    };
    detail::Inspector(context_->core).walk(lazy, add_commitment, [](const detail::AllocationRecord&) {});
    return total;
}

Error Allocator::walk(FunctionRef<void(const BlockInfo&)> visit_block,
                      FunctionRef<void(const AllocationView&)> visit_allocation) const {
    const Status status =
        detail::Inspector(context_->core)
            .walk_snapshot([&](const detail::Block& block) { visit_block(block.get_info()); },
                           [&](detail::AllocationRecord& record) { visit_allocation({*context_, record}); });
    return status.error();
}

Status Allocator::validate() const {
    ASHLAR_TRY(detail::Inspector(context_->core).validate());
    return detail::check_canaries(*context_, {});
}

}  // namespace ashlar
