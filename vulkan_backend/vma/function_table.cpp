#include "vulkan_backend/vma/function_table.hpp"

namespace ashlar::vma_compat {
namespace {

#if VMA_STATIC_VULKAN_FUNCTIONS
/// The names are unqualified: they may be prototypes, global pointers, or come from a using-directive.
void copy_static_functions([[maybe_unused]] std::uint32_t minor_version, AllocatorOptions& options) {
#define ASHLAR_COPY_FUNCTION(name) options.functions.name = name;
    options.get_instance_proc_addr = vkGetInstanceProcAddr;
    ASHLAR_COPY_FUNCTION(vkGetDeviceProcAddr)
    ASHLAR_COPY_FUNCTION(vkGetPhysicalDeviceProperties)
    ASHLAR_COPY_FUNCTION(vkGetPhysicalDeviceMemoryProperties)
    ASHLAR_VMA_DEVICE_FUNCTIONS(ASHLAR_COPY_FUNCTION)
#if VMA_VULKAN_VERSION >= 1001000
    if (minor_version < 1) return;
    ASHLAR_COPY_FUNCTION(vkGetBufferMemoryRequirements2)
    ASHLAR_COPY_FUNCTION(vkGetImageMemoryRequirements2)
    ASHLAR_COPY_FUNCTION(vkBindBufferMemory2)
    ASHLAR_COPY_FUNCTION(vkBindImageMemory2)
    ASHLAR_COPY_FUNCTION(vkGetPhysicalDeviceMemoryProperties2)
#endif
#if VMA_VULKAN_VERSION >= 1003000
    if (minor_version < 3) return;
    ASHLAR_COPY_FUNCTION(vkGetDeviceBufferMemoryRequirements)
    ASHLAR_COPY_FUNCTION(vkGetDeviceImageMemoryRequirements)
#endif
#undef ASHLAR_COPY_FUNCTION
}
#endif

void copy_supplied_functions(const VmaVulkanFunctions& supplied, AllocatorOptions& options) {
    const auto copy_if_set = [](auto& function, auto supplied_function) {
        if (supplied_function) function = supplied_function;
    };
    Functions& vk = options.functions;
#define ASHLAR_COPY_FUNCTION(name) copy_if_set(vk.name, supplied.name);
    copy_if_set(options.get_instance_proc_addr, supplied.vkGetInstanceProcAddr);
    ASHLAR_COPY_FUNCTION(vkGetDeviceProcAddr)
    ASHLAR_COPY_FUNCTION(vkGetPhysicalDeviceProperties)
    ASHLAR_COPY_FUNCTION(vkGetPhysicalDeviceMemoryProperties)
    ASHLAR_VMA_DEVICE_FUNCTIONS(ASHLAR_COPY_FUNCTION)
#if VMA_DEDICATED_ALLOCATION || VMA_VULKAN_VERSION >= 1001000
    copy_if_set(vk.vkGetBufferMemoryRequirements2, supplied.vkGetBufferMemoryRequirements2KHR);
    copy_if_set(vk.vkGetImageMemoryRequirements2, supplied.vkGetImageMemoryRequirements2KHR);
#endif
#if VMA_BIND_MEMORY2 || VMA_VULKAN_VERSION >= 1001000
    copy_if_set(vk.vkBindBufferMemory2, supplied.vkBindBufferMemory2KHR);
    copy_if_set(vk.vkBindImageMemory2, supplied.vkBindImageMemory2KHR);
#endif
#if VMA_MEMORY_BUDGET || VMA_VULKAN_VERSION >= 1001000
    copy_if_set(vk.vkGetPhysicalDeviceMemoryProperties2, supplied.vkGetPhysicalDeviceMemoryProperties2KHR);
#endif
#if VMA_KHR_MAINTENANCE4 || VMA_VULKAN_VERSION >= 1003000
    ASHLAR_COPY_FUNCTION(vkGetDeviceBufferMemoryRequirements)
    ASHLAR_COPY_FUNCTION(vkGetDeviceImageMemoryRequirements)
#endif
#if ASHLAR_VMA_MINOR_VERSION == 4 && VMA_GET_PHYSICAL_DEVICE_PROPERTIES2
    copy_if_set(vk.vkGetPhysicalDeviceProperties2, supplied.vkGetPhysicalDeviceProperties2KHR);
#endif
#undef ASHLAR_COPY_FUNCTION
}

}  // namespace

void gather_functions(const VmaAllocatorCreateInfo& info, AllocatorOptions& options) {
#if VMA_STATIC_VULKAN_FUNCTIONS
    copy_static_functions(get_minor_version(info), options);
#endif
    if (info.pVulkanFunctions) copy_supplied_functions(*info.pVulkanFunctions, options);
#if !VMA_DYNAMIC_VULKAN_FUNCTIONS
    options.get_instance_proc_addr = nullptr;
    options.functions.vkGetDeviceProcAddr = nullptr;
#endif
}

#if VMA_EXTERNAL_MEMORY_WIN32
PFN_vkGetMemoryWin32HandleKHR find_win32_function(const VmaAllocatorCreateInfo& info,
                                                  const Functions& loaded) {
    if ((info.flags & VMA_ALLOCATOR_CREATE_KHR_EXTERNAL_MEMORY_WIN32_BIT) == 0) return nullptr;
    if (info.pVulkanFunctions && info.pVulkanFunctions->vkGetMemoryWin32HandleKHR)
        return info.pVulkanFunctions->vkGetMemoryWin32HandleKHR;
    if (!loaded.vkGetDeviceProcAddr) return nullptr;
    return reinterpret_cast<PFN_vkGetMemoryWin32HandleKHR>(
        loaded.vkGetDeviceProcAddr(info.device, "vkGetMemoryWin32HandleKHR"));
}
#endif

}  // namespace ashlar::vma_compat
