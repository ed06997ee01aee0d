// How the tools call VMA's interface, in the plug-in and in the benchmarks. Include vk_mem_alloc.h first.
#pragma once

#include <array>

// The functions are static, because one program may link two implementations of vk_mem_alloc.h.
namespace ashlar::plugin {

/// By the intent of a trace.
static constexpr std::array<VmaAllocationCreateInfo, 5> make_vma_requests() {
    constexpr VmaAllocationCreateFlags write_flags =
        VMA_ALLOCATION_CREATE_HOST_ACCESS_SEQUENTIAL_WRITE_BIT | VMA_ALLOCATION_CREATE_MAPPED_BIT;
    constexpr VmaAllocationCreateFlags read_flags =
        VMA_ALLOCATION_CREATE_HOST_ACCESS_RANDOM_BIT | VMA_ALLOCATION_CREATE_MAPPED_BIT;
    std::array<VmaAllocationCreateInfo, 5> requests{{
        {0, VMA_MEMORY_USAGE_AUTO},                          // gpu
        {write_flags, VMA_MEMORY_USAGE_AUTO_PREFER_HOST},    // upload
        {read_flags, VMA_MEMORY_USAGE_AUTO_PREFER_HOST},     // readback
        {write_flags, VMA_MEMORY_USAGE_AUTO_PREFER_DEVICE},  // dynamic
        {0, VMA_MEMORY_USAGE_AUTO},                          // target
    }};
    for (VmaAllocationCreateInfo& request : requests) request.priority = 0.5F;
    return requests;
}

template <class Features>
static VmaAllocatorCreateFlags to_vma_allocator_flags(const Features& features) {
    constexpr VmaAllocatorCreateFlags maintenance4_bit = 0x80;  // VMA 3.0 has no name for it, and ignores it.
    VmaAllocatorCreateFlags flags = 0;
    if (features.memory_budget) flags |= VMA_ALLOCATOR_CREATE_EXT_MEMORY_BUDGET_BIT;
    if (features.memory_priority) flags |= VMA_ALLOCATOR_CREATE_EXT_MEMORY_PRIORITY_BIT;
    if (features.buffer_device_address) flags |= VMA_ALLOCATOR_CREATE_BUFFER_DEVICE_ADDRESS_BIT;
    if (features.maintenance4) flags |= maintenance4_bit;
    return flags;
}

}  // namespace ashlar::plugin
