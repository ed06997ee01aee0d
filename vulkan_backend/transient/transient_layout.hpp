// Divides a graph's resources among allocations, and plans the offsets in each.
#pragma once

#include <ashlar/transient_resources.hpp>

#include "vulkan_backend/context/context.hpp"

namespace ashlar::detail {

struct TransientLayout {
    /// The resource can't be aliased, and is created like any other.
    static constexpr std::uint32_t no_region = UINT32_MAX;

    /// The requirements of one allocation.
    struct Region {
        VkMemoryRequirements requirements;
        std::uint32_t best_types;  ///< A bit for each memory type that is best for all its resources.
    };
    struct Range {
        std::uint32_t region_index = no_region;
        std::uint64_t offset = 0;
        std::uint64_t padded_size = 0;  ///< For bufferImageGranularity.
    };

    TransientLayout() : TransientLayout(HostMemory{}) {}
    explicit TransientLayout(const HostMemory& host) : regions(host), ranges(host) {}

    HostArray<Region> regions;
    HostArray<Range> ranges;  ///< By resource.
};

/// The size limit of a region, such that the allocator's padding stays within maxMemoryAllocationSize.
inline std::uint64_t get_max_region_size(const Settings& settings) {
    return align_down(saturating_sub(settings.max_allocation_size, settings.margin), settings.granularity);
}

Result<TransientLayout> plan_transient_layout(const Context& context, const TransientGraph& graph,
                                              std::uint64_t work);

}  // namespace ashlar::detail
