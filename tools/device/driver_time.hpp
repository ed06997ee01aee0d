#pragma once

#include <volk.h>

#include <cstdint>

namespace ashlar::tools {

struct CallCost {
    double fixed_microseconds = 0;
    double microseconds_per_mib = 0;

    constexpr double compute_microseconds(std::uint64_t bytes) const {
        return fixed_microseconds + microseconds_per_mib * static_cast<double>(bytes) / (1 << 20);
    }
};

struct MemoryCost {
    CallCost allocate;
    CallCost free;

    constexpr double compute_lifetime_microseconds(std::uint64_t bytes) const {
        return allocate.compute_microseconds(bytes) + free.compute_microseconds(bytes);
    }
};

/// NVIDIA's driver on an H200; docs/performance.md has the fit. Host memory costs more because its pages get
/// pinned. The dedicated rate is fitted to whole replays.
constexpr MemoryCost get_memory_cost(bool is_device_local, bool is_dedicated = false) {
    if (!is_device_local) return {{100, 262}, {460, 60}};
    if (is_dedicated) return {{75, 0.25}, {60, 0.25}};
    return {{75, 15}, {60, 12.5}};
}

inline MemoryCost get_memory_cost(const VkPhysicalDeviceMemoryProperties& memory,
                                  const VkMemoryAllocateInfo& info) {
    bool is_dedicated = false;
    for (auto* link = static_cast<const VkBaseInStructure*>(info.pNext); link; link = link->pNext) {
        if (link->sType != VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO) continue;
        const auto& dedicated = *reinterpret_cast<const VkMemoryDedicatedAllocateInfo*>(link);
        is_dedicated = dedicated.buffer != VK_NULL_HANDLE || dedicated.image != VK_NULL_HANDLE;
    }
    const VkMemoryHeap& heap = memory.memoryHeaps[memory.memoryTypes[info.memoryTypeIndex].heapIndex];
    return get_memory_cost(heap.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT, is_dedicated);
}

/// The time to allocate one block and later free it.
constexpr double driver_microseconds(std::uint64_t bytes, bool device_local_heap) {
    return get_memory_cost(device_local_heap).compute_lifetime_microseconds(bytes);
}

// The time to create, bind and destroy a resource.
inline constexpr double buffer_microseconds = 0.12;
inline constexpr double image_microseconds = 0.86;

}  // namespace ashlar::tools
