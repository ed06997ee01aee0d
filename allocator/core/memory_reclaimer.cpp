#include "allocator/core/memory_reclaimer.hpp"

#include "base/reentry.hpp"

namespace ashlar::detail {

ASHLAR_NOINLINE void MemoryReclaimer::release_excess() {
    pools_.destroy_dropped_pools();
    block_allocator_.release_excess();
}

bool MemoryReclaimer::unmap_unused_blocks() {
    bool has_unmapped = false;
    const auto unmap_block = [&](Block& block) {
        has_unmapped = block_allocator_.source.unmap_if_unused(block) || has_unmapped;
    };
    shards_.for_each_arena([&](const Arena& arena) { arena.walk(unmap_block, [](AllocationRecord&) {}); });
    block_allocator_.for_each_empty_block(unmap_block);
    return has_unmapped;
}

void MemoryReclaimer::flush_range_caches(std::uint32_t type) {
    shards_.for_each_arena([&](Arena& arena) {
        if (arena.key.block_class.type == type) arena.flush_cache();
    });
}

void MemoryReclaimer::trim(std::uint32_t type_bits) {
    shards_.for_each_arena([&](Arena& arena) {
        if ((type_bits & bit(arena.key.block_class.type)) == 0) return;
        arena.flush_cache();
        arena.release_retained_block();
    });
    pools_.destroy_dropped_pools();
    block_allocator_.release_empty_blocks(type_bits, true);
}

bool MemoryReclaimer::run_eviction_callback(std::uint32_t heap, std::uint64_t bytes) const {
    const EvictionCallback& eviction = settings_.policy.eviction;
    // An eviction callback that allocates must not trigger itself.
    if (!eviction.evict || CallbackScope::is_active()) return false;
    const CallbackScope scope;
    return eviction.evict(eviction.context, heap, bytes);
}

}  // namespace ashlar::detail
