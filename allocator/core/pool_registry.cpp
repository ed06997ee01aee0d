#include "allocator/core/pool_registry.hpp"

#include "allocator/blocks/block_sizes.hpp"

namespace ashlar::detail {
namespace {

/// Removes the pool from its shard, unless it is in use. The caller holds the shard's lock.
bool try_destroy_pool(PoolState& pool) {
    if (pool.active_request_count != 0) return false;
    for (const Arena* arena : pool.arenas) {
        if (arena && (arena->get_allocation_count() != 0 || arena->defragmentation.is_being_planned))
            return false;
    }
    pool.for_each_arena([&](Arena& arena) { pool.shard.destroy(arena); });
    pool.arenas = {};
    pool.is_destroyed = true;
    pool.shard.pools.remove(pool);
    return true;
}

}  // namespace

PoolRegistry::Reference::Reference(PoolRegistry& registry, PoolState* pool)
    : registry_(registry), pool_(pool) {
    if (!pool_) return;
    const Guard guard(pool_->shard.lock);
    ++pool_->active_request_count;
}

PoolRegistry::Reference::~Reference() {
    if (!pool_) return;
    std::unique_lock lock(pool_->shard.lock);
    const bool is_dropped = --pool_->active_request_count == 0 && pool_->is_dropped;
    lock.unlock();
    if (is_dropped) registry_.destroy_dropped_pools();
}

Status PoolRegistry::Reference::check() const {
    if (!pool_ || !pool_->is_destroyed) return {};  // this reference keeps the flag constant
    return make_failure(Error::nested_call, "the pool is being destroyed");
}

Status PoolRegistry::check_options(const PoolOptions& options) const {
    if (!settings_.types.is_usable(options.memory_type))
        return make_failure(Error::no_memory_type, "memory_type {} does not exist, or is disabled",
                            options.memory_type);
    if (options.min_blocks > options.max_blocks || options.max_blocks == 0)
        return make_failure(Error::bad_pool_options, "min_blocks is {}, and max_blocks is {}",
                            options.min_blocks, options.max_blocks);
    ASHLAR_TRY(check_priority(options.priority));
    ASHLAR_TRY(
        check_extent(options.block_size != 0 ? options.block_size : 1, options.min_alignment, "block_size"));
    const std::uint32_t heap = settings_.types.heap(options.memory_type);
    if (options.block_size <= block_allocator_.get_limit(heap)) return {};
    return block_allocator_.make_allocation_failure(Error::out_of_device_memory, options.block_size, heap);
}

std::uint64_t PoolRegistry::compute_block_size(const PoolState& pool) const {
    return block_allocator_.with_accounting([&](const HeapAccounting& heaps) {
        return compute_block_sizes(settings_, heaps, {pool.options.memory_type, 0, &pool}, 1).preferred_size;
    });
}

Status PoolRegistry::allocate_min_blocks(PoolState& pool) {
    const std::uint64_t size = compute_block_size(pool);
    for (std::uint32_t count = 0; count < pool.options.min_blocks; ++count) {
        Result<Block*> block = block_allocator_.take_shared_block(pool, size);
        if (!*block)
            block = block_allocator_.create_block({pool.options.memory_type, pool.options.priority, &pool},
                                                  size, LimitMode::limit);
        if (!block)
            return block_allocator_.make_allocation_failure(block.get_failure(), size,
                                                            settings_.types.heap(pool.options.memory_type));
        block_allocator_.cache_block(**block);
    }
    return {};
}

Result<PoolState*> PoolRegistry::create_pool(PoolOptions options) {
    ASHLAR_TRY(check_options(options));
    if (!options.algorithm.create) options.algorithm = settings_.policy.algorithm;

    // Pools use the upper half of the shards, since threads begin at shard 0.
    Shard* shard = shards_.get_or_create(
        static_cast<std::uint8_t>(ShardSet::count - 1 - created_count_++ % (ShardSet::count / 2)));
    auto* pool = shard ? settings_.host.create<PoolState>(options, settings_.types.flags(options.memory_type),
                                                          *shard, settings_.is_shared_by_threads)
                       : nullptr;
    if (!pool) return Error::out_of_host_memory;
    if (options.name) pool->name = copy_string(settings_.host, options.name);
    {
        const Guard guard(shard->lock);
        shard->pools.push(*pool);
    }

    const Status status =
        pool->name || !options.name ? allocate_min_blocks(*pool) : Error::out_of_host_memory;
    if (status) return pool;
    drop_pool(*pool);
    return status.get_failure();
}

void PoolRegistry::drop_pool(PoolState& pool) {
    {
        const Guard guard(pool.shard.lock);
        if (!try_destroy_pool(pool)) {
            pool.is_dropped = true;
            ++dropped_count_;
            return;
        }
    }
    block_allocator_.close_pool(pool);
}

void PoolRegistry::destroy_unused_pools(bool dropped_only) {
    PoolState* pool = nullptr;
    const auto try_destroy_one = [&](Shard& shard) {
        for (PoolState& candidate : shard.pools) {
            pool = &candidate;
            if ((pool->is_dropped || !dropped_only) && try_destroy_pool(*pool)) return true;
        }
        return false;
    };
    while (shards_.any(try_destroy_one)) {
        if (pool->is_dropped) --dropped_count_;
        block_allocator_.close_pool(*pool);
    }
}

}  // namespace ashlar::detail
