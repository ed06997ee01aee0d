#include "allocator/arena/shard.hpp"

namespace ashlar::detail {

Shard::Shard(const Settings& settings, BlockAllocator& block_allocator, std::uint8_t index)
    : lock(settings.is_shared_by_threads),
      records(settings.host, index),
      deferred_lock(settings.is_shared_by_threads),
      settings_(settings),
      block_allocator_(block_allocator) {}

Arena* PoolState::get_or_create_arena(bool is_movable) {
    const bool can_move = !options.algorithm.keeps_order && (is_movable || options.max_blocks == 1);
    Arena*& arena = arenas[is_movable];
    Arena* other = arenas[!is_movable];
    if (!arena && other && other->key.is_movable == can_move) arena = other;
    if (!arena) arena = shard.create_arena({{options.memory_type, options.priority, this}, can_move});
    return arena;
}

Shard::~Shard() {
    for (Arena& arena : arenas) destroy(arena);
}

Arena* Shard::get_or_create_arena(const ArenaKey& key) {
    for (Arena& arena : arenas) {
        if (arena.key == key) return &arena;
    }
    return create_arena(key);
}

Arena* Shard::create_arena(const ArenaKey& key) {
    auto* arena = settings_.host.create<Arena>(key, settings_, block_allocator_, records);
    if (arena) arenas.push(*arena);
    return arena;
}

void Shard::destroy(Arena& arena) {
    arenas.remove(arena);
    settings_.host.destroy(&arena);
}

ShardSet::ShardSet(const Settings& settings, BlockAllocator& block_allocator)
    : creation_lock_(settings.is_shared_by_threads),
      index_mask_(settings.is_shared_by_threads ? count - 1 : 0),
      settings_(settings),
      block_allocator_(block_allocator) {}

ShardSet::~ShardSet() {
    for (const std::atomic<Shard*>& shard : shards_) settings_.host.destroy(shard.load());
}

Shard* ShardSet::get_or_create(std::uint8_t index) {
    index &= index_mask_;
    if (Shard* shard = find(index)) return shard;
    const Guard guard(creation_lock_);
    if (Shard* shard = find(index)) return shard;
    auto* shard = settings_.host.create<Shard>(settings_, block_allocator_, index);
    if (!shard) return nullptr;
    // Held until both are set, so that nothing is allocated in a shard that `any` would skip.
    const Guard unused_yet(shard->lock);
    shards_[index].store(shard, std::memory_order_release);
    existing_mask_ |= 1U << index;
    return shard;
}

Shard& ShardSet::lock_next_shard() {
    // A thread that only frees here, or reads statistics, would contend on any other shard too.
    const Shard* busy = shards_[thread_shard_index].load(std::memory_order_acquire);
    if (busy && busy->last_allocating_thread.load(std::memory_order_relaxed) != &thread_shard_index)
        thread_shard_index = static_cast<std::uint8_t>((thread_shard_index + 1) % count);
    Shard* shard = busy ? get_or_create(thread_shard_index) : nullptr;
    if (!shard) shard = get_or_create(thread_shard_index = 0);
    shard->lock.lock();
    return *shard;
}

}  // namespace ashlar::detail
