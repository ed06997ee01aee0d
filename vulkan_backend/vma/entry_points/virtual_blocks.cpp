// The functions on virtual blocks.
#include "vulkan_backend/vma/statistics.hpp"
#include "vulkan_backend/vma/translate.hpp"
#include "vulkan_backend/vma/virtual_block.hpp"

#include <cstring>

namespace ashlar::vma_compat {
namespace {

VirtualBlock& to_virtual_block(VmaVirtualBlock block) { return *reinterpret_cast<VirtualBlock*>(block); }

/// Between a range's id and its handle, which is a pointer or an integer of 64 bits.
template <class To, class From>
To copy_bits(From from) {
    To to;
    std::memcpy(&to, &from, sizeof(std::uint64_t));
    return to;
}

}  // namespace
}  // namespace ashlar::vma_compat

VMA_CALL_PRE VkResult VMA_CALL_POST vmaCreateVirtualBlock(const VmaVirtualBlockCreateInfo* pCreateInfo,
                                                          VmaVirtualBlock* pVirtualBlock) {
    using ashlar::vma_compat::HostSource;
    *pVirtualBlock = nullptr;
    auto* block = HostSource(pCreateInfo->pAllocationCallbacks)
                      .get_memory()
                      .create<ashlar::vma_compat::VirtualBlock>(*pCreateInfo);
    if (!block) return VK_ERROR_OUT_OF_HOST_MEMORY;
    const VkResult result = ashlar::vma_compat::to_vk_result(block->reset());
    if (result == VK_SUCCESS) {
        *pVirtualBlock = reinterpret_cast<VmaVirtualBlock>(block);
    } else {
        HostSource::destroy(block);
    }
    return result;
}

VMA_CALL_PRE void VMA_CALL_POST vmaDestroyVirtualBlock(VmaVirtualBlock virtualBlock) {
    if (!virtualBlock) return;
    auto& block = ashlar::vma_compat::to_virtual_block(virtualBlock);
    block.for_each([](const ashlar::Segment& segment) {
        if (!segment.is_hole())
            ashlar_vma_log_leak(segment.offset, segment.size, segment.owner, "a virtual allocation");
    });
    VMA_ASSERT_LEAK(block.allocation_count == 0 && "The virtual block still has allocations");
    ashlar::vma_compat::HostSource::destroy(&block);
}

VMA_CALL_PRE VkResult VMA_CALL_POST vmaVirtualAllocate(VmaVirtualBlock virtualBlock,
                                                       const VmaVirtualAllocationCreateInfo* pCreateInfo,
                                                       VmaVirtualAllocation* pAllocation,
                                                       VkDeviceSize* pOffset) {
    const auto range =
        ashlar::vma_compat::to_virtual_block(virtualBlock)
            .allocate({pCreateInfo->size, (std::max)(pCreateInfo->alignment, VkDeviceSize{1}),
                       pCreateInfo->pUserData, ashlar::vma_compat::to_search(pCreateInfo->flags)});
    *pAllocation = ashlar::vma_compat::copy_bits<VmaVirtualAllocation>(range->id);
    if (pOffset) *pOffset = range ? range->offset : UINT64_MAX;
    return ashlar::vma_compat::to_vk_result(range);
}

VMA_CALL_PRE void VMA_CALL_POST vmaVirtualFree(VmaVirtualBlock virtualBlock,
                                               VmaVirtualAllocation allocation) {
    if (!allocation) return;
    [[maybe_unused]] const bool was_live =
        ashlar::vma_compat::to_virtual_block(virtualBlock)
            .release(ashlar::vma_compat::copy_bits<ashlar::RangeId>(allocation));
    VMA_ASSERT(was_live && "The virtual allocation was freed before");
}

VMA_CALL_PRE void VMA_CALL_POST vmaClearVirtualBlock(VmaVirtualBlock virtualBlock) {
    static_cast<void>(ashlar::vma_compat::to_virtual_block(virtualBlock).reset());
}

VMA_CALL_PRE VkBool32 VMA_CALL_POST vmaIsVirtualBlockEmpty(VmaVirtualBlock virtualBlock) {
    return ashlar::vma_compat::to_virtual_block(virtualBlock).allocation_count == 0 ? VK_TRUE : VK_FALSE;
}

VMA_CALL_PRE void VMA_CALL_POST vmaGetVirtualAllocationInfo(VmaVirtualBlock virtualBlock,
                                                            VmaVirtualAllocation allocation,
                                                            VmaVirtualAllocationInfo* pVirtualAllocInfo) {
    const auto segment = ashlar::vma_compat::to_virtual_block(virtualBlock)
                             .get_placement()
                             .find(ashlar::vma_compat::copy_bits<ashlar::RangeId>(allocation));
    *pVirtualAllocInfo = {segment->offset, segment->size, segment->owner};
}

VMA_CALL_PRE void VMA_CALL_POST vmaSetVirtualAllocationUserData(VmaVirtualBlock virtualBlock,
                                                                VmaVirtualAllocation allocation,
                                                                void* pUserData) {
    static_cast<void>(ashlar::vma_compat::to_virtual_block(virtualBlock)
                          .get_placement()
                          .set_owner(ashlar::vma_compat::copy_bits<ashlar::RangeId>(allocation), pUserData));
}

VMA_CALL_PRE void VMA_CALL_POST vmaGetVirtualBlockStatistics(VmaVirtualBlock virtualBlock,
                                                             VmaStatistics* pStats) {
    const auto& block = ashlar::vma_compat::to_virtual_block(virtualBlock);
    *pStats = {1, block.allocation_count, block.size, block.allocated_bytes};
}

VMA_CALL_PRE void VMA_CALL_POST vmaCalculateVirtualBlockStatistics(VmaVirtualBlock virtualBlock,
                                                                   VmaDetailedStatistics* pStats) {
    *pStats = ashlar::vma_compat::to_vma_statistics(
        ashlar::vma_compat::to_virtual_block(virtualBlock).compute_statistics());
}

#if VMA_STATS_STRING_ENABLED
VMA_CALL_PRE void VMA_CALL_POST vmaBuildVirtualBlockStatsString(VmaVirtualBlock virtualBlock,
                                                                char** ppStatsString, VkBool32 detailedMap) {
    *ppStatsString =
        (*ashlar::vma_compat::to_virtual_block(virtualBlock).dump(detailedMap != VK_FALSE)).release();
}

VMA_CALL_PRE void VMA_CALL_POST vmaFreeVirtualBlockStatsString(VmaVirtualBlock virtualBlock,
                                                               char* pStatsString) {
    ashlar::vma_compat::to_virtual_block(virtualBlock).source.get_memory().destroy(pStatsString);
}
#endif
