#include <vk_mem_alloc.h>

#include "gpu.hpp"

#ifndef ASHLAR_VMA
#error "This is another vk_mem_alloc.h than Ashlar's"
#endif

int main() {
    const Gpu gpu;
    const VmaVulkanFunctions functions{vkGetInstanceProcAddr, vkGetDeviceProcAddr};
    VmaAllocatorCreateInfo info{};
    info.instance = gpu.instance;
    info.physicalDevice = gpu.physical_device;
    info.device = gpu.device;
    info.pVulkanFunctions = &functions;
    VmaAllocator allocator{};
    require(vmaCreateAllocator(&info, &allocator) == VK_SUCCESS, "vmaCreateAllocator");

    const VmaAllocationCreateInfo mapped{
        VMA_ALLOCATION_CREATE_HOST_ACCESS_SEQUENTIAL_WRITE_BIT | VMA_ALLOCATION_CREATE_MAPPED_BIT,
        VMA_MEMORY_USAGE_AUTO};
    VkBuffer buffer{};
    VmaAllocation allocation{};
    VmaAllocationInfo allocation_info{};
    require(vmaCreateBuffer(allocator, &gpu.staging, &mapped, &buffer, &allocation, &allocation_info) ==
                VK_SUCCESS,
            "vmaCreateBuffer");
    require(allocation_info.pMappedData && allocation_info.size >= gpu.staging.size, "mapping it");
    vmaDestroyBuffer(allocator, buffer, allocation);
    vmaDestroyAllocator(allocator);
}
