#pragma once

#include "device/device.hpp"

#include <vk_mem_alloc.h>

namespace ashlar::test {

/// Returns a table with only vkGetInstanceProcAddr and vkGetDeviceProcAddr set.
inline VmaVulkanFunctions get_loader_functions(const tools::Device& device) {
    return {.vkGetInstanceProcAddr = device.get_instance_proc_addr,
            .vkGetDeviceProcAddr = device.instance_function<PFN_vkGetDeviceProcAddr>("vkGetDeviceProcAddr")};
}

inline VmaAllocatorCreateInfo make_allocator_create_info(const tools::Device& device,
                                                         const VmaVulkanFunctions& functions) {
    return {.physicalDevice = device.physical_device,
            .device = device.device,
            .pVulkanFunctions = &functions,
            .instance = device.instance,
            .vulkanApiVersion = device.api_version};
}

}  // namespace ashlar::test
