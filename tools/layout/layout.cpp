#include "layout/layout.hpp"

#include "layout/limit_keys.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <format>

namespace ashlar::tools {
namespace {

template <class... Args>
void check_condition(bool condition, std::format_string<Args...> message, Args&&... args) {
    if (!condition) throw LayoutError(std::format(message, std::forward<Args>(args)...));
}

void validate_type_list(const char* key, std::optional<std::uint32_t> bits, std::size_t type_count) {
    if (!bits) return;
    check_condition(*bits != 0, "{}: lists no type", key);
    check_condition(std::uint64_t{*bits} >> type_count == 0, "{}: there is no type {}", key,
                    std::bit_width(*bits) - 1);
}

}  // namespace

VkPhysicalDeviceMemoryProperties DeviceLayout::get_memory_properties() const {
    validate_layout(*this);
    VkPhysicalDeviceMemoryProperties properties{};
    properties.memoryHeapCount = static_cast<std::uint32_t>(heaps.size());
    properties.memoryTypeCount = static_cast<std::uint32_t>(types.size());
    std::ranges::copy(heaps, properties.memoryHeaps);
    std::ranges::copy(types, properties.memoryTypes);
    return properties;
}

std::uint32_t DeviceLayout::get_types_with_flags(VkMemoryPropertyFlags flags) const {
    std::uint32_t bits = 0;
    for (std::size_t i = 0; i < types.size(); ++i) {
        if ((types[i].propertyFlags & flags) == flags) bits |= 1U << i;
    }
    return bits;
}

std::uint32_t DeviceLayout::get_linear_types() const {
    return get_types_with_flags(0) & ~get_types_with_flags(VK_MEMORY_PROPERTY_LAZILY_ALLOCATED_BIT) &
           ~get_types_with_flags(VK_MEMORY_PROPERTY_PROTECTED_BIT);
}

std::uint32_t DeviceLayout::get_optimal_types() const {
    return optimal_image_types.value_or(UINT32_MAX) & get_linear_types();
}

std::string format_memory_flags(VkMemoryPropertyFlags flags) {
    constexpr std::array flag_names{"device-local", "host-visible",    "coherent",        "cached", "lazy",
                                    "protected",    "device-coherent", "device-uncached", "RDMA"};
    std::string text;
    for (; flags != 0; flags &= flags - 1) {
        const auto bit = static_cast<std::size_t>(std::countr_zero(flags));
        text += (text.empty() ? "" : ", ") +
                (bit < flag_names.size() ? flag_names[bit] : std::format("bit {}", bit));
    }
    return text.empty() ? "no flags" : text;
}

void validate_layout(const DeviceLayout& layout) {
    const std::size_t heap_count = layout.heaps.size();
    const std::size_t type_count = layout.types.size();
    check_condition(heap_count >= 1 && heap_count <= VK_MAX_MEMORY_HEAPS,
                    "heaps: must list 1 to {} heaps, not {}", VK_MAX_MEMORY_HEAPS, heap_count);
    check_condition(type_count >= 1 && type_count <= VK_MAX_MEMORY_TYPES,
                    "types: must list 1 to {} types, not {}", VK_MAX_MEMORY_TYPES, type_count);
    for (std::size_t i = 0; i < heap_count; ++i) {
        check_condition(layout.heaps[i].size != 0, "heaps[{}].size: must be above 0", i);
    }
    for (std::size_t i = 0; i < type_count; ++i) {
        const auto [flags, heap] = layout.types[i];
        check_condition(heap < heap_count, "types[{}].heap: there is no heap {}", i, heap);
        check_condition(!(flags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT) ==
                            !(layout.heaps[heap].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT),
                        "types[{}].flags: must have DEVICE_LOCAL exactly when heap {} has it", i, heap);
    }
    for (const LimitKey& key : limit_keys) {
        const std::uint64_t value = layout.limits.*key.member;
        check_condition(
            value >= 1 && value <= key.max_value && (!key.is_power_of_two || std::has_single_bit(value)),
            "limits.{}: must be {}from 1 to {}, not {}", key.name,
            key.is_power_of_two ? "a power of two " : "", key.max_value, value);
    }
    validate_type_list("optimalImageTypes", layout.optimal_image_types, type_count);
    validate_type_list("transientTypes", layout.transient_types, type_count);
}

}  // namespace ashlar::tools
