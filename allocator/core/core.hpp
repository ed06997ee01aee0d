#pragma once

#include "allocator/core/memory_reclaimer.hpp"

namespace ashlar::detail {

/// The allocation policy: turns requests into records. It makes no Vulkan call itself. Thread-safe.
class Core {
public:
    Core(const Settings& core_settings, MemorySource& source);
    Status start() { return shards_.get_or_create(0) ? Error::none : Error::out_of_host_memory; }
    /// From now on, whatever would create an allocation, a block or a pool fails `check_running`.
    void begin_shutdown();
    Status check_running() const;
    /// Destroys the pools and frees all device memory. Every record has been freed.
    void shut_down();

    // Records.

    /// The record is `initializing`: the caller initializes it and makes it `live`.
    Result<AllocationRecord*> allocate(const AllocationRequest& request);
    /// The inlined fast path of `allocate`. After a failure that may be retried, call `allocate`.
    Result<AllocationRecord*> try_allocate(const AllocationRequest& request);
    /// An `initializing` record that has no range. Null when host memory has run out.
    AllocationRecord* allocate_alias_record(ResourceKind kind);
    /// If the record is in an open move list, its range is freed when that ends.
    Status free(AllocationRecord& record);
    Status free_inline(AllocationRecord& record);
    /// Retires a record and cancels its planned move. Returns false if it is in an open move list, whose
    /// end will retire it.
    bool try_retire(AllocationRecord& record);
    /// Queues a retired record for `take_deferred`.
    void defer(AllocationRecord& record);
    bool has_deferred() const { return deferring_shard_mask_ != 0; }
    RecordQueue take_deferred();

    /// Excludes walks and planners from the record.
    [[nodiscard]] std::unique_lock<Lock> lock_record(const AllocationRecord& record) const {
        return std::unique_lock(shards_.get_owner(record).lock);
    }
    /// The owner's pins are counted separately, so that it can't release the library's.
    Status pin(AllocationRecord& record, bool is_owners = false) {
        return record.is_movable ? add_pin(record, is_owners) : Status{};
    }
    Status unpin(AllocationRecord& record, bool is_owners = false) {
        return record.is_movable ? remove_pin(record, is_owners) : Status{};
    }
    // These two need `lock_record`.
    static void set_pinned(AllocationRecord& record, bool is_pinned);
    static void on_mobility_changed(const AllocationRecord& record) {
        record.block->arena->on_mobility_changed(*record.block);
    }
    /// Counts a resource that the caller binds, or has destroyed: see `Arena::set_binding_count`.
    Status add_binding(AllocationRecord& record);
    Status remove_binding(AllocationRecord& record);
    Status keep_mapped(AllocationRecord& record);
    /// The size of the record's range, with its rounding.
    std::uint64_t get_range_size(const AllocationRecord& record);
    /// A lower bound on that, which needs no lock.
    static std::uint64_t get_min_range_size(const AllocationRecord& record) {
        return record.block->arena->get_min_range_size(record);
    }

    // Pools.

    Result<PoolState*> create_pool(const PoolOptions& options);
    void drop_pool(PoolState& pool) { pools_.drop_pool(pool); }
    /// If host memory has run out, the old name stays.
    void rename_pool(PoolState& pool, const char* name) const;

    // Blocks.

    /// Allocates empty blocks of `bytes` in all, which stay until they are used or trimmed.
    Status preallocate(std::uint64_t bytes, const AllocationOptions& options, ResourceKind kind);
    void trim() { reclaimer_.trim(UINT32_MAX); }
    /// Frees the cached empty blocks, except preallocated ones.
    void release_empty_blocks() { block_allocator_.release_empty_blocks(UINT32_MAX, false); }
    bool unmap_unused_blocks() { return reclaimer_.unmap_unused_blocks(); }
    void on_frame() { block_allocator_.on_frame(); }
    void refresh_budgets() { block_allocator_.refresh_budgets(); }
    void release_expired() { block_allocator_.release_expired(); }
    Budget get_budget(std::uint32_t heap) const { return block_allocator_.get_budget(heap); }
    BlockTotals get_block_totals(std::uint32_t heap) const { return block_allocator_.get_block_totals(heap); }
    std::uint64_t get_limit(std::uint32_t heap) const { return block_allocator_.get_limit(heap); }

    const Settings settings;

    /// Set while resources migrate: a request then spills rather than keep a block from being emptied.
    std::atomic<bool> separates_movable{false};

private:
    friend class DefragmentationPlanner;
    friend class Inspector;
    friend class MigrationAllocator;
    friend class SlowPath;

    struct LockedArena {
        Shard& shard;
        Arena* arena;  // null unless an equal request has been served before
    };

    LockedArena lock_arena(const AllocationRequest& request);
    Status free_slow_path(Shard& shard, AllocationRecord& record);
    Status add_pin(AllocationRecord& record, bool is_owners);
    Status remove_pin(AllocationRecord& record, bool is_owners);
    Result<BlockClass> choose_preallocation_class(const AllocationOptions& options, ResourceKind kind) const;

    BlockAllocator block_allocator_;
    ShardSet shards_;
    PoolRegistry pools_;
    MemoryReclaimer reclaimer_;
    bool is_shutting_down_ = false;
    std::atomic<std::uint32_t> deferring_shard_mask_{0};
};

/// Cancels a planned move from its source's side. The planner then finds the destination unlinked, and frees
/// it.
inline void cancel_planned_move(AllocationRecord& record) {
    if (record.get_state() != AllocationRecord::State::move_planned) return;
    record.next->next = nullptr;
    record.set_state(AllocationRecord::State::live);
}

ASHLAR_INLINE Core::LockedArena Core::lock_arena(const AllocationRequest& request) {
    if (const PoolState* pool = request.options.pool.state; ASHLAR_UNLIKELY(pool)) {
        pool->shard.lock.lock();
        const bool is_usable = pool->is_compatible_with(request) && !is_shutting_down_;
        return {pool->shard, is_usable ? pool->arenas[request.is_movable] : nullptr};
    }
    Shard& shard = shards_.lock_thread_shard();
    return {shard, shard.arena_lookup.find(ArenaLookupCache::Key::make(settings, request))};
}

/// One lock, one table lookup, and the arena's cache or placement. The request's address goes to no function,
/// so that it can stay in registers.
ASHLAR_INLINE Result<AllocationRecord*> Core::try_allocate(const AllocationRequest& request) {
    if (ASHLAR_UNLIKELY(!is_valid_extent(request.size, request.alignment) ||
                        !is_valid_priority(request.options.priority) || request.may_be_dedicated()))
        return Error::no_space;
    const auto [shard, arena] = lock_arena(request);
    const Result<AllocationRecord*> record =
        ASHLAR_UNLIKELY(!arena) ? Error::no_space
                                : arena->allocate_range_inline(request, request.options.search);
    shard.lock.unlock();
    return record;
}

ASHLAR_INLINE Status Core::free_inline(AllocationRecord& record) {
    Shard& shard = shards_.get_owner(record);
    shard.lock.lock();
    if (ASHLAR_UNLIKELY(record.get_state() != AllocationRecord::State::live || record.range == RangeId::none))
        return free_slow_path(shard, record);
    const bool has_excess = record.block->arena->release(record);
    shard.lock.unlock();
    if (ASHLAR_UNLIKELY(has_excess)) reclaimer_.release_excess();
    return {};
}

}  // namespace ashlar::detail
