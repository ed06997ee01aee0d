#pragma once

#include "allocator/blocks/dedication_policy.hpp"
#include "allocator/blocks/empty_block_cache.hpp"
#include "allocator/blocks/heap_accounting.hpp"

namespace ashlar::detail {

/// Creates and frees blocks within the heaps' limits, and caches the empty ones.
/// Thread-safe. Its lock is taken after a shard's, and never held across a driver call.
class BlockAllocator {
public:
    BlockAllocator(const Settings& settings, MemorySource& memory_source);

    // These call the driver and the hooks, so the caller holds no shard's lock.

    /// `request` is null for a block that is allocated ahead of any request.
    Result<Block*> create_block(const BlockClass& block_class, std::uint64_t size, LimitMode limit_mode,
                                const AllocationRequest* request = nullptr, bool is_dedicated = false);
    /// For a dedicated block. Shared ones go through `cache_block`.
    void destroy_block(Block& block);
    /// Frees the cached blocks that the retention policy or a budget does not allow.
    void release_excess();
    /// The same if one may have expired, which it finds out without the lock.
    void release_expired() {
        if (ASHLAR_UNLIKELY(expiry_frame_.load(std::memory_order_relaxed) != never)) release_if_due();
    }
    /// Frees the cached blocks of the given types, except a pool's `min_blocks`. Returns whether it freed
    /// any.
    bool release_empty_blocks(std::uint32_t type_bits, bool include_preallocated);
    /// Waits for other threads to free the blocks that they have evicted, which still count against the
    /// limits.
    void wait_for_evictions(std::uint32_t heap);
    /// Releases the handle's reference to a pool that has no arena left.
    void close_pool(PoolState& pool);
    void on_frame() {
        retention_.on_frame();
        refresh_budgets();
    }
    void refresh_budgets() { settings_.reports_budgets ? query_budgets() : release_expired(); }
    /// Runs `action`, during which no block is destroyed: other threads wait, and this thread's destructions
    /// are postponed. One thread runs such an action at a time.
    void run_without_destruction(FunctionRef<void()> action);

    // These do not.

    /// Takes an empty block. Returns whether `release_excess` has work to do.
    bool cache_block(Block& block);
    /// A block for the class with a size in [min_size, max_size], or null. For a pool,
    /// `compute_pool_reuse_sizes` adjusts that range.
    Block* take_cached_block(const BlockClass& block_class, std::uint64_t min_size, std::uint64_t max_size);
    /// A block of exactly `size` that belongs to no pool yet, or null.
    Block* take_shared_block(PoolState& pool, std::uint64_t size);
    /// Whether an arena may keep its only block while that is empty.
    bool try_retain_block(const Block& block);
    void release_retained_block(const Block& block);
    /// For a request that merely prefers dedicated memory.
    bool should_dedicate(std::uint64_t size);

    /// Calls `use` with the `HeapAccounting`, under the lock.
    template <class Use>
    auto with_accounting(const Use& use) {
        const Guard guard(lock_);
        return use(heaps_);
    }
    std::uint64_t get_limit(std::uint32_t heap) const { return heaps_.get_limit(heap); }
    Budget get_budget(std::uint32_t heap) const { return heaps_.get_budget(heap); }
    BlockTotals get_block_totals(std::uint32_t heap) const { return heaps_.get_block_totals(heap); }
    BlockTotals get_block_totals(const PoolState& pool);
    bool is_full(const PoolState& pool);
    /// How many of the pool's shared blocks are above its `min_blocks`.
    std::uint32_t count_releasable_blocks(const PoolState& pool);
    /// `cause` with a message that names the size, the heap and its budget.
    Failure make_allocation_failure(Failure cause, std::uint64_t size, std::uint32_t heap);
    void for_each_empty_block(FunctionRef<void(Block&)> visit);

    MemorySource& source;

private:
    static constexpr std::uint64_t never = UINT64_MAX;

    Result<Block*> try_create_block(const BlockClass& block_class, std::uint64_t size, LimitMode limit_mode,
                                    const AllocationRequest* request, bool is_dedicated);
    void release_if_due();
    void query_budgets();
    void destroy_evicted();

    // The caller of these holds the lock.
    std::uint32_t get_heap(const Block& block) const { return settings_.types.heap(block.type); }
    std::uint64_t get_used_bytes(std::uint32_t heap) const;
    void insert_block(Block& block);
    Block* take_block(Block* block, PoolState* pool);
    void evict_block(Block& block);
    void evict_excess(std::uint32_t heap, std::uint64_t incoming_bytes, Timestamp now);
    void evict_excess_in_all_heaps();
    void update_expiry();

    const Settings& settings_;
    Lock lock_;
    HeapAccounting heaps_;
    RetentionPolicy retention_;
    EmptyBlockCache cache_;
    /// Evicted blocks, which the next thread that holds no shard's lock frees.
    BlockList evicted_;
    /// By heap. They are still committed, and count as neither used nor cached.
    std::array<std::uint64_t, VK_MAX_MEMORY_HEAPS> evicted_bytes_{};
    /// No cached block expires before these.
    std::atomic<std::uint64_t> expiry_frame_{never};
    std::atomic<std::uint64_t> expiry_nanoseconds_{never};
    std::uint64_t retained_bytes_ = 0;
    DedicationPolicy dedication_;

    std::recursive_mutex destruction_mutex_;  // guards the next two
    bool is_destruction_postponed_ = false;
    BlockList postponed_blocks_;
};

}  // namespace ashlar::detail
