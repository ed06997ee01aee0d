// An engine on Windows, against a mock of windows.h and of the driver's export.
#define VK_USE_PLATFORM_WIN32_KHR
#define VMA_IMPLEMENTATION
#include "vk_mem_alloc.h"

#include "program.hpp"

#if !VMA_EXTERNAL_MEMORY_WIN32 || !defined(min) || !defined(max)
#error "The platform's macros are lost"
#endif

static char self, other_process;
static char handles[8];
static int open_handles = 0;
static int exports = 0;
static HANDLE last_target = nullptr;

HANDLE GetCurrentProcess() { return &self; }

BOOL DuplicateHandle(HANDLE from_process, HANDLE from, HANDLE to_process, HANDLE* to, DWORD, BOOL, DWORD) {
    EXPECT(from_process == &self && from == &handles[0]);
    last_target = to_process;
    *to = &handles[open_handles++];
    return 1;
}

BOOL CloseHandle(HANDLE) { return open_handles-- > 0; }

int main() {
    const Gpu gpu;
    VmaVulkanFunctions functions{};
    functions.vkGetMemoryWin32HandleKHR = [](VkDevice, const VkMemoryGetWin32HandleInfoKHR* handle_info,
                                             HANDLE* handle) {
        ++exports;
        const bool is_counted = handle_info->handleType == VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_WIN32_BIT;
        *handle = &handles[is_counted ? open_handles++ : 7];
        return VK_SUCCESS;
    };
    auto info = make_allocator_info<VmaAllocatorCreateInfo>(gpu);
    info.flags = VMA_ALLOCATOR_CREATE_KHR_EXTERNAL_MEMORY_WIN32_BIT;
    info.pVulkanFunctions = &functions;
    VmaAllocator allocator = nullptr;
    EXPECT_SUCCESS(vmaCreateAllocator(&info, &allocator));
    const VkMemoryRequirements requirements{4096, 256, UINT32_MAX};
    const VmaAllocationCreateInfo request{};
    VmaAllocation allocation = nullptr;
    EXPECT_SUCCESS(
        vmaAllocateDedicatedMemory(allocator, &requirements, &request, nullptr, &allocation, nullptr));

    HANDLE own = nullptr;
    HANDLE sent = nullptr;
    EXPECT_SUCCESS(vmaGetMemoryWin32Handle(allocator, allocation, nullptr, &own));
    EXPECT(last_target == &self);
    EXPECT_SUCCESS(vmaGetMemoryWin32Handle(allocator, allocation, &other_process, &sent));
    EXPECT(last_target == &other_process && own != sent && exports == 1);
    CloseHandle(own);
    CloseHandle(sent);

    HANDLE global = nullptr;
    EXPECT_SUCCESS(vmaGetMemoryWin32Handle2(
        allocator, allocation, VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_WIN32_KMT_BIT, nullptr, &global));
    EXPECT(global == &handles[7] && open_handles == 1);
    vmaFreeMemory(allocator, allocation);
    EXPECT(open_handles == 0);
    vmaDestroyAllocator(allocator);
}
