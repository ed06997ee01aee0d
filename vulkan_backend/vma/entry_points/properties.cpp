// An allocation's properties.
#include <ashlar/vma.hpp>

#include "vulkan_backend/vma/translate.hpp"

/// Engines call these in their implementation file. An object's address is that of the core's record.
struct VmaAllocation_T {  // NOLINT(readability-identifier-naming)
    void* GetMappedData() const { return ashlar::detail::get_mapped_address(record()); }
    VkDeviceSize GetSize() const { return record().size; }
    VkDeviceSize GetOffset() const { return record().offset; }
    VkDeviceMemory GetMemory() const { return record().block->memory; }
    uint32_t GetMemoryTypeIndex() const { return record().block->type; }
    void* GetUserData() const { return record().user_data; }
    const char* GetName() const { return record().name; }

private:
    const ashlar::detail::AllocationRecord& record() const {
        return *reinterpret_cast<const ashlar::detail::AllocationRecord*>(this);
    }
};

ashlar::AllocationView ashlar::native_view(VmaAllocator allocator, VmaAllocation allocation) {
    return allocation ? AllocationView(vma_compat::get_context(allocator), vma_compat::to_record(allocation))
                      : AllocationView();
}

VMA_CALL_PRE void VMA_CALL_POST vmaGetAllocationInfo(VmaAllocator /*allocator*/, VmaAllocation allocation,
                                                     VmaAllocationInfo* pAllocationInfo) {
    ashlar::vma_compat::fill_info(ashlar::vma_compat::to_record(allocation), *pAllocationInfo);
}

VMA_CALL_PRE void VMA_CALL_POST vmaGetAllocationInfo2(VmaAllocator /*allocator*/, VmaAllocation allocation,
                                                      VmaAllocationInfo2* pAllocationInfo) {
    const ashlar::detail::AllocationRecord& record = ashlar::vma_compat::to_record(allocation);
    ashlar::vma_compat::fill_info(record, pAllocationInfo->allocationInfo);
    pAllocationInfo->blockSize = record.block->size;
    pAllocationInfo->dedicatedMemory = record.block->is_dedicated ? VK_TRUE : VK_FALSE;
}

VMA_CALL_PRE void VMA_CALL_POST vmaGetAllocationMemoryProperties(VmaAllocator allocator,
                                                                 VmaAllocation allocation,
                                                                 VkMemoryPropertyFlags* pFlags) {
    *pFlags = ashlar::vma_compat::get_allocator_state(allocator)
                  .memory_properties.memoryTypes[allocation->GetMemoryTypeIndex()]
                  .propertyFlags;
}

VMA_CALL_PRE void VMA_CALL_POST vmaSetAllocationUserData(VmaAllocator /*allocator*/, VmaAllocation allocation,
                                                         void* pUserData) {
    ashlar::vma_compat::to_record(allocation).user_data.store(pUserData, std::memory_order_release);
}

VMA_CALL_PRE void VMA_CALL_POST vmaSetAllocationName(VmaAllocator allocator, VmaAllocation allocation,
                                                     const char* pName) {
    // If host memory runs out, the old name stays.
    static_cast<void>(ashlar::vma_compat::get_context(allocator).set_name(
        ashlar::vma_compat::to_record(allocation), pName));
}
