// Operations through VMA's interface.
#include "fuzz/api/fuzz_driver.hpp"

#include <algorithm>

namespace ashlar::test {

constexpr VmaAllocationCreateFlags mapped = VMA_ALLOCATION_CREATE_MAPPED_BIT;

VmaAllocationCreateInfo FuzzDriver::choose_vma_info() {
    VmaAllocationCreateInfo info{};
    info.usage = input_.choose_biased(
        VMA_MEMORY_USAGE_GPU_ONLY,
        {VMA_MEMORY_USAGE_AUTO, VMA_MEMORY_USAGE_CPU_ONLY, VMA_MEMORY_USAGE_GPU_TO_CPU}, 2);
    info.flags = input_.choose_from<VmaAllocationCreateFlags>(
        {0, VMA_ALLOCATION_CREATE_HOST_ACCESS_RANDOM_BIT,
         VMA_ALLOCATION_CREATE_HOST_ACCESS_SEQUENTIAL_WRITE_BIT | mapped});
    info.flags |= input_.choose_biased<VmaAllocationCreateFlags>(
        0, {VMA_ALLOCATION_CREATE_DEDICATED_MEMORY_BIT, VMA_ALLOCATION_CREATE_NEVER_ALLOCATE_BIT,
            VMA_ALLOCATION_CREATE_WITHIN_BUDGET_BIT, VMA_ALLOCATION_CREATE_CAN_ALIAS_BIT,
            VMA_ALLOCATION_CREATE_STRATEGY_MIN_OFFSET_BIT, VMA_ALLOCATION_CREATE_UPPER_ADDRESS_BIT});
    if (input_.choose_one_in(3)) info.pool = vma_pool_;
    return info;
}

void FuzzDriver::create_with_vma() {
    if (input_.choose_one_in(3)) vma_info_ = choose_vma_info();
    const VmaAllocationCreateInfo& info = vma_info_;
    const std::uint32_t kind = input_.choose_below(4);
    for (std::uint32_t count = input_.choose_from({1U, 2U, 6U, 14U}); count != 0; --count) {
        TrackedAllocation item;
        VkResult result = VK_SUCCESS;
        const MappingCheck mapping_check(environment_, (info.flags & mapped) != 0);
        if (kind < 2) {
            const VkBufferCreateInfo buffer = choose_buffer(choose_size());
            result = vmaCreateBuffer(environment_.vma, &buffer, &info, &item.vma_buffer, &item.vma, nullptr);
        } else if (kind == 2) {
            const VkImageCreateInfo image = choose_image();
            result = vmaCreateImage(environment_.vma, &image, &info, &item.vma_image, &item.vma, nullptr);
        } else {
            item.alignment = bit(input_.choose_below(12));
            const VkMemoryRequirements requirements{choose_size(), item.alignment, UINT32_MAX};
            result = vmaAllocateMemory(environment_.vma, &requirements, &info, &item.vma, nullptr);
        }
        mapping_check.verify();
        if (!check_success(result)) {
            require_invariant(!item.vma && !item.vma_buffer && !item.vma_image, "a failure leaves no handle");
            continue;
        }
        item.is_movable = item.moves_while_mapped = true;
        item.is_persistently_mapped = (info.flags & mapped) != 0;
        add_item(std::move(item));
    }
}

void FuzzDriver::change_vma_pool() {
    if (vma_pool_) {
        // The pool must be empty, and another driver's pass may have destinations in it.
        if (!is_single_threaded() || !input_.choose_one_in(4)) return;
        stop_vma_passes();
        for (std::size_t index = items_.size(); index-- != 0;) {
            if (items_[index].view.block().pool.state == native_pool(vma_pool_).state) destroy_item(index);
        }
        VmaStatistics statistics{};
        vmaGetPoolStatistics(environment_.vma, vma_pool_, &statistics);
        if (statistics.allocationCount != 0) return;  // retained by an alias, or made by a callback
        vmaDestroyPool(environment_.vma, std::exchange(vma_pool_, nullptr));
        vma_info_.pool = nullptr;
    }
    const VmaPoolCreateInfo info{
        .memoryTypeIndex = input_.choose_below(environment_.device->memory.memoryTypeCount),
        .flags = input_.choose_biased<VmaPoolCreateFlags>(0, {VMA_POOL_CREATE_LINEAR_ALGORITHM_BIT}, 4),
        .blockSize = input_.choose_from<VkDeviceSize>({64 * kib, 0, 256 * kib}),
        .minBlockCount = input_.choose_below(2),
        .maxBlockCount = input_.choose_from({0U, 1U, 4U})};
    check_success(vmaCreatePool(environment_.vma, &info, &vma_pool_));
}

/// Begins a pass, or ends the one that is open. A copied allocation loses its resource.
void FuzzDriver::pass_with_vma() {
    if (!vma_passes_) {
        const VmaDefragmentationInfo info{.pool = input_.choose_one_in(3) ? vma_pool_ : nullptr,
                                          .maxAllocationsPerPass = input_.choose_from({0U, 2U})};
        if (!check_success(vmaBeginDefragmentation(environment_.vma, &info, &vma_passes_))) return;
    }
    if (vma_pass_.moveCount == 0) {
        const VkResult result = vmaBeginDefragmentationPass(environment_.vma, vma_passes_, &vma_pass_);
        if (!check_success(result)) return;
        if (result == VK_SUCCESS) return stop_vma_passes();
        last_moved_ = native_view(environment_.vma, vma_pass_.pMoves[0].srcAllocation);
        if (input_.choose_one_in(2)) return;
    }

    std::vector<AllocationView> copied;
    for (VmaDefragmentationMove& move : std::span(vma_pass_.pMoves, vma_pass_.moveCount)) {
        TrackedAllocation* item = find(native_view(environment_.vma, move.srcAllocation));
        if (!item || !item->vma || input_.choose_one_in(8)) {
            move.operation = VMA_DEFRAGMENTATION_MOVE_OPERATION_IGNORE;
            continue;
        }
        vmaDestroyBuffer(environment_.vma, std::exchange(item->vma_buffer, {}), nullptr);
        vmaDestroyImage(environment_.vma, std::exchange(item->vma_image, {}), nullptr);
        if (input_.choose_one_in(16)) {
            move.operation = VMA_DEFRAGMENTATION_MOVE_OPERATION_DESTROY;
            item->vma = nullptr;
            destroy_item(*item);
        } else {
            require_invariant(!has_alias(item->view), "the parent of an alias is not moved");
            copy_item(*item, native_view(environment_.vma, move.dstTmpAllocation));
            copied.push_back(item->view);
        }
    }
    check_success(vmaEndDefragmentationPass(environment_.vma, vma_passes_, &vma_pass_));
    vma_pass_ = {};
    for (const AllocationView& view : copied) on_moved(*find(view));
}

void FuzzDriver::stop_vma_passes() {
    if (vma_passes_) vmaEndDefragmentation(environment_.vma, std::exchange(vma_passes_, nullptr), nullptr);
    vma_pass_ = {};
}

}  // namespace ashlar::test
