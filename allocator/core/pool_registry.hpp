#pragma once

#include "allocator/arena/shard.hpp"

namespace ashlar::detail {

/// Creates and destroys custom pools. Thread-safe.
class PoolRegistry {
public:
    /// Keeps a pool alive across callbacks, which may drop its handle. The pool may be null.
    class Reference {
    public:
        Reference(PoolRegistry& registry, PoolState* pool);
        Reference(const Reference&) = delete;
        Reference& operator=(const Reference&) = delete;
        ~Reference();

        /// Fails for a destroyed pool, which a callback can reach through one of its remaining blocks.
        Status check() const;

    private:
        PoolRegistry& registry_;
        PoolState* const pool_;
    };

    PoolRegistry(const Settings& settings, ShardSet& shards, BlockAllocator& block_allocator)
        : settings_(settings), shards_(shards), block_allocator_(block_allocator) {}

    Result<PoolState*> create_pool(PoolOptions options);
    /// Destroys the pool now if it has no allocation, and otherwise leaves it to `destroy_dropped_pools`.
    void drop_pool(PoolState& pool);
    void destroy_dropped_pools() {
        if (dropped_count_ != 0) destroy_unused_pools(true);
    }
    void destroy_all_pools() { destroy_unused_pools(false); }
    /// The size of the pool's next block, if that is allocated ahead of any request.
    std::uint64_t compute_block_size(const PoolState& pool) const;

private:
    Status check_options(const PoolOptions& options) const;
    Status allocate_min_blocks(PoolState& pool);
    void destroy_unused_pools(bool dropped_only);

    const Settings& settings_;
    ShardSet& shards_;
    BlockAllocator& block_allocator_;
    std::atomic<std::uint8_t> created_count_{0};  // wraps
    std::atomic<std::uint32_t> dropped_count_{0};
};

}  // namespace ashlar::detail
