#include "allocator/defragmentation/migration.hpp"

#include "allocator/core/slow_path.hpp"

namespace ashlar::detail {

std::uint64_t MigrationAllocator::get_used_bytes(std::uint32_t heap) const {
    std::uint64_t cached_bytes = 0;
    core_.block_allocator_.for_each_empty_block([&](const Block& block) {
        if (core_.settings.types.heap(block.type) == heap && !block.is_exempt_from_eviction)
            cached_bytes += block.size;
    });
    return saturating_sub(core_.get_budget(heap).usage, cached_bytes);
}

Result<AllocationRecord*> MigrationAllocator::allocate(Shard& shard, const AllocationRequest& request,
                                                       std::uint32_t type,
                                                       std::uint64_t max_block_size) const {
    std::unique_lock lock(shard.lock);
    Arena* arena = shard.get_or_create_arena(make_arena_key(core_.settings, request, type));
    if (!arena) return Error::out_of_host_memory;
    const Result<AllocationRecord*> record = arena->allocate_range(request, Search::thorough);
    if (record.error() != Error::no_space) return record;

    const ArenaLoad load = arena->get_load();
    const std::uint64_t range_size = arena->compute_layout(request).size;
    lock.unlock();
    const Result<Block*> block =
        acquire_block(arena->key.block_class, load, request, range_size, max_block_size);
    lock.lock();
    if (block) return arena->allocate_in_empty_block(**block, request);
    if (!SlowPath::is_retryable(block.get_failure())) return block.get_failure();

    // A demotion leaves its hole in the victim's arena, which may have another priority or size tier.
    for (Arena& other : shard.arenas) {
        const ArenaKey& key = other.key;
        if (&other == arena || !key.has_recreate_info || key.block_class.type != type ||
            key.block_class.pool || (key.is_for_optimal_images && !request.is_optimal_image()))
            continue;
        const Result<AllocationRecord*> in_hole = other.allocate_range(request, Search::thorough);
        if (in_hole.error() != Error::no_space) return in_hole;
    }
    return Error::no_space;
}

Result<Block*> MigrationAllocator::acquire_block(const BlockClass& block_class, const ArenaLoad& load,
                                                 const AllocationRequest& request, std::uint64_t range_size,
                                                 std::uint64_t max_block_size) const {
    if (range_size > max_block_size) return Error::no_space;
    BlockAllocator& block_allocator = core_.block_allocator_;
    const std::uint64_t max_reused_size =
        (std::min)(max_block_size, compute_max_reused_size(load, range_size));
    if (Block* block = block_allocator.take_cached_block(block_class, range_size, max_reused_size))
        return block;

    const BlockSizes sizes = block_allocator.with_accounting([&](const HeapAccounting& heaps) {
        return compute_block_sizes(core_.settings, heaps, load, range_size);
    });
    const auto create_block = [&](std::uint64_t size) -> Result<Block*> {
        if (size < sizes.min_size) return Error::no_space;
        return block_allocator.create_block(block_class, size, LimitMode::reported_budget, &request);
    };
    return create_block(sizes.preferred_size <= max_block_size ? sizes.preferred_size
                                                               : align_down(max_block_size, 2 * mib));
}

}  // namespace ashlar::detail
