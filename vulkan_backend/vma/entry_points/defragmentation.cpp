// Defragmentation passes, on the core's move lists.
#include "vulkan_backend/context/resource_lifetime.hpp"
#include "vulkan_backend/defragmentation/move_executor.hpp"
#include "vulkan_backend/vma/state.hpp"

namespace ashlar::vma_compat {
namespace {

/// How many blocks a run can release. A pool keeps its minBlockCount, even if they are empty.
std::uint64_t count_releasable_blocks(detail::Core& core, const detail::PoolState* pool) {
    if (!pool || pool->options.min_blocks == 0) return UINT64_MAX;
    return detail::Inspector(core).count_releasable_blocks(*pool);
}

/// Behind a VmaDefragmentationContext.
class DefragmentationContext {
public:
    DefragmentationContext(detail::Context& context, const VmaDefragmentationInfo& info)
        : info_(info),
          executor_(context, {UINT32_MAX, PoolRef{to_pool_state(info.pool)}}, 0.0, false),
          vma_moves_(context.get_host()),
          releasable_block_count_(count_releasable_blocks(context.core, to_pool_state(info.pool))) {}

    VkResult begin_pass(VmaDefragmentationPassMoveInfo& pass) {
        pass = {};
        const detail::ReentryGuard guard(executor_.is_busy);
        if (guard.is_nested()) return to_vk_error(Error::nested_call);
        if (const Status planned = plan(); !planned) return to_vk_result(planned);
        if (moves_.count == 0) return VK_SUCCESS;
        vma_moves_.clear();
        if (!vma_moves_.reserve(moves_.count)) {
            executor_.cancel_pass();
            moves_ = {};
            return VK_ERROR_OUT_OF_HOST_MEMORY;
        }
        for (const Move& move : moves_) {
            vma_moves_.push_reserved({VMA_DEFRAGMENTATION_MOVE_OPERATION_COPY,
                                      to_handle(*move.source.record()),
                                      to_handle(*move.destination.record())});
        }
        pass = {static_cast<std::uint32_t>(vma_moves_.size()), vma_moves_.data()};
        return VK_INCOMPLETE;
    }

    VkResult end_pass(const VmaDefragmentationPassMoveInfo& pass) {
        const detail::ReentryGuard guard(executor_.is_busy);
        if (guard.is_nested()) return to_vk_error(Error::nested_call);
        if (moves_.count == 0) return VK_SUCCESS;
        if (pass.moveCount != moves_.count || !pass.pMoves) return to_vk_error(Error::out_of_range);
        for (std::size_t index = 0; index < moves_.count; ++index) {
            Move& move = moves_.moves[index];
            const VmaDefragmentationMoveOperation operation = pass.pMoves[index].operation;
            if (operation != VMA_DEFRAGMENTATION_MOVE_OPERATION_COPY) move.skip();
            // The caller may have freed it already.
            if (operation == VMA_DEFRAGMENTATION_MOVE_OPERATION_DESTROY)
                static_cast<void>(detail::drop_record(executor_.get_context(), *move.source.record(), false));
        }
        moves_ = {};
        static_cast<void>(executor_.end_pass());
        return VK_INCOMPLETE;
    }

    VmaDefragmentationStats finish() {
        executor_.is_busy = true;
        if (moves_.count != 0) executor_.cancel_pass();
        executor_.get_planner().stop();
        executor_.release_empty_blocks_if_moved();
        MoveTotals totals = executor_.get_planner().get_totals();
        if (totals.emptied_blocks > releasable_block_count_) {
            totals.emptied_bytes = totals.emptied_bytes / totals.emptied_blocks * releasable_block_count_;
            totals.emptied_blocks = releasable_block_count_;
        }
        return {totals.moved_bytes, totals.emptied_bytes, static_cast<std::uint32_t>(totals.moves),
                static_cast<std::uint32_t>(totals.emptied_blocks)};
    }

private:
    /// Leaves a pass open only if it has moves. With a break callback, it plans a block at a time.
    Status plan() {
        if (moves_.count != 0) return Error::pass_open;
        MoveLimits limits;
        if (info_.maxBytesPerPass != 0) limits.max_bytes = info_.maxBytesPerPass;
        if (info_.maxAllocationsPerPass != 0) limits.max_moves = info_.maxAllocationsPerPass;
        if (info_.pfnBreakCallback) limits.max_planning_ns = 0;
        const auto is_vma_allocation = [](const AllocationRecord& record) { return !record.is_native; };
        do {
            if (info_.pfnBreakCallback && info_.pfnBreakCallback(info_.pBreakCallbackUserData)) return {};
            const Result<MoveList> move_list = executor_.begin_pass(limits, is_vma_allocation);
            ASHLAR_TRY(move_list);
            moves_ = *move_list;
            if (moves_.count != 0) return {};
            ASHLAR_TRY(executor_.end_pass());
        } while (!executor_.get_planner().has_finished());
        return {};
    }

    const VmaDefragmentationInfo info_;
    detail::MoveExecutor executor_;
    MoveList moves_;
    HostArray<VmaDefragmentationMove> vma_moves_;
    const std::uint64_t releasable_block_count_;
};

DefragmentationContext* to_defragmentation_context(VmaDefragmentationContext context) {
    return reinterpret_cast<DefragmentationContext*>(context);
}

}  // namespace
}  // namespace ashlar::vma_compat

VMA_CALL_PRE VkResult VMA_CALL_POST vmaBeginDefragmentation(VmaAllocator allocator,
                                                            const VmaDefragmentationInfo* pInfo,
                                                            VmaDefragmentationContext* pContext) {
    *pContext = nullptr;
    if (pInfo->pool && ashlar::vma_compat::to_pool_state(pInfo->pool)->options.algorithm.keeps_order)
        return VK_ERROR_FEATURE_NOT_PRESENT;
    ashlar::detail::Context& owner = ashlar::vma_compat::get_context(allocator);
    *pContext = reinterpret_cast<VmaDefragmentationContext>(
        owner.get_host().create<ashlar::vma_compat::DefragmentationContext>(owner, *pInfo));
    return *pContext ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
}

VMA_CALL_PRE VkResult VMA_CALL_POST vmaBeginDefragmentationPass(VmaAllocator /*allocator*/,
                                                                VmaDefragmentationContext context,
                                                                VmaDefragmentationPassMoveInfo* pPassInfo) {
    return ashlar::vma_compat::to_defragmentation_context(context)->begin_pass(*pPassInfo);
}

VMA_CALL_PRE VkResult VMA_CALL_POST vmaEndDefragmentationPass(VmaAllocator /*allocator*/,
                                                              VmaDefragmentationContext context,
                                                              VmaDefragmentationPassMoveInfo* pPassInfo) {
    return ashlar::vma_compat::to_defragmentation_context(context)->end_pass(*pPassInfo);
}

VMA_CALL_PRE void VMA_CALL_POST vmaEndDefragmentation(VmaAllocator allocator,
                                                      VmaDefragmentationContext context,
                                                      VmaDefragmentationStats* pStats) {
    const VmaDefragmentationStats totals = ashlar::vma_compat::to_defragmentation_context(context)->finish();
    if (pStats) *pStats = totals;
    ashlar::vma_compat::get_context(allocator).get_host().destroy(
        ashlar::vma_compat::to_defragmentation_context(context));
}
