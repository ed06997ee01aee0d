#pragma once

#include "allocator/arena/arena.hpp"
#include "allocator/arena/arena_lookup_cache.hpp"
#include "allocator/common/pool_state.hpp"

#include <array>
#include <atomic>

namespace ashlar::detail {

/// Arenas and their records, under one lock. Threads on different shards share no cache line.
/// An allocation is freed into the shard that it came from, whichever thread frees it.
class Shard {
public:
    Shard(const Settings& settings, BlockAllocator& block_allocator, std::uint8_t index);
    ~Shard();

    /// Null when host memory has run out.
    Arena* get_or_create_arena(const ArenaKey& key);
    Arena* create_arena(const ArenaKey& key);
    /// The arena holds no block.
    void destroy(Arena& arena);

    Lock lock;
    std::atomic<const void*> last_allocating_thread{nullptr};
    RecordPool records;
    Lock deferred_lock;  // taken under the epoch tracker's lock, so it must not wait for a walk
    RecordQueue deferred;
    IntrusiveList<Arena> arenas;
    IntrusiveList<PoolState> pools;
    ArenaLookupCache arena_lookup;

private:
    const Settings& settings_;
    BlockAllocator& block_allocator_;
};

/// The allocator's shards. Every thread starts on the first, and switches only on contention with another
/// allocating thread, so the number of shards that hold blocks follows the program's concurrency.
class ShardSet {
public:
    static constexpr std::uint8_t count = 16;

    ShardSet(const Settings& settings, BlockAllocator& block_allocator);
    ShardSet(const ShardSet&) = delete;
    ShardSet& operator=(const ShardSet&) = delete;
    ~ShardSet();

    /// Null when host memory has run out.
    Shard* get_or_create(std::uint8_t index);
    /// Null if no thread has needed it.
    Shard* find(std::uint8_t index) const { return shards_[index].load(std::memory_order_acquire); }
    Shard& get_owner(const AllocationRecord& record) const {
        return *shards_[record.shard_index].load(std::memory_order_relaxed);
    }

    static std::uint8_t get_thread_shard_index() { return thread_shard_index; }
    /// Locks the calling thread's shard. The first shard exists.
    Shard& lock_thread_shard() {
        Shard* shard = shards_[thread_shard_index & index_mask_].load(std::memory_order_acquire);
        if (ASHLAR_UNLIKELY(!shard || !shard->lock.try_lock())) shard = &lock_next_shard();
        shard->last_allocating_thread.store(&thread_shard_index, std::memory_order_relaxed);
        return *shard;
    }

    /// Visits each shard under its lock, until `visit` returns true.
    template <class Visit>
    bool any(const Visit& visit) const {
        for (std::uint32_t rest = existing_mask_.load(std::memory_order_acquire); rest != 0;
             rest &= rest - 1) {
            Shard& shard = *shards_[lowest_bit(rest)].load(std::memory_order_acquire);
            const Guard guard(shard.lock);
            if (visit(shard)) return true;
        }
        return false;
    }
    template <class Visit>
    void for_each(const Visit& visit) const {
        any([&](Shard& shard) { return visit(shard), false; });
    }
    template <class Visit>
    void for_each_arena(const Visit& visit) const {
        for_each([&](Shard& shard) {
            for (Arena& arena : shard.arenas) visit(arena);
        });
    }

private:
    Shard& lock_next_shard();

    /// Its address identifies the thread.
    static inline thread_local std::uint8_t thread_shard_index = 0;

    std::array<std::atomic<Shard*>, count> shards_{};
    std::atomic<std::uint32_t> existing_mask_{0};
    Lock creation_lock_;
    const std::uint8_t index_mask_;
    const Settings& settings_;
    BlockAllocator& block_allocator_;
};

}  // namespace ashlar::detail
