/* Uses the library from C. The link needs the whole allocator, though the run needs no device. */
#include <vk_mem_alloc.h>

int main(void) {
    const VmaVirtualBlockCreateInfo block_info = {.size = 1024};
    VmaVirtualBlock block;
    if (vmaCreateVirtualBlock(&block_info, &block) != VK_SUCCESS) return 1;

    const VmaVirtualAllocationCreateInfo allocation_info = {.size = 256};
    VmaVirtualAllocation allocation;
    if (vmaVirtualAllocate(block, &allocation_info, &allocation, NULL) != VK_SUCCESS) return 2;
    VmaStatistics statistics;
    vmaGetVirtualBlockStatistics(block, &statistics);
    vmaVirtualFree(block, allocation);
    vmaDestroyVirtualBlock(block);
    vmaDestroyAllocator(VK_NULL_HANDLE);
    return statistics.allocationBytes == 256 ? 0 : 3;
}
