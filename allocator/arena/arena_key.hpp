#pragma once

#include "allocator/common/allocation_request.hpp"
#include "allocator/common/settings.hpp"

#include <ashlar/detail/block.hpp>

namespace ashlar::detail {

/// The properties that keep allocations of one memory type in separate blocks.
struct ArenaKey {
    BlockClass block_class;
    /// One unmovable allocation would keep a whole block from being evacuated.
    bool is_movable = false;
    /// Where bufferImageGranularity is large, padding small images to it would waste most of each page.
    bool is_for_optimal_images = false;
    /// The defragmenter can move only resources that it can recreate.
    bool has_recreate_info = false;
    /// Small ranges are many, so one of them would outlive the large ones in any shared block.
    bool is_for_small_ranges = false;
    /// Other blocks then stay unmapped, for capture tools and for the caller's own vkMapMemory.
    bool is_mapped = false;

    bool operator==(const ArenaKey& rhs) const {
        return equals_ignoring_size_tier(rhs) && is_for_small_ranges == rhs.is_for_small_ranges;
    }
    bool equals_ignoring_size_tier(const ArenaKey& rhs) const {
        return block_class == rhs.block_class && is_movable == rhs.is_movable &&
               is_for_optimal_images == rhs.is_for_optimal_images &&
               has_recreate_info == rhs.has_recreate_info && is_mapped == rhs.is_mapped;
    }
};

/// 0, 1 or 2, for shared blocks of priority 0.25, 0.5 or 0.75.
ASHLAR_INLINE unsigned get_priority_tier(const Settings& settings, float priority) {
    return settings.has_priorities ? unsigned{priority >= 0.375F} + unsigned{priority > 0.625F} : 1;
}

inline BlockClass make_block_class(const Settings& settings, std::uint32_t type, float priority) {
    return {type, 0.25F * static_cast<float>(get_priority_tier(settings, priority) + 1)};
}

ASHLAR_INLINE bool needs_optimal_image_arena(const Settings& settings, const AllocationRequest& request) {
    // Up to the 4 KiB that Vulkan 1.4 allows, or at a sixteenth of the image, padding wastes less.
    return settings.granularity > 4 * kib && request.is_optimal_image() &&
           request.size < 16 * settings.granularity;
}

/// For a request that names no pool.
inline ArenaKey make_arena_key(const Settings& settings, const AllocationRequest& request,
                               std::uint32_t type) {
    return {make_block_class(settings, type, request.options.priority),
            request.is_movable,
            needs_optimal_image_arena(settings, request),
            request.has_recreate_info,
            request.is_small(),
            should_keep_mapped(request.options) && settings.types.is_mappable(type)};
}

}  // namespace ashlar::detail
