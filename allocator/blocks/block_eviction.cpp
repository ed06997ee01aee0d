// Which blocks enter the cache, and when they leave it for the driver.
#include "allocator/blocks/block_allocator.hpp"

namespace ashlar::detail {

std::uint64_t BlockAllocator::get_used_bytes(std::uint32_t heap) const {
    return heaps_.get_block_totals(heap).bytes - cache_.get_evictable_bytes(heap) - evicted_bytes_[heap];
}

/// A pool's block that it does not need stops counting as one of its blocks, and becomes anyone's if it can.
void BlockAllocator::insert_block(Block& block) {
    PoolState* pool = block.pool;
    block.is_exempt_from_eviction = (pool && pool->needs_all_blocks()) || block.is_preallocated;
    if (pool && !block.is_exempt_from_eviction) {
        --pool->block_count;
        if (pool->can_share_blocks()) pool->detach_block(block);
    }
    block.timestamp = retention_.get_time();
    cache_.insert(block);
    // Moves have emptied it in order to free it. Lazy memory is never shared.
    if (block.is_exempt_from_eviction) return;
    if (block.role >= Block::Role::evacuating || (block.pool && block.pool->is_closed) ||
        settings_.types.is_lazy(block.type))
        evict_block(block);
}

void BlockAllocator::evict_block(Block& block) {
    cache_.remove(block);
    if (block.pool && block.is_exempt_from_eviction) --block.pool->block_count;
    evicted_.push(block);
    evicted_bytes_[get_heap(block)] += block.size;
}

/// `incoming_bytes` is the size of a block that is about to be allocated, or 0.
void BlockAllocator::evict_excess(std::uint32_t heap, std::uint64_t incoming_bytes, Timestamp now) {
    const std::uint64_t used_bytes = get_used_bytes(heap) + incoming_bytes;
    while (Block* block = cache_.get_oldest(heap)) {
        const Budget budget = get_budget(heap);
        const std::uint64_t cached_bytes = cache_.get_evictable_bytes(heap);
        if (has_reached(now, retention_.compute_expiry(heap, block->timestamp))) {
            retention_.on_block_evicted(heap, *block, RetentionPolicy::Limit::timeout);
        } else if (cached_bytes > retention_.compute_capacity(heap, used_bytes)) {
            retention_.on_block_evicted(heap, *block, RetentionPolicy::Limit::capacity);
        } else if (incoming_bytes != 0 &&
                   cached_bytes > retention_.compute_capacity_below_peak(heap, used_bytes)) {
            retention_.on_block_evicted(heap, *block, RetentionPolicy::Limit::peak);
        } else if (budget.usage + incoming_bytes <= budget.budget + evicted_bytes_[heap]) {
            break;
        }
        evict_block(*block);
    }
}

void BlockAllocator::evict_excess_in_all_heaps() {
    const Timestamp now = retention_.get_time();
    for (std::uint32_t heap = 0; heap < settings_.types.properties().memoryHeapCount; ++heap) {
        if (cache_.get_oldest(heap)) evict_excess(heap, 0, now);
    }
    update_expiry();
}

void BlockAllocator::update_expiry() {
    Timestamp first{never, never};
    for (std::uint32_t heap = 0; heap < settings_.types.properties().memoryHeapCount; ++heap) {
        const Block* block = cache_.get_oldest(heap);
        if (!block) continue;
        const Timestamp expiry = retention_.compute_expiry(heap, block->timestamp);
        first = {(std::min)(first.frame, expiry.frame), (std::min)(first.nanoseconds, expiry.nanoseconds)};
    }
    expiry_frame_.store(evicted_.is_empty() ? first.frame : 0, std::memory_order_relaxed);
    expiry_nanoseconds_.store(first.nanoseconds, std::memory_order_relaxed);
}

bool BlockAllocator::cache_block(Block& block) {
    const Guard guard(lock_);
    const std::uint32_t heap = get_heap(block);
    const std::uint64_t used_bytes = get_used_bytes(heap);
    heaps_.reset_backoff(heap);  // a request can now free this block
    insert_block(block);
    retention_.on_usage_changed(heap, used_bytes, block.timestamp);
    evict_excess(heap, 0, block.timestamp);
    update_expiry();
    return !evicted_.is_empty();
}

/// Removes a cached block for the pool, which may be null. Returns null if `block` is, or if the pool is
/// full.
Block* BlockAllocator::take_block(Block* block, PoolState* pool) {
    if (!block) return nullptr;
    if (pool && !block->is_exempt_from_eviction) {
        if (pool->block_count >= pool->options.max_blocks) return nullptr;
        ++pool->block_count;
    }
    cache_.remove(*block);
    if (pool && !block->pool) pool->attach_block(*block);
    block->is_preallocated = false;
    return block;
}

Block* BlockAllocator::take_cached_block(const BlockClass& block_class, std::uint64_t min_size,
                                         std::uint64_t max_size) {
    const Guard guard(lock_);
    PoolState* pool = block_class.pool;
    if (!pool) return take_block(cache_.find_best_fit(block_class, {min_size, max_size}), nullptr);

    const std::uint32_t heap = settings_.types.heap(block_class.type);
    const std::uint64_t available_bytes = get_budget(heap).headroom() + cache_.get_evictable_bytes(heap);
    const SizeRange sizes =
        compute_pool_reuse_sizes(settings_, heaps_, *pool, {min_size, max_size}, available_bytes);
    Block* block = cache_.find_best_fit(block_class, {min_size, (std::max)(max_size, sizes.max_size)});
    return take_block(block ? block : cache_.find_shared_block(*pool, sizes), pool);
}

Block* BlockAllocator::take_shared_block(PoolState& pool, std::uint64_t size) {
    const Guard guard(lock_);
    return take_block(cache_.find_shared_block(pool, {size, size}), &pool);
}

bool BlockAllocator::try_retain_block(const Block& block) {
    const Guard guard(lock_);
    const Budget budget = get_budget(get_heap(block));
    if (!RetentionPolicy::may_retain_block(block.size, retained_bytes_) || budget.usage > budget.budget)
        return false;
    retained_bytes_ += block.size;
    return true;
}

void BlockAllocator::release_retained_block(const Block& block) {
    const Guard guard(lock_);
    retained_bytes_ -= block.size;
}

void BlockAllocator::release_excess() {
    {
        const Guard guard(lock_);
        evict_excess_in_all_heaps();
    }
    destroy_evicted();
}

void BlockAllocator::release_if_due() {
    const Timestamp expiry{expiry_frame_.load(std::memory_order_relaxed),
                           expiry_nanoseconds_.load(std::memory_order_relaxed)};
    if (has_reached(retention_.get_time(), expiry)) release_excess();
}

bool BlockAllocator::release_empty_blocks(std::uint32_t type_bits, bool include_preallocated) {
    bool has_evicted = false;
    {
        const Guard guard(lock_);
        cache_.for_each([&](Block& block) {
            const bool is_needed =
                block.pool && block.is_exempt_from_eviction && block.pool->needs_all_blocks();
            if ((type_bits & bit(block.type)) != 0 && !is_needed &&
                (include_preallocated || !block.is_preallocated))
                evict_block(block);
        });
        has_evicted = !evicted_.is_empty();
    }
    destroy_evicted();
    return has_evicted;
}

void BlockAllocator::close_pool(PoolState& pool) {
    std::unique_lock lock(lock_);
    pool.is_closed = true;
    const bool has_blocks = !pool.empty_blocks.is_empty();
    for (Block& block : pool.empty_blocks) {
        cache_.remove(block);
        if (!block.is_exempt_from_eviction) ++pool.block_count;
        block.is_preallocated = false;
        insert_block(block);
    }
    const bool is_unreferenced = --pool.reference_count == 0;
    lock.unlock();
    if (is_unreferenced) settings_.host.destroy(&pool);
    if (has_blocks) release_excess();
}

void BlockAllocator::for_each_empty_block(FunctionRef<void(Block&)> visit) {
    const Guard guard(lock_);
    cache_.for_each(visit);
    for (Block& block : evicted_) visit(block);
}

}  // namespace ashlar::detail
