// Totals from the counters of arenas and heaps, and iteration over pools and records.
#include "allocator/statistics/inspector.hpp"

namespace ashlar::detail {

void Inspector::add_empty_blocks(const Scope& scope, Usage& usage) const {
    block_allocator_.for_each_empty_block([&](const Block& block) {
        if (!scope.covers(block)) return;
        ++usage.memory_objects;
        (settings_.types.is_lazy(block.type) ? usage.lazy_bytes : usage.empty_block_bytes) += block.size;
    });
}

Usage Inspector::get_usage(const Scope& scope) const {
    Usage usage;
    shards_.for_each_arena([&](const Arena& arena) {
        if (scope.covers(arena.key.block_class)) arena.add_usage_to(usage);
    });
    add_empty_blocks(scope, usage);
    return usage;
}

Usage Inspector::get_usage(PoolState& pool) const {
    Usage usage;
    {
        const Guard guard(pool.shard.lock);
        pool.for_each_arena([&](const Arena& arena) { arena.add_usage_to(usage); });
    }
    add_empty_blocks({UINT32_MAX, PoolRef{&pool}}, usage);
    return usage;
}

Totals Inspector::get_totals(const PoolState& pool) const {
    const Guard guard(pool.shard.lock);
    Totals totals{block_allocator_.get_block_totals(pool)};
    pool.for_each_arena([&](const Arena& arena) {
        totals.allocation_count += arena.get_allocation_count();
        totals.allocation_bytes += arena.get_live_bytes();
    });
    return totals;
}

void Inspector::for_each_pool(FunctionRef<void(PoolState&)> visit) const {
    shards_.for_each([&](const Shard& shard) {
        for (PoolState& pool : shard.pools) visit(pool);
    });
}

void Inspector::for_each_alias(FunctionRef<void(const AllocationRecord&)> visit) const {
    shards_.for_each([&](Shard& shard) {
        shard.records.for_each([&](const AllocationRecord& record) {
            // A record with a block has a parent only as a part of a `GrowableBuffer`.
            if (record.has_owner() && record.parent && !record.block) visit(record);
        });
    });
}

void Inspector::for_each_record(FunctionRef<void(AllocationRecord&)> visit) const {
    for (std::uint8_t index = 0; index < ShardSet::count; ++index) {
        if (Shard* shard = shards_.find(index)) shard->records.for_each(visit);
    }
}

/// The visitors run with no lock held, and with their shard reserved for this thread.
History Inspector::get_history() const {
    return block_allocator_.with_accounting([](const HeapAccounting& heaps) { return heaps.get_history(); });
}

}  // namespace ashlar::detail
