#pragma once

#include "layer/chain.hpp"
#include "simulated/newer_vulkan.hpp"

namespace ashlar::tools::emulation {

/// The properties of a create info that a layout's rules depend on.
struct ResourceTraits {
    std::uint64_t buffer_usage = 0;
    bool is_linear = true;
    bool is_protected = false;
    bool is_sparse = false;
    bool is_transient = false;
    bool is_disjoint = false;
};

/// The flags of the structure of that `type` in `chain`, which replace `flags`.
inline std::uint64_t get_effective_flags(VkFlags flags, const void* chain, VkStructureType type) {
    const auto* extended = layer::find_in_chain<simulated::ExtendedFlags>(chain, type);
    return extended ? extended->flags : flags;
}

inline ResourceTraits get_traits(const VkBufferCreateInfo& info) {
    return {.buffer_usage = get_effective_flags(info.usage, info.pNext, simulated::buffer_usage2_type),
            .is_protected = (info.flags & VK_BUFFER_CREATE_PROTECTED_BIT) != 0,
            .is_sparse = (info.flags & VK_BUFFER_CREATE_SPARSE_BINDING_BIT) != 0};
}

inline ResourceTraits get_traits(const VkImageCreateInfo& info) {
    const std::uint64_t flags =
        get_effective_flags(info.flags, info.pNext, simulated::image_create_flags2_type);
    const std::uint64_t usage = get_effective_flags(info.usage, info.pNext, simulated::image_usage2_type);
    return {.is_linear = info.tiling == VK_IMAGE_TILING_LINEAR,
            .is_protected = (flags & VK_IMAGE_CREATE_PROTECTED_BIT) != 0,
            .is_sparse = (flags & VK_IMAGE_CREATE_SPARSE_BINDING_BIT) != 0,
            .is_transient = (usage & VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT) != 0,
            .is_disjoint = (flags & VK_IMAGE_CREATE_DISJOINT_BIT) != 0};
}

}  // namespace ashlar::tools::emulation
