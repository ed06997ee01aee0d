#pragma once

#include <ashlar/options.hpp>

#include <array>
#include <cstdint>
#include <optional>

namespace ashlar {

/// The flags by which memory types are scored. Each preferred flag that a type lacks, and each avoided one
/// that it has, costs 1; a decisive one costs more than all the others together.
struct Preference : MemoryFlags {
    VkMemoryPropertyFlags decisive = 0;
};

/// The property flags that an intent guarantees on every device.
constexpr VkMemoryPropertyFlags required_flags(Intent intent) {
    if (!is_for_host(intent)) return 0;
    return VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
           (intent == Intent::readback ? 0 : VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
}

/// Memory type indices, best first.
struct Candidates {
    std::array<std::uint8_t, VK_MAX_MEMORY_TYPES> types{};
    std::uint32_t count = 0;

    const std::uint8_t* begin() const { return types.data(); }
    const std::uint8_t* end() const { return types.data() + count; }
};

/// Chooses among a device's memory types. Immutable, so thread-safe.
class MemoryTypes {
public:
    /// Types with any of the `disabled` flags are never chosen.
    MemoryTypes(const VkPhysicalDeviceMemoryProperties& memory, VkPhysicalDeviceType device_type,
                VkMemoryPropertyFlags disabled);

    /// The intent's flags on this device, with the caller's on top.
    Preference preference(Intent intent, ResourceKind kind, const MemoryFlags& flags = {}) const;
    /// The types among `type_bits` that have the required flags, cheapest first and then by index.
    Candidates rank(const Preference& preference, std::uint32_t type_bits) const;
    /// The first type that `rank` would return for these flags and `Intent::custom`, but faster.
    ASHLAR_INLINE std::optional<std::uint32_t> best(const MemoryFlags& asked, std::uint32_t type_bits) const {
        const std::uint32_t perfect = type_bits & with_all(asked.required | asked.preferred) &
                                      ~with_any(asked.avoided) & ordinary_for(asked);
        if (perfect != 0) return lowest_bit(perfect);
        const Candidates ranked = rank(preference(Intent::custom, ResourceKind::unknown, asked), type_bits);
        return ranked.count != 0 ? std::optional<std::uint32_t>(ranked.types[0]) : std::nullopt;
    }
    std::uint32_t cost(const Preference& preference, std::uint32_t type) const;

    /// Whether host and device share their memory, so that buffers are best written in place.
    bool is_unified() const { return is_unified_; }
    bool is_usable(std::uint32_t type) const { return type < count() && (usable_ & bit(type)) != 0; }
    std::uint32_t count() const { return memory_.memoryTypeCount; }
    VkMemoryPropertyFlags flags(std::uint32_t type) const { return memory_.memoryTypes[type].propertyFlags; }
    std::uint32_t heap(std::uint32_t type) const { return memory_.memoryTypes[type].heapIndex; }
    std::uint32_t types_in_heap(std::uint32_t heap_index) const;
    const VkPhysicalDeviceMemoryProperties& properties() const { return memory_; }

    bool is_lazy(std::uint32_t type) const {
        return (flags(type) & VK_MEMORY_PROPERTY_LAZILY_ALLOCATED_BIT) != 0;
    }
    bool is_mappable(std::uint32_t type) const {
        return (flags(type) & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT) != 0;
    }
    bool needs_flush(std::uint32_t type) const {
        constexpr VkMemoryPropertyFlags visible = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT;
        return (flags(type) & (visible | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT)) == visible;
    }

private:
    // Sets of usable types, with a bit for each.
    std::uint32_t with_all(VkMemoryPropertyFlags flags_mask) const {
        std::uint32_t types = usable_;
        for (; flags_mask != 0; flags_mask &= flags_mask - 1) types &= with_flag_[lowest_bit(flags_mask)];
        return types;
    }
    std::uint32_t with_any(VkMemoryPropertyFlags flags_mask) const {
        std::uint32_t types = 0;
        for (; flags_mask != 0; flags_mask &= flags_mask - 1) types |= with_flag_[lowest_bit(flags_mask)];
        return types;
    }
    /// Those without a special flag that was not requested.
    std::uint32_t ordinary_for(const MemoryFlags& asked) const {
        constexpr VkMemoryPropertyFlags amd_coherent =
            VK_MEMORY_PROPERTY_DEVICE_COHERENT_BIT_AMD | VK_MEMORY_PROPERTY_DEVICE_UNCACHED_BIT_AMD;
        const VkMemoryPropertyFlags named = asked.required | asked.preferred;
        return usable_ &
               ~with_any(special_flags_ & ~((named & amd_coherent) != 0 ? named | amd_coherent : named));
    }

    VkPhysicalDeviceMemoryProperties memory_;
    VkMemoryPropertyFlags disabled_;
    std::uint32_t usable_ = 0;
    VkMemoryPropertyFlags special_flags_ = 0;    // that some usable type has
    std::array<std::uint32_t, 32> with_flag_{};  // by the flag's bit
    bool is_unified_ = false;
};

}  // namespace ashlar
