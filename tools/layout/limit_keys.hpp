#pragma once

#include "layout/layout.hpp"

namespace ashlar::tools {

/// A limit's key in a layout file, and its valid values.
struct LimitKey {
    const char* name;
    std::uint64_t DeviceLimits::* member;
    std::uint64_t max_value;
    bool is_power_of_two;
};

inline constexpr LimitKey limit_keys[] = {
    {"bufferImageGranularity", &DeviceLimits::buffer_image_granularity, 131072, true},
    {"nonCoherentAtomSize", &DeviceLimits::non_coherent_atom_size, 256, true},
    {"maxMemoryAllocationCount", &DeviceLimits::max_memory_allocation_count, UINT32_MAX, false},
    {"maxMemoryAllocationSize", &DeviceLimits::max_memory_allocation_size, UINT64_MAX, false},
    {"minMemoryMapAlignment", &DeviceLimits::min_memory_map_alignment, 1 << 21, true},
    {"minUniformBufferOffsetAlignment", &DeviceLimits::min_uniform_buffer_offset_alignment, 256, true},
    {"minStorageBufferOffsetAlignment", &DeviceLimits::min_storage_buffer_offset_alignment, 256, true},
};

}  // namespace ashlar::tools
