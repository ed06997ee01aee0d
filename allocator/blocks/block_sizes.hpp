// The size of a new block.
#pragma once

#include "allocator/blocks/heap_accounting.hpp"
#include "allocator/common/pool_state.hpp"

namespace ashlar::detail {

/// What the size of an arena's next block depends on.
struct ArenaLoad {
    std::uint32_t type = 0;
    std::uint64_t block_bytes = 0;
    /// Null for the allocator's own arenas. The caller holds the block allocator's lock.
    const PoolState* pool = nullptr;
    bool is_for_small_ranges = false;
};

struct BlockSizes {
    std::uint64_t min_size = 0;  // for when memory is short
    std::uint64_t preferred_size = 0;
};

struct SizeRange {
    std::uint64_t min_size = 0;
    std::uint64_t max_size = 0;  // inclusive
};

/// For a block that is to serve a range of `range_size` and `alignment`.
BlockSizes compute_block_sizes(const Settings& settings, const HeapAccounting& heaps, const ArenaLoad& arena,
                               std::uint64_t range_size, std::uint64_t alignment = 1);

/// The size to try after an allocation of `size` has failed.
std::uint64_t halve_block_size(std::uint64_t size, std::uint64_t min_size);

/// The largest cached block that the arena should take for a range, unless memory is short.
std::uint64_t compute_max_reused_size(const ArenaLoad& arena, std::uint64_t range_size);

/// The sizes of the shared cache's blocks that may become the pool's next block, given those that an arena
/// would take. `available_bytes` is the heap's headroom if its cached blocks were freed.
SizeRange compute_pool_reuse_sizes(const Settings& settings, const HeapAccounting& heaps,
                                   const PoolState& pool, SizeRange arena_sizes,
                                   std::uint64_t available_bytes);

/// The size of each block of `bytes` that are allocated ahead of any request.
std::uint64_t compute_preallocation_block_size(const Settings& settings, std::uint64_t heap_limit,
                                               std::uint64_t bytes);

}  // namespace ashlar::detail
