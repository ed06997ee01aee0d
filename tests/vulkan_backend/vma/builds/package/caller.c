#include "vk_mem_alloc.h"

#ifndef AMD_VULKAN_MEMORY_ALLOCATOR_H
#error "Bindings test the guard's name"
#endif

/* Returns the size of an allocation that it has made and freed. */
VkDeviceSize allocate_from_c(VmaAllocator allocator) {
    const VkMemoryRequirements requirements = {4096, 256, UINT32_MAX};
    const VmaAllocationCreateInfo request = {.usage = VMA_MEMORY_USAGE_GPU_ONLY};
    VmaAllocation allocation;
    VmaAllocationInfo info;
    if (vmaAllocateMemory(allocator, &requirements, &request, &allocation, &info) != VK_SUCCESS) return 0;
    vmaFreeMemory(allocator, allocation);
    return info.size;
}
