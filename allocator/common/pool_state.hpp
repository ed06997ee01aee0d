#pragma once

#include "allocator/common/allocation_request.hpp"
#include "base/intrusive_list.hpp"

#include <ashlar/detail/block.hpp>
#include <ashlar/memory_types.hpp>

#include <array>
#include <cstdint>

namespace ashlar::detail {

class Arena;
class Shard;

/// A custom pool. It outlives its handle until its last block is released, which another thread may be doing.
struct PoolState {
    PoolState(const PoolOptions& pool_options, VkMemoryPropertyFlags flags, Shard& owner,
              bool is_shared_by_threads)
        : options(pool_options), type_flags(flags), shard(owner), growth_lock(is_shared_by_threads) {}

    /// vkBindBufferMemory-memory-01035, vkBindImageMemory-memory-01047, and what the intent promises.
    bool is_compatible_with(const AllocationRequest& request) const {
        const VkMemoryPropertyFlags required =
            request.required_flags | required_flags(request.options.intent);
        return (request.type_bits & bit(options.memory_type)) != 0 && (required & ~type_flags) == 0;
    }
    /// Null when host memory has run out.
    Arena* get_or_create_arena(bool is_movable);
    template <class Visit>
    void for_each_arena(const Visit& visit) const {
        if (arenas[0] && arenas[0] != arenas[1]) visit(*arenas[0]);
        if (arenas[1]) visit(*arenas[1]);
    }
    /// Its capacity must be predictable, so nothing is rounded to a size class or missed by a quick search.
    bool is_bounded() const { return options.block_size != 0 || options.max_blocks != UINT32_MAX; }
    /// Whether its blocks are allocated as the allocator's own are.
    bool can_share_blocks() const { return options.export_types == 0 && !options.memory_next; }

    const PoolOptions options;
    const VkMemoryPropertyFlags type_flags;
    Shard& shard;
    /// Held while a block is added, so that a second thread waits for that block and gets no `pool_full`.
    Lock growth_lock;
    /// A block has consumed the file descriptor in `options.memory_next`.
    std::atomic<bool> has_imported_fd{false};

    // Under the shard's lock.
    /// For fixed and for movable requests: the same arena, if the pool has a single block or keeps order.
    std::array<Arena*, 2> arenas{};
    Owned<char> name;                        // for reports
    bool is_dropped = false;                 // while it was in use
    bool is_destroyed = false;               // but its remaining blocks still reach hooks and visitors
    std::uint32_t active_request_count = 0;  // slow-path requests, whose callbacks may drop the pool
    PoolState* previous = nullptr;
    PoolState* next = nullptr;

    // Under the block allocator's lock.
    /// The blocks that count towards `min_blocks` and `max_blocks`: shared ones that can't be evicted.
    std::uint32_t block_count = 0;
    std::uint64_t block_bytes = 0;      // of all attached blocks
    std::uint64_t reference_count = 1;  // the handle, and each attached block
    IntrusiveList<Block, &Block::previous_in_pool, &Block::next_in_pool> empty_blocks;
    bool is_closed = false;

    /// A block with an imported file descriptor could not be allocated again.
    bool needs_all_blocks() const {
        return !is_closed && (block_count <= options.min_blocks || has_imported_fd);
    }
    void attach_block(Block& block) {
        block.pool = this;
        block_bytes += block.size;
        ++reference_count;
    }
    void detach_block(Block& block) {
        block.pool = nullptr;
        block_bytes -= block.size;
        --reference_count;
    }
};

}  // namespace ashlar::detail
