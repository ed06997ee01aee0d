#pragma once

#include <vk_mem_alloc.h>

#include "allocator/statistics/block_statistics.hpp"

namespace ashlar::vma_compat {

inline VmaDetailedStatistics to_vma_statistics(const detail::BlockStatistics& statistics) {
    return {{static_cast<std::uint32_t>(statistics.blocks.count),
             static_cast<std::uint32_t>(statistics.allocations.count), statistics.blocks.bytes,
             statistics.allocations.bytes},
            static_cast<std::uint32_t>(statistics.gaps.count),
            statistics.allocations.min_size,
            statistics.allocations.max_size,
            statistics.gaps.min_size,
            statistics.gaps.max_size};
}

}  // namespace ashlar::vma_compat
