#pragma once

#include "allocator/common/scope.hpp"
#include "allocator/core/core.hpp"

namespace ashlar::detail {

/// The counts and bytes of the blocks and allocations in a pool.
struct Totals {
    BlockTotals blocks;
    std::uint64_t allocation_count = 0;
    std::uint64_t allocation_bytes = 0;
};

/// Read-only queries on a `Core`. Thread-safe.
class Inspector {
public:
    explicit Inspector(Core& core)
        : settings_(core.settings), shards_(core.shards_), block_allocator_(core.block_allocator_) {}

    // The cost of these is independent of the allocation count.

    Usage get_usage(const Scope& scope) const;
    Usage get_usage(PoolState& pool) const;
    Totals get_totals(const PoolState& pool) const;
    /// Calls `visit(heap, allocation_count, allocation_bytes)` for each arena.
    template <class Visit>
    void for_each_arena_total(const Visit& visit) const {
        shards_.for_each_arena([&](const Arena& arena) {
            visit(settings_.types.heap(arena.key.block_class.type), arena.get_allocation_count(),
                  arena.get_live_bytes());
        });
    }
    History get_history() const;
    std::uint32_t count_releasable_blocks(const PoolState& pool) const {
        return block_allocator_.count_releasable_blocks(pool);
    }

    /// Visits each block, and after it its allocations in address order, under the locks.
    template <class VisitBlock, class VisitAllocation>
    void walk(const Scope& scope, const VisitBlock& visit_block,
              const VisitAllocation& visit_allocation) const {
        shards_.for_each_arena([&](const Arena& arena) {
            if (scope.covers(arena.key.block_class)) arena.walk(visit_block, visit_allocation);
        });
        block_allocator_.for_each_empty_block([&](const Block& block) {
            if (scope.covers(block)) visit_block(block);
        });
    }
    /// The same for visitors that may call the allocator. They see a snapshot of each shard, less the
    /// allocations that they have freed.
    Status walk_snapshot(FunctionRef<void(const Block&)> visit_block,
                         FunctionRef<void(AllocationRecord&)> visit_allocation) const;
    /// Under the lock of each pool's shard.
    void for_each_pool(FunctionRef<void(PoolState&)> visit) const;
    /// Visits each live alias, under the lock of its shard.
    void for_each_alias(FunctionRef<void(const AllocationRecord&)> visit) const;
    /// Visits aliases and unused records too. It takes no lock, so it is for the shutdown.
    void for_each_record(FunctionRef<void(AllocationRecord&)> visit) const;

    /// Checks each placement's invariants, and the counters against a recount.
    Status validate() const;

private:
    void add_empty_blocks(const Scope& scope, Usage& usage) const;

    const Settings& settings_;
    ShardSet& shards_;
    BlockAllocator& block_allocator_;
};

}  // namespace ashlar::detail
