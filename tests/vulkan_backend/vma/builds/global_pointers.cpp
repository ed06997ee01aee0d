// As Dolphin and PCSX2: the "static" functions are global pointers. With FROM_NAMESPACE, as PPSSPP: they come
// from a using-directive, and dynamic functions fill the gaps.
#define VK_NO_PROTOTYPES
#include <vulkan/vulkan.h>

#include "program.hpp"

#define DECLARE(name, suffix) PFN_##name name;
#define ALL_POINTERS EACH_FUNCTION(DECLARE) DECLARE(vkGetInstanceProcAddr, ) DECLARE(vkGetDeviceProcAddr, )
#ifdef FROM_NAMESPACE
namespace loader {
ALL_POINTERS
}
using namespace loader;
#define VMA_DYNAMIC_VULKAN_FUNCTIONS 1
#else
ALL_POINTERS
#define VMA_DYNAMIC_VULKAN_FUNCTIONS 0
#endif

#define VMA_STATIC_VULKAN_FUNCTIONS 1
#define VMA_VULKAN_VERSION 1001000
#define VMA_IMPLEMENTATION
#include "vk_mem_alloc.h"

static PFN_vkCreateBuffer create_buffer;
static int static_calls = 0;
static int supplied_calls = 0;

template <int& calls>
static VkResult counted_create(VkDevice device, const VkBufferCreateInfo* info,
                               const VkAllocationCallbacks* host, VkBuffer* buffer) {
    ++calls;
    return create_buffer(device, info, host, buffer);
}

static void create_and_destroy_buffer(const VmaAllocatorCreateInfo& info) {
    VmaAllocator allocator = nullptr;
    EXPECT_SUCCESS(vmaCreateAllocator(&info, &allocator));
    const VkBufferCreateInfo create_info = make_buffer_info(1000);
    VmaAllocationCreateInfo request{};
    request.usage = VMA_MEMORY_USAGE_CPU_ONLY;
    VkBuffer buffer = VK_NULL_HANDLE;
    VmaAllocation allocation = nullptr;
    EXPECT_SUCCESS(vmaCreateBuffer(allocator, &create_info, &request, &buffer, &allocation, nullptr));
    vmaDestroyBuffer(allocator, buffer, allocation);
    vmaDestroyAllocator(allocator);
}

int main() {
    const Gpu gpu;
#define LOAD(name, suffix) name = FIND(gpu, name);
    EACH_FUNCTION(LOAD)
    vkGetInstanceProcAddr = gpu.find;
    vkGetDeviceProcAddr = FIND(gpu, vkGetDeviceProcAddr);
    create_buffer = vkCreateBuffer;
    vkCreateBuffer = counted_create<static_calls>;
    if (VMA_DYNAMIC_VULKAN_FUNCTIONS) vkAllocateMemory = nullptr;
    // No request needs a mapping, so vkMapMemory must not be called.
    vkMapMemory = [](VkDevice, VkDeviceMemory, VkDeviceSize, VkDeviceSize, VkFlags, void**) -> VkResult {
        std::abort();
    };

    auto info = make_allocator_info<VmaAllocatorCreateInfo>(gpu);
    create_and_destroy_buffer(info);
    EXPECT(static_calls == 1);

    VmaVulkanFunctions functions{};
    functions.vkCreateBuffer = counted_create<supplied_calls>;
    info.pVulkanFunctions = &functions;
    create_and_destroy_buffer(info);
    EXPECT(static_calls == 1 && supplied_calls == 1);
}
