// The internals of ZeroCostDevice.
#pragma once

#include "device/zero_cost_device.hpp"

#include <array>
#include <mutex>
#include <string_view>
#include <unordered_map>

namespace ashlar::tools::zero_cost {

/// What the instance, physical device and device handles point to.
struct Driver {
    ZeroCostOptions options;
    VkPhysicalDeviceMemoryProperties memory{};
    std::mutex mutex;  ///< Guards the rest, which only vkAllocateMemory and vkFreeMemory change.
    MemoryCounters counters;
    std::array<VkDeviceSize, VK_MAX_MEMORY_HEAPS> heap_usage{};
};

template <class Handle>
Driver& get_driver(Handle handle) {
    return *reinterpret_cast<Driver*>(handle);
}

/// The first structure of `type` in a chain of results, or null.
template <class Structure>
Structure* find_in_chain(void* chain, VkStructureType type) {
    auto* link = static_cast<VkBaseOutStructure*>(chain);
    while (link && link->sType != type) link = link->pNext;
    return reinterpret_cast<Structure*>(link);
}

/// Returns nothing, or `VK_SUCCESS`.
template <class Result, class... Arguments>
VKAPI_ATTR Result VKAPI_CALL do_nothing(Arguments...) {
    return Result();
}

using Functions = std::unordered_map<std::string_view, PFN_vkVoidFunction>;

void add_memory_functions(Functions& functions);
void add_resource_functions(Functions& functions);

}  // namespace ashlar::tools::zero_cost

/// Registers a function under its Vulkan name. The static_cast checks its signature.
#define ASHLAR_ZERO_COST(name, ...) \
    functions[#name] = reinterpret_cast<PFN_vkVoidFunction>(static_cast<PFN_##name>(__VA_ARGS__))
