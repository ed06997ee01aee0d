#pragma once

#include "device/device.hpp"

#include <ashlar/allocator_options.hpp>

namespace ashlar::tools {

/// Default options for an allocator on the device, with the features that it has enabled.
inline AllocatorOptions make_allocator_options(const Device& device) {
    const EnabledFeatures& enabled = device.features;
    return {.instance = device.instance,
            .physical_device = device.physical_device,
            .device = device.device,
            .get_instance_proc_addr = device.get_instance_proc_addr,
            .api_version = device.api_version,
            .features = {.dedicated_allocation = enabled.dedicated_allocation,
                         .memory_budget = enabled.memory_budget,
                         .memory_priority = enabled.memory_priority,
                         .buffer_device_address = enabled.buffer_device_address,
                         .protected_memory = enabled.protected_memory,
                         .device_coherent_memory = enabled.device_coherent_memory,
                         .maintenance4 = enabled.maintenance4,
                         .external_memory_fd = enabled.external_memory_fd,
                         .debug_utils = enabled.debug_utils,
                         .tooling_info = enabled.tooling_info,
                         .sparse_residency_buffer = enabled.sparse_residency_buffer}};
}

}  // namespace ashlar::tools
