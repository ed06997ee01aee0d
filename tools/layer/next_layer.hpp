// The functions of the next layer, or of the driver.
#pragma once

#include <vulkan/vulkan_core.h>

// clang-format off
#define ASHLAR_INSTANCE_FUNCTIONS(X)                                                                      \
    X(DestroyInstance) X(EnumerateDeviceExtensionProperties) X(GetPhysicalDeviceMemoryProperties)         \
    X(GetPhysicalDeviceProperties) X(GetPhysicalDeviceProperties2) X(GetPhysicalDeviceProperties2KHR)
#define ASHLAR_DEVICE_FUNCTIONS(X)                                                                        \
    X(DestroyDevice) X(AllocateMemory) X(FreeMemory) X(MapMemory) X(UnmapMemory)                          \
    X(CreateBuffer) X(DestroyBuffer) X(CreateImage) X(DestroyImage)                                       \
    X(BindBufferMemory) X(BindBufferMemory2) X(BindBufferMemory2KHR)                                      \
    X(BindImageMemory) X(BindImageMemory2) X(BindImageMemory2KHR)                                         \
    X(GetBufferMemoryRequirements) X(GetBufferMemoryRequirements2) X(GetBufferMemoryRequirements2KHR)     \
    X(GetImageMemoryRequirements) X(GetImageMemoryRequirements2) X(GetImageMemoryRequirements2KHR)        \
    X(GetDeviceBufferMemoryRequirements) X(GetDeviceBufferMemoryRequirementsKHR)                          \
    X(GetDeviceImageMemoryRequirements) X(GetDeviceImageMemoryRequirementsKHR)                            \
    X(GetMemoryFdPropertiesKHR) X(GetMemoryHostPointerPropertiesEXT) X(GetVideoSessionMemoryRequirementsKHR) \
    X(SetDebugUtilsObjectNameEXT) X(DebugMarkerSetObjectNameEXT)                                          \
    X(CreateSwapchainKHR) X(CreateSharedSwapchainsKHR) X(QueueBindSparse)                                 \
    X(QueueSubmit) X(QueueSubmit2) X(QueueSubmit2KHR) X(QueuePresentKHR)
// clang-format on

namespace ashlar::tools::layer {

// NOLINTBEGIN(readability-identifier-naming): the macros derive Vulkan's function names from these.
#define ASHLAR_DECLARE(name) PFN_vk##name name = reinterpret_cast<PFN_vk##name>(get_function("vk" #name));

struct NextInstance {
    PFN_vkVoidFunction get_function(const char* name) const { return get_proc_addr(handle, name); }

    VkInstance handle;
    PFN_vkGetInstanceProcAddr get_proc_addr;
    ASHLAR_INSTANCE_FUNCTIONS(ASHLAR_DECLARE)
};

struct NextDevice {
    PFN_vkVoidFunction get_function(const char* name) const { return get_proc_addr(handle, name); }

    /// The requirements of the resource, or of the plane, that `bind` binds.
    VkMemoryRequirements get_requirements(const VkBindBufferMemoryInfo& bind) const;
    VkMemoryRequirements get_requirements(const VkBindImageMemoryInfo& bind, bool is_disjoint) const;

    VkDevice handle;
    PFN_vkGetDeviceProcAddr get_proc_addr;
    ASHLAR_DEVICE_FUNCTIONS(ASHLAR_DECLARE)
};

#undef ASHLAR_DECLARE
// NOLINTEND(readability-identifier-naming)

}  // namespace ashlar::tools::layer
