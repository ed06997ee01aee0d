// The sources of Vulkan functions: static names, overridden by the caller's table, with the rest loaded
// dynamically.
#pragma once

#include "vulkan_backend/vma/config.hpp"

#include <ashlar/allocator_options.hpp>

/// The device's functions of Vulkan 1.0 that VmaVulkanFunctions has.
#define ASHLAR_VMA_DEVICE_FUNCTIONS(X) \
    X(vkAllocateMemory)                \
    X(vkFreeMemory)                    \
    X(vkMapMemory)                     \
    X(vkUnmapMemory)                   \
    X(vkFlushMappedMemoryRanges)       \
    X(vkInvalidateMappedMemoryRanges)  \
    X(vkBindBufferMemory)              \
    X(vkBindImageMemory)               \
    X(vkGetBufferMemoryRequirements)   \
    X(vkGetImageMemoryRequirements)    \
    X(vkCreateBuffer)                  \
    X(vkDestroyBuffer)                 \
    X(vkCreateImage)                   \
    X(vkDestroyImage)                  \
    X(vkCmdCopyBuffer)

namespace ashlar::vma_compat {

/// `options.api_version` and `options.features` must be set.
void gather_functions(const VmaAllocatorCreateInfo& info, AllocatorOptions& options);

#if VMA_EXTERNAL_MEMORY_WIN32
/// Null unless the extension is enabled.
PFN_vkGetMemoryWin32HandleKHR find_win32_function(const VmaAllocatorCreateInfo& info,
                                                  const Functions& loaded);
#endif

/// Without its patch number, and no higher than VMA_VULKAN_VERSION.
constexpr std::uint32_t get_minor_version(const VmaAllocatorCreateInfo& info) {
    return (std::min)(VK_API_VERSION_MINOR(info.vulkanApiVersion),
                      std::uint32_t{VMA_VULKAN_VERSION / 1000 % 1000});
}

}  // namespace ashlar::vma_compat
