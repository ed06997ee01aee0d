// Only the single header has this, if volk.h was included before it.
#include "vulkan_backend/vma/function_table.hpp"

#ifdef VOLK_HEADER_VERSION
VMA_CALL_PRE VkResult VMA_CALL_POST vmaImportVulkanFunctionsFromVolk(
    const VmaAllocatorCreateInfo* pAllocatorCreateInfo, VmaVulkanFunctions* pDstVulkanFunctions) {
    VmaVulkanFunctions& vk = *pDstVulkanFunctions = {};
    if (!pAllocatorCreateInfo->device || !vkGetDeviceProcAddr) return VK_ERROR_INITIALIZATION_FAILED;
    VolkDeviceTable table{};
    volkLoadDeviceTable(&table, pAllocatorCreateInfo->device);

    vk.vkGetInstanceProcAddr = vkGetInstanceProcAddr;
    vk.vkGetDeviceProcAddr = vkGetDeviceProcAddr;
    vk.vkGetPhysicalDeviceProperties = vkGetPhysicalDeviceProperties;
    vk.vkGetPhysicalDeviceMemoryProperties = vkGetPhysicalDeviceMemoryProperties;
#define ASHLAR_COPY_FUNCTION(name) vk.name = table.name;
    ASHLAR_VMA_DEVICE_FUNCTIONS(ASHLAR_COPY_FUNCTION)
#undef ASHLAR_COPY_FUNCTION

    // The core function if the version has it, else the extension's if that is enabled.
    [[maybe_unused]] const auto pick = [&](uint32_t minor_version, VmaAllocatorCreateFlags flag, auto in_core,
                                           auto in_extension) {
        if (ashlar::vma_compat::get_minor_version(*pAllocatorCreateInfo) >= minor_version) return in_core;
        return (pAllocatorCreateInfo->flags & flag) != 0 ? in_extension : nullptr;
    };
#define ASHLAR_PICK(version, flag, name) pick(version, VMA_ALLOCATOR_CREATE_##flag##_BIT, name, name##KHR)
#if VMA_DEDICATED_ALLOCATION || VMA_VULKAN_VERSION >= 1001000
    vk.vkGetBufferMemoryRequirements2KHR =
        ASHLAR_PICK(1, KHR_DEDICATED_ALLOCATION, table.vkGetBufferMemoryRequirements2);
    vk.vkGetImageMemoryRequirements2KHR =
        ASHLAR_PICK(1, KHR_DEDICATED_ALLOCATION, table.vkGetImageMemoryRequirements2);
#endif
#if VMA_BIND_MEMORY2 || VMA_VULKAN_VERSION >= 1001000
    vk.vkBindBufferMemory2KHR = ASHLAR_PICK(1, KHR_BIND_MEMORY2, table.vkBindBufferMemory2);
    vk.vkBindImageMemory2KHR = ASHLAR_PICK(1, KHR_BIND_MEMORY2, table.vkBindImageMemory2);
#endif
#if VMA_MEMORY_BUDGET || VMA_VULKAN_VERSION >= 1001000
    vk.vkGetPhysicalDeviceMemoryProperties2KHR =
        ASHLAR_PICK(1, EXT_MEMORY_BUDGET, vkGetPhysicalDeviceMemoryProperties2);
#endif
#if VMA_KHR_MAINTENANCE4 || VMA_VULKAN_VERSION >= 1003000
    vk.vkGetDeviceBufferMemoryRequirements =
        ASHLAR_PICK(3, KHR_MAINTENANCE4, table.vkGetDeviceBufferMemoryRequirements);
    vk.vkGetDeviceImageMemoryRequirements =
        ASHLAR_PICK(3, KHR_MAINTENANCE4, table.vkGetDeviceImageMemoryRequirements);
#endif
#if ASHLAR_VMA_MINOR_VERSION == 4 && VMA_GET_PHYSICAL_DEVICE_PROPERTIES2
    vk.vkGetPhysicalDeviceProperties2KHR = ASHLAR_PICK(1, EXT_MEMORY_BUDGET, vkGetPhysicalDeviceProperties2);
#endif
#undef ASHLAR_PICK
#if VMA_EXTERNAL_MEMORY_WIN32
    if ((pAllocatorCreateInfo->flags & VMA_ALLOCATOR_CREATE_KHR_EXTERNAL_MEMORY_WIN32_BIT) != 0)
        vk.vkGetMemoryWin32HandleKHR = table.vkGetMemoryWin32HandleKHR;
#endif
    return VK_SUCCESS;
}
#endif
