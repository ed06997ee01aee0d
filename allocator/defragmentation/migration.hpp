#pragma once

#include "allocator/core/core.hpp"

namespace ashlar::detail {

/// The arenas and blocks that moves between memory types work on. Thread-safe.
class MigrationAllocator {
public:
    explicit MigrationAllocator(Core& core) : core_(core) {}

    /// Calls `visit(shard, arena)` under the shard's lock, for each movable arena outside the pools.
    template <class Visit>
    void for_each_arena(std::uint32_t type_bits, const Visit& visit) const {
        core_.shards_.for_each([&](Shard& shard) {
            for (Arena& arena : shard.arenas) {
                const BlockClass& block_class = arena.key.block_class;
                if (arena.key.is_movable && !block_class.pool && (type_bits & bit(block_class.type)) != 0)
                    visit(shard, arena);
            }
        });
    }
    Shard& get_shard(std::uint8_t index) const { return *core_.shards_.find(index); }
    /// The heap's usage, without the empty blocks that are freed as soon as the budget requires it.
    std::uint64_t get_used_bytes(std::uint32_t heap) const;

    /// An `initializing` record of memory type `type` in `shard`, or `no_space`. It adds no block larger than
    /// `max_block_size`, and unlike `Core::allocate` it never spills or calls the eviction callback.
    Result<AllocationRecord*> allocate(Shard& shard, const AllocationRequest& request, std::uint32_t type,
                                       std::uint64_t max_block_size) const;

private:
    Result<Block*> acquire_block(const BlockClass& block_class, const ArenaLoad& load,
                                 const AllocationRequest& request, std::uint64_t range_size,
                                 std::uint64_t max_block_size) const;

    Core& core_;
};

}  // namespace ashlar::detail
