#pragma once

#include <vulkan/vulkan_core.h>

namespace ashlar::tools::layer {

/// The first structure of that type in a `pNext` chain, or null.
template <class Structure>
const Structure* find_in_chain(const void* chain, VkStructureType type) {
    const auto* link = static_cast<const VkBaseInStructure*>(chain);
    while (link && link->sType != type) link = link->pNext;
    return reinterpret_cast<const Structure*>(link);
}

/// The same, in a chain of output structures.
template <class Structure>
Structure* find_in_output_chain(void* chain, VkStructureType type) {
    return const_cast<Structure*>(find_in_chain<Structure>(chain, type));
}

}  // namespace ashlar::tools::layer
