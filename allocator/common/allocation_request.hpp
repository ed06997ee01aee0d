#pragma once

#include <ashlar/detail/allocation_record.hpp>

#include <cstdint>

namespace ashlar::detail {

/// Also false for NaN (VkMemoryPriorityAllocateInfoEXT-priority-02602).
constexpr bool is_valid_priority(float priority) { return priority >= 0 && priority <= 1; }

ASHLAR_INLINE Status check_priority(float priority) {
    if (!ASHLAR_UNLIKELY(!is_valid_priority(priority))) return {};
    return make_failure(Error::bad_fraction, "priority is {}", priority);
}

constexpr bool should_keep_mapped(const AllocationOptions& options) {
    return options.mapped || is_for_host(options.intent);
}

/// Ranges up to this size are kept in blocks of their own.
inline constexpr std::uint64_t max_small_size = 128 * kib;

/// A resource's requirements, from the driver and the back end.
struct ResourceProperties {
    std::uint64_t size = 0;
    std::uint64_t alignment = 1;
    std::uint32_t type_bits = 0;
    /// Required by the resource itself: the protected flag.
    VkMemoryPropertyFlags required_flags = 0;
    ResourceKind kind = ResourceKind::unknown;
    bool is_movable = false;
    /// The back end can create its resource anew, so the defragmenter can move it too.
    bool has_recreate_info = false;
    bool prefers_dedicated = false;
    bool requires_dedicated = false;
    /// A resource whose device address a capture tool must be able to reproduce.
    bool is_replayable = false;
    /// An image that needs zeroed memory, which only a new memory object provides.
    bool is_zero_initialized = false;
    /// What dedicated memory may be tied to, or null.
    AllocationRecord::Resource resource{};
};

/// Those properties with the caller's options.
struct AllocationRequest : ResourceProperties {
    const AllocationOptions& options;

    // Memory that may alias is neither: its other resources may be of any kind.
    bool is_optimal_image() const {
        return (kind == ResourceKind::optimal_image || kind == ResourceKind::transient_image) &&
               !options.may_alias;
    }
    bool is_linear() const {
        return (kind == ResourceKind::buffer || kind == ResourceKind::linear_image) && !options.may_alias;
    }

    bool is_small() const { return size <= max_small_size; }

    MemoryFlags flags() const {
        return {options.flags.required | required_flags, options.flags.preferred, options.flags.avoided};
    }

    bool must_be_dedicated() const {
        return requires_dedicated || is_replayable || is_zero_initialized ||
               options.dedicated == Dedicated::always || options.export_types != 0 ||
               options.memory_next != nullptr;
    }

    bool should_prefer_dedicated() const {
        // From about the size of a 4K depth buffer, a target gains from placement and compression of its own.
        // Below that, the driver's preference decides.
        constexpr std::uint64_t large_target = 16 * mib;
        return kind != ResourceKind::buffer &&
               (prefers_dedicated || (options.intent == Intent::target && size >= large_target)) &&
               options.dedicated == Dedicated::automatic && !options.may_alias;
    }

    bool may_be_dedicated() const { return must_be_dedicated() || should_prefer_dedicated(); }
};

}  // namespace ashlar::detail
