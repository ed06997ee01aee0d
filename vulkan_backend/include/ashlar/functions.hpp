#pragma once

#include <vulkan/vulkan_core.h>

// clang-format off
/// X(name, scope, core version, whether an extension offers it before that version, that extension's suffix).
/// The condition may read `features`.
#define ASHLAR_VULKAN_FUNCTIONS(X)                                                               \
    X(vkGetPhysicalDeviceProperties,        instance, 0, false, "")                              \
    X(vkGetPhysicalDeviceMemoryProperties,  instance, 0, false, "")                              \
    X(vkGetPhysicalDeviceFormatProperties,  instance, 0, false, "")                              \
    X(vkGetPhysicalDeviceProperties2,       instance, 1, false, "")                              \
    X(vkGetPhysicalDeviceMemoryProperties2, instance, 1, features.memory_budget, "KHR")          \
    X(vkGetPhysicalDeviceToolProperties,    instance, 99, true, "EXT")                           \
    X(vkSetDebugUtilsObjectNameEXT,         instance, 99, features.debug_utils, "")              \
    X(vkAllocateMemory,                     device, 0, false, "")                                \
    X(vkFreeMemory,                         device, 0, false, "")                                \
    X(vkMapMemory,                          device, 0, false, "")                                \
    X(vkUnmapMemory,                        device, 0, false, "")                                \
    X(vkFlushMappedMemoryRanges,            device, 0, false, "")                                \
    X(vkInvalidateMappedMemoryRanges,       device, 0, false, "")                                \
    X(vkGetDeviceMemoryCommitment,          device, 0, false, "")                                \
    X(vkCreateBuffer,                       device, 0, false, "")                                \
    X(vkDestroyBuffer,                      device, 0, false, "")                                \
    X(vkCreateImage,                        device, 0, false, "")                                \
    X(vkDestroyImage,                       device, 0, false, "")                                \
    X(vkGetBufferMemoryRequirements,        device, 0, false, "")                                \
    X(vkGetImageMemoryRequirements,         device, 0, false, "")                                \
    X(vkBindBufferMemory,                   device, 0, false, "")                                \
    X(vkBindImageMemory,                    device, 0, false, "")                                \
    X(vkCmdPipelineBarrier,                 device, 0, false, "")                                \
    X(vkCmdCopyBuffer,                      device, 0, false, "")                                \
    X(vkCmdCopyImage,                       device, 0, false, "")                                \
    X(vkCmdCopyBufferToImage,               device, 0, false, "")                                \
    X(vkCmdCopyImageToBuffer,               device, 0, false, "")                                \
    X(vkGetBufferMemoryRequirements2,       device, 1, features.dedicated_allocation, "KHR")     \
    X(vkGetImageMemoryRequirements2,        device, 1, features.dedicated_allocation, "KHR")     \
    X(vkBindBufferMemory2,                  device, 1, features.bind_memory2, "KHR")             \
    X(vkBindImageMemory2,                   device, 1, features.bind_memory2, "KHR")             \
    X(vkGetBufferDeviceAddress,             device, 2, features.buffer_device_address, "KHR")    \
    X(vkGetDeviceBufferMemoryRequirements,  device, 3, features.maintenance4, "KHR")             \
    X(vkGetDeviceImageMemoryRequirements,   device, 3, features.maintenance4, "KHR")             \
    X(vkGetMemoryFdKHR,                     device, 99, features.external_memory_fd, "")         \
    X(vkGetPhysicalDeviceQueueFamilyProperties, instance, 0, false, "")                          \
    X(vkEnumerateDeviceExtensionProperties, instance, 0, false, "")                              \
    X(vkCmdUpdateBuffer,                    device, 0, false, "")                                \
    X(vkSetDeviceMemoryPriorityEXT,         device, 99, features.pageable_device_local_memory, "")
// clang-format on

namespace ashlar {

/// The Vulkan functions that an allocator calls, for one device. Ashlar links to no loader.
struct Functions {
    PFN_vkGetDeviceProcAddr vkGetDeviceProcAddr = nullptr;
#define ASHLAR_MEMBER(name, ...) PFN_##name name = nullptr;
    ASHLAR_VULKAN_FUNCTIONS(ASHLAR_MEMBER)
#undef ASHLAR_MEMBER
};

}  // namespace ashlar
