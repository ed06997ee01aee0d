// An engine's debug build on X11: volk, the structures of 3.4, its own assertions, logs and malloc, and
// margins.
#include <volk.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string>

static int failed_assertions = 0;
static int leak_assertions = 0;
static int live_mallocs = 0;
static char log_line[200];
static std::string log_text;

// Xlib.h defines these macros.
#define None 0L
#define Status int
#define Bool int
#define True 1
#define False 0
#define Always 2
#define Success 0

#define ASHLAR_VMA_MINOR_VERSION 4
#define VMA_VULKAN_HEADERS_ALREADY_INCLUDED
#define VMA_STATIC_VULKAN_FUNCTIONS 0
#define VMA_DYNAMIC_VULKAN_FUNCTIONS 1
#define VMA_ASSERT(condition) \
    if (!(condition)) ++failed_assertions
#define VMA_ASSERT_LEAK(condition) leak_assertions += !(condition)
#define VMA_LEAK_LOG_FORMAT(format, ...)                           \
    std::snprintf(log_line, sizeof log_line, format, __VA_ARGS__); \
    log_text += log_line
#define VMA_DEBUG_LOG(text) std::puts(text)
#define VMA_DEBUG_LOG_FORMAT(format, ...) std::printf(format, __VA_ARGS__)
#define VMA_DEBUG_INITIALIZE_ALLOCATIONS 1
#define VMA_DEBUG_MARGIN 16
#define VMA_DEBUG_DETECT_CORRUPTION 1
#define VMA_DEBUG_DONT_EXCEED_MAX_MEMORY_ALLOCATION_COUNT 1
#define VMA_SYSTEM_ALIGNED_MALLOC(size, alignment) (++live_mallocs, std::aligned_alloc(alignment, size))
#define VMA_SYSTEM_ALIGNED_FREE(memory) (--live_mallocs, std::free(memory))
#define VMA_IMPLEMENTATION
#include "vk_mem_alloc.h"

#include "program.hpp"

static_assert(VMA_VERSION == VK_MAKE_VERSION(3, 4, 0) && VMA_GET_PHYSICAL_DEVICE_PROPERTIES2);
static_assert(offsetof(VmaAllocationCreateInfo, minAlignment) + 8 == sizeof(VmaAllocationCreateInfo));
static_assert(offsetof(VmaVulkanFunctions, vkGetPhysicalDeviceProperties2KHR) + sizeof(void*) ==
              sizeof(VmaVulkanFunctions));

Status main() {
    const Gpu gpu;
    volkInitializeCustom(gpu.find);
    volkLoadInstanceOnly(gpu.instance);
    auto info = make_allocator_info<VmaAllocatorCreateInfo>(gpu);
    VmaVulkanFunctions functions;
    EXPECT_SUCCESS(vmaImportVulkanFunctionsFromVolk(&info, &functions));
    EXPECT(functions.vkGetPhysicalDeviceProperties2KHR);
    info.pVulkanFunctions = &functions;
    VmaAllocator allocator = nullptr;
    EXPECT_SUCCESS(vmaCreateAllocator(&info, &allocator));
    EXPECT(live_mallocs > 0);

    VmaAllocationCreateInfo request{};
    request.flags = VMA_ALLOCATION_CREATE_MAPPED_BIT;
    request.usage = VMA_MEMORY_USAGE_CPU_ONLY;
    request.minAlignment = 8192;
    const VkMemoryRequirements requirements{100, 4, UINT32_MAX};
    VmaAllocation pages[3];
    VmaAllocationInfo allocation_info[3];
    EXPECT_SUCCESS(vmaAllocateMemoryPages(allocator, &requirements, &request, 3, pages, allocation_info));
    EXPECT(allocation_info[1].offset % 8192 == 0 && allocation_info[2].offset % 8192 == 0);

    auto* bytes = static_cast<unsigned char*>(allocation_info[0].pMappedData);
    EXPECT(std::count(bytes, bytes + 100, 0xDC) == 100);
    vmaFreeMemory(allocator, pages[0]);
    EXPECT(std::count(bytes, bytes + 100, 0xEF) == 100);
    EXPECT_SUCCESS(vmaCheckCorruption(allocator, UINT32_MAX));
    EXPECT(failed_assertions == 0);
    static_cast<unsigned char*>(allocation_info[1].pMappedData)[115] = 0;
    vmaFreeMemory(allocator, pages[1]);
    EXPECT(failed_assertions == 1);

    vmaSetAllocationName(allocator, pages[2], "100%s forgotten");
    vmaDestroyAllocator(allocator);
    EXPECT(leak_assertions == 1 && log_text.find("100%s forgotten") != std::string::npos);
    EXPECT(live_mallocs == 0);
}
