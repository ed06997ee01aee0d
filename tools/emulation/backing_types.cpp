#include "emulation/backing_types.hpp"

#include "simulated/memory_rules.hpp"

#include <bit>
#include <tuple>

namespace ashlar::tools::emulation {
namespace {

constexpr VkMemoryPropertyFlags amd_flags =
    VK_MEMORY_PROPERTY_DEVICE_COHERENT_BIT_AMD | VK_MEMORY_PROPERTY_DEVICE_UNCACHED_BIT_AMD;

/// The flags that the real type behind a type with `flags` must have.
VkMemoryPropertyFlags get_required_flags(VkMemoryPropertyFlags flags, const EnabledFeatures& features) {
    // Ordinary memory can do all that lazily allocated memory can.
    flags &= ~VkFlags{VK_MEMORY_PROPERTY_LAZILY_ALLOCATED_BIT};
    // Without its feature such a type is listed, but allocating it is a violation.
    if (!features.protected_memory) flags &= ~VkFlags{VK_MEMORY_PROPERTY_PROTECTED_BIT};
    if (!features.device_coherent_memory) flags &= ~amd_flags;
    // A `HostCache` over coherent memory provides the cache of a non-coherent type.
    if ((flags & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT) && !(flags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT))
        return (flags & ~VkFlags{VK_MEMORY_PROPERTY_HOST_CACHED_BIT}) | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    return flags;
}

bool can_back(const DeviceLayout& real, std::uint32_t type, VkMemoryPropertyFlags required_flags) {
    constexpr VkMemoryPropertyFlags restricting_flags =
        VK_MEMORY_PROPERTY_LAZILY_ALLOCATED_BIT | VK_MEMORY_PROPERTY_PROTECTED_BIT | amd_flags;
    const auto [flags, heap] = real.types[type];
    return (flags & (required_flags | restricting_flags)) == required_flags &&
           !(real.heaps[heap].flags & simulated::tile_memory_heap);
}

}  // namespace

std::expected<std::vector<std::uint32_t>, std::string> select_backing_types(const DeviceLayout& emulated,
                                                                            const DeviceLayout& real,
                                                                            const EnabledFeatures& features) {
    const std::uint32_t image_types =
        emulated.get_optimal_types() | simulated::get_accepted_types(emulated, false, false, true);
    std::vector<std::uint32_t> backing_types;
    for (std::uint32_t type = 0; type < emulated.types.size(); ++type) {
        const VkMemoryPropertyFlags flags = get_required_flags(emulated.types[type].propertyFlags, features);
        // Prefers a type that accepts the same images, then one that lacks no optional flag such as
        // HOST_CACHED, and then the fewest additional flags.
        const auto get_cost = [&](std::uint32_t candidate) {
            const VkMemoryPropertyFlags real_flags = real.types[candidate].propertyFlags;
            return std::tuple((image_types >> type & 1) > (real.get_optimal_types() >> candidate & 1),
                              std::popcount(emulated.types[type].propertyFlags & ~real_flags),
                              std::popcount(real_flags));
        };
        std::optional<std::uint32_t> best;
        for (std::uint32_t candidate = 0; candidate < real.types.size(); ++candidate) {
            if (can_back(real, candidate, flags) && (!best || get_cost(candidate) < get_cost(*best)))
                best = candidate;
        }
        if (!best) {
            return std::unexpected(
                std::format("memory type {} needs a real type that is {}, and there is none", type,
                            format_memory_flags(flags)));
        }
        backing_types.push_back(*best);
    }
    return backing_types;
}

}  // namespace ashlar::tools::emulation
