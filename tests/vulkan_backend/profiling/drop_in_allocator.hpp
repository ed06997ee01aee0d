#pragma once

#include "device/device.hpp"

#include <ashlar/vma.hpp>

namespace ashlar::test {

/// Null on failure.
inline VmaAllocator create_drop_in_allocator(const tools::Device& device,
                                             FunctionRef<void(AllocatorOptions&)> configure) {
    const VmaVulkanFunctions functions{
        .vkGetInstanceProcAddr = device.get_instance_proc_addr,
        .vkGetDeviceProcAddr = reinterpret_cast<PFN_vkGetDeviceProcAddr>(
            device.get_instance_proc_addr(device.instance, "vkGetDeviceProcAddr"))};
    const VmaAllocatorCreateInfo info{.physicalDevice = device.physical_device,
                                      .device = device.device,
                                      .pVulkanFunctions = &functions,
                                      .instance = device.instance,
                                      .vulkanApiVersion = device.api_version};
    VmaAllocator allocator = nullptr;
    create_vma_allocator(info, configure, allocator);
    return allocator;
}

}  // namespace ashlar::test
