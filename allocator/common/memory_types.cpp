#include <ashlar/memory_types.hpp>

namespace ashlar {
namespace {

constexpr VkMemoryPropertyFlags device_local = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
constexpr VkMemoryPropertyFlags host_visible = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT;
constexpr VkMemoryPropertyFlags host_coherent = VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
constexpr VkMemoryPropertyFlags host_cached = VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
constexpr VkMemoryPropertyFlags lazily_allocated = VK_MEMORY_PROPERTY_LAZILY_ALLOCATED_BIT;
constexpr VkMemoryPropertyFlags ordinary_flags = device_local | host_visible | host_coherent | host_cached;

// Any other heap flag marks memory with rules of its own, such as Qualcomm's tile memory.
constexpr VkMemoryHeapFlags ordinary_heap_flags =
    VK_MEMORY_HEAP_DEVICE_LOCAL_BIT | VK_MEMORY_HEAP_MULTI_INSTANCE_BIT;

ASHLAR_INLINE Preference get_intent_preference(Intent intent, ResourceKind kind, bool is_unified) {
    switch (intent) {
        case Intent::upload:
            return {{required_flags(intent), 0, device_local | host_cached}, device_local};
        case Intent::dynamic:
            return {{required_flags(intent), device_local, host_cached}, device_local};
        case Intent::readback:
            return {{required_flags(intent), host_cached | host_coherent, device_local}, host_cached};
        case Intent::custom:
            return {};
        case Intent::gpu:
        case Intent::target:
            break;
    }
    if (kind == ResourceKind::transient_image)
        return {{0, device_local | lazily_allocated, host_visible}, device_local};
    if (kind == ResourceKind::buffer && is_unified)
        return {{0, device_local | host_visible | host_coherent, 0}, device_local};
    return {{0, device_local, host_visible}, device_local};
}

std::uint32_t count_flags(VkMemoryPropertyFlags flags) {
    std::uint32_t count = 0;
    for (; flags != 0; flags &= flags - 1) ++count;
    return count;
}

ASHLAR_INLINE std::uint32_t compute_cost(const Preference& preference, VkMemoryPropertyFlags flags) {
    const VkMemoryPropertyFlags misses = (preference.preferred & ~flags) | (preference.avoided & flags);
    return count_flags(misses) + 32 * count_flags(misses & preference.decisive);
}

}  // namespace

MemoryTypes::MemoryTypes(const VkPhysicalDeviceMemoryProperties& memory, VkPhysicalDeviceType device_type,
                         VkMemoryPropertyFlags disabled)
    : memory_(memory), disabled_(disabled) {
    bool all_are_local = true;
    bool some_is_local_and_mappable = false;
    for (std::uint32_t type = 0; type < count(); ++type) {
        const bool heap_is_ordinary = (memory.memoryHeaps[heap(type)].flags & ~ordinary_heap_flags) == 0;
        if (!heap_is_ordinary || (flags(type) & disabled) != 0) continue;
        usable_ |= 1U << type;
        special_flags_ |= flags(type) & ~ordinary_flags;
        for (VkMemoryPropertyFlags remaining = flags(type); remaining != 0; remaining &= remaining - 1)
            with_flag_[lowest_bit(remaining)] |= 1U << type;
        const bool is_local = (flags(type) & device_local) != 0;
        all_are_local = all_are_local && is_local;
        some_is_local_and_mappable = some_is_local_and_mappable || (is_local && is_mappable(type));
    }
    // An APU lists a host heap too, and a discrete GPU with resizable BAR looks just like it but for its
    // device type.
    const bool shares_memory =
        device_type == VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU || device_type == VK_PHYSICAL_DEVICE_TYPE_CPU;
    is_unified_ = some_is_local_and_mappable && (all_are_local || shares_memory);
}

Preference MemoryTypes::preference(Intent intent, ResourceKind kind, const MemoryFlags& flags) const {
    Preference result = get_intent_preference(intent, kind, is_unified_);
    // In capture mode, a requirement for lazily allocated memory is dropped.
    result.required |= flags.required & ~(disabled_ & lazily_allocated);
    result.preferred = (result.preferred & ~flags.avoided) | flags.preferred;
    result.avoided = (result.avoided & ~(flags.required | flags.preferred)) | flags.avoided;
    return result;
}

std::uint32_t MemoryTypes::cost(const Preference& preference, std::uint32_t type) const {
    return compute_cost(preference, flags(type));
}

Candidates MemoryTypes::rank(const Preference& preference, std::uint32_t type_bits) const {
    const std::uint32_t suitable = type_bits & with_all(preference.required);
    const std::uint32_t ordinary = suitable & ordinary_for(preference);

    // A type with a special flag that was not asked for is a candidate only if the resource accepts no other.
    Candidates candidates;
    std::uint32_t costs[VK_MAX_MEMORY_TYPES];  // by type
    for (std::uint32_t remaining = ordinary != 0 ? ordinary : suitable; remaining != 0;
         remaining &= remaining - 1) {
        const std::uint32_t type = lowest_bit(remaining);
        costs[type] = compute_cost(preference, flags(type));
        std::uint32_t index = candidates.count++;
        for (; index > 0 && costs[candidates.types[index - 1]] > costs[type]; --index)
            candidates.types[index] = candidates.types[index - 1];
        candidates.types[index] = static_cast<std::uint8_t>(type);
    }
    return candidates;
}

std::uint32_t MemoryTypes::types_in_heap(std::uint32_t heap_index) const {
    std::uint32_t types = 0;
    for (std::uint32_t type = 0; type < count(); ++type) {
        if (heap(type) == heap_index) types |= 1U << type;
    }
    return types;
}

}  // namespace ashlar
