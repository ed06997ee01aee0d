#pragma once

#include "allocator/blocks/block_sizes.hpp"
#include "allocator/common/pool_state.hpp"
#include "allocator/common/settings.hpp"

#include <array>

namespace ashlar::detail {

using BlockList = IntrusiveList<Block>;

/// Stores empty blocks; `RetentionPolicy` decides for how long. The caller locks.
class EmptyBlockCache {
public:
    explicit EmptyBlockCache(const MemoryTypes& types) : types_(types) {}

    void insert(Block& block);
    void remove(Block& block);
    /// The smallest block of the class with a size in `sizes`, or null. A block that is exempt
    /// from eviction may be larger.
    Block* find_best_fit(const BlockClass& block_class, SizeRange sizes) const;
    /// The same among the blocks of no pool, for one that can share them. It gets no preallocated block.
    Block* find_shared_block(const PoolState& pool, SizeRange sizes) const;

    /// Of the heap's blocks that are not exempt. Null if there is none.
    Block* get_oldest(std::uint32_t heap) const { return heaps_[heap].evictable.get_oldest(); }
    std::uint64_t get_evictable_bytes(std::uint32_t heap) const { return heaps_[heap].evictable_bytes; }

    /// `visit` may remove the block that it is given.
    template <class Visit>
    void for_each(const Visit& visit) const {
        for (std::uint32_t heap = 0; heap < types_.properties().memoryHeapCount; ++heap) {
            for (Block& block : heaps_[heap].evictable) visit(block);
        }
        for (const BlockList* list : {&preallocated_, &exempt_in_pools_}) {
            for (Block& block : *list) visit(block);
        }
    }

private:
    struct Heap {
        BlockList evictable;
        std::uint64_t evictable_bytes = 0;
    };

    BlockList& get_list(const Block& block);

    const MemoryTypes& types_;
    std::array<Heap, VK_MAX_MEMORY_HEAPS> heaps_;
    BlockList preallocated_;
    BlockList exempt_in_pools_;  // never searched: a pool lists its own blocks too
};

}  // namespace ashlar::detail
