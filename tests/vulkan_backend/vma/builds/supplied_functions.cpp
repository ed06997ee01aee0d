// As Skia and ANGLE: only vulkan_core.h, neither static nor dynamic functions, and features turned off.
#include <vulkan/vulkan_core.h>
#define VULKAN_H_

#define VMA_STATIC_VULKAN_FUNCTIONS 0
#define VMA_DYNAMIC_VULKAN_FUNCTIONS 0
#define VMA_VULKAN_VERSION 1001000
#define VMA_STATS_STRING_ENABLED 0
#define VMA_DEDICATED_ALLOCATION 0
#define VMA_NULLABLE
#define VMA_NOT_NULL
#define VMA_CALL_PRE __attribute__((visibility("default")))
#define VMA_CALL_POST __attribute__((noinline))
#define VMA_ASSERT(condition)
#define VMA_MUTEX NoSuchMutex
#define VMA_RW_MUTEX NoSuchMutex
#define VMA_ATOMIC_UINT32 NoSuchAtomic
#define VMA_USE_STL_SHARED_MUTEX 0

// Engines define these names themselves.
namespace vma {}
class VmaRWMutex {};
int VmaAlignUp;

#define VMA_IMPLEMENTATION
#include "vk_mem_alloc.h"

#include "program.hpp"

#include <cstring>

#if !VMA_MEMORY_BUDGET || !VMA_BIND_MEMORY2 || !VMA_BUFFER_DEVICE_ADDRESS || !VMA_MEMORY_PRIORITY || \
    !VMA_EXTERNAL_MEMORY || !VMA_KHR_MAINTENANCE4 || VMA_EXTERNAL_MEMORY_WIN32 || defined(VMA_VERSION)
#error "Engines test the derived macros"
#endif

int main() {
    const Gpu gpu;
    VmaVulkanFunctions functions{};
    functions.vkGetInstanceProcAddr = gpu.find;
    functions.vkGetDeviceProcAddr = FIND(gpu, vkGetDeviceProcAddr);
    auto info = make_allocator_info<VmaAllocatorCreateInfo>(gpu);
    info.pVulkanFunctions = &functions;
    VmaAllocator allocator = nullptr;
    EXPECT(vmaCreateAllocator(&info, &allocator) == VK_ERROR_INITIALIZATION_FAILED);
    functions = {};
#define SUPPLY(name, suffix) functions.name##suffix = FIND(gpu, name);
    EACH_FUNCTION(SUPPLY)
    EXPECT_SUCCESS(vmaCreateAllocator(&info, &allocator));

    // Members added after the engine's VMA version are uninitialized.
    VmaAllocationCreateInfo request;
    std::memset(&request, 0xFE, sizeof request);
    request.flags = VMA_ALLOCATION_CREATE_MAPPED_BIT;
    request.usage = static_cast<VmaMemoryUsage>(2);
    request.requiredFlags = request.preferredFlags = request.memoryTypeBits = 0;
    request.pool = nullptr;
    request.pUserData = nullptr;
    const VkBufferCreateInfo create_info = make_buffer_info(1000);
    VkBuffer buffer = VK_NULL_HANDLE;
    VmaAllocation allocations[2]{};
    VmaAllocationInfo allocation_info{};
    EXPECT_SUCCESS(vmaCreateBuffer(allocator, &create_info, &request, &buffer, &allocations[0], nullptr));
    EXPECT_SUCCESS(
        vmaAllocateMemoryForBuffer(allocator, buffer, &request, &allocations[1], &allocation_info));

    // VmaAllocation_T is a complete type in the implementation file.
    const VmaAllocation_T& second = *allocations[1];
    EXPECT(second.GetMappedData() == allocation_info.pMappedData && allocation_info.pMappedData);
    EXPECT(second.GetOffset() == allocation_info.offset && allocation_info.offset != 0);
    EXPECT(second.GetSize() == allocation_info.size && second.GetMemory() == allocation_info.deviceMemory);
    EXPECT(second.GetMemoryTypeIndex() == allocation_info.memoryType);
    vmaDestroyBuffer(allocator, buffer, nullptr);
    vmaFreeMemoryPages(allocator, 2, allocations);
    vmaDestroyAllocator(allocator);
}
