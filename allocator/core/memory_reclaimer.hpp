#pragma once

#include "allocator/core/pool_registry.hpp"

namespace ashlar::detail {

/// The steps that recover memory, cheapest first. The caller holds no shard's lock. Thread-safe.
class MemoryReclaimer {
public:
    MemoryReclaimer(const Settings& settings, ShardSet& shards, BlockAllocator& block_allocator,
                    PoolRegistry& pools)
        : settings_(settings), shards_(shards), block_allocator_(block_allocator), pools_(pools) {}

    /// After a block has emptied: destroys unused dropped pools, and the blocks that the cache does not keep.
    void release_excess();
    /// Frees address space after a failed map. Returns whether any block was unmapped.
    bool unmap_unused_blocks();
    /// Turns the cached ranges of a memory type into holes.
    void flush_range_caches(std::uint32_t type);
    /// Flushes the range caches of the given types, and frees their empty blocks.
    void trim(std::uint32_t type_bits);
    /// Returns whether the user's callback has freed anything.
    bool run_eviction_callback(std::uint32_t heap, std::uint64_t bytes) const;

private:
    const Settings& settings_;
    ShardSet& shards_;
    BlockAllocator& block_allocator_;
    PoolRegistry& pools_;
};

}  // namespace ashlar::detail
