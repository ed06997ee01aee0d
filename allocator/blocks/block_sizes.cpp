#include "allocator/blocks/block_sizes.hpp"

#include <algorithm>

namespace ashlar::detail {
namespace {

/// Drivers back larger blocks with pages of 2 MiB, and some round their size up to that.
constexpr std::uint64_t large_page = 2 * mib;
constexpr std::uint64_t small_page = 64 * kib;

std::uint64_t round_up_to_pages(std::uint64_t size) {
    return align_up(size, size < mib ? small_page : large_page);
}

/// To eight sizes per power of two, so that one block can serve a range of sizes.
std::uint64_t round_up_geometrically(std::uint64_t size) {
    return align_up(round_up_to_pages(size), bit(highest_bit((size / 8) | 1)));
}

std::uint64_t get_max_shared_size(const Settings& settings) {
    if (settings.policy.max_block_size != 0) return settings.policy.max_block_size;
    // Where memory is the system's, or address space is short, a half-used block costs more.
    return settings.types.is_unified() || sizeof(void*) < 8 ? 64 * mib : 256 * mib;
}

/// How blocks grow with the bytes that their arena holds. First the arena triples, up to blocks of
/// `start_size`. Then a block is a fixed share of it, which bounds the unused end, up to `max_size`, which
/// bounds the duration of a driver call. From there on the share is small, and only keeps the count of blocks
/// logarithmic.
struct GrowthCurve {
    std::uint64_t start_size;
    std::uint64_t share_divisor;
    std::uint64_t max_size;

    std::uint64_t compute_size(std::uint64_t held_bytes) const {
        const std::uint64_t size =
            (std::max)((std::min)(2 * held_bytes, start_size), held_bytes / share_divisor);
        return (std::max)({(std::min)(size, max_size), held_bytes / 64, large_page});
    }
};

GrowthCurve get_growth_curve(const Settings& settings, const ArenaLoad& arena) {
    if (settings.policy.footprint == Footprint::minimal) return {2 * mib, 12, 16 * mib};
    // Small ranges fill a block slowly. A call for host memory has the higher fixed cost.
    if ((settings.types.flags(arena.type) & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT) == 0)
        return {(arena.is_for_small_ranges ? 8 : 12) * mib, 10, 64 * mib};
    return {(arena.is_for_small_ranges ? 2 : 14) * mib, 16, 64 * mib};
}

/// A pool that limits its block count can't compensate for small blocks, and a linear one can't use their
/// ends.
bool needs_large_blocks(const PoolState* pool) {
    return pool && (pool->is_bounded() || pool->options.algorithm.keeps_order ||
                    pool->block_count < pool->options.min_blocks);
}

std::uint64_t compute_pool_growth_size(const PoolState& pool) {
    const bool is_last = pool.block_count + 1 == pool.options.max_blocks;
    return 16 * mib << (2 * (std::min)(pool.block_count, 8U) + unsigned{is_last});
}

std::uint64_t compute_growth_size(const Settings& settings, const HeapAccounting& heaps,
                                  const ArenaLoad& arena) {
    const std::uint64_t size = needs_large_blocks(arena.pool)
                                   ? compute_pool_growth_size(*arena.pool)
                                   : get_growth_curve(settings, arena).compute_size(arena.block_bytes);
    // A small heap keeps room for other arenas.
    const std::uint64_t limit =
        (std::min)(settings.max_allocation_size, heaps.get_limit(settings.types.heap(arena.type)));
    return (std::min)({size, get_max_shared_size(settings), (std::max)(limit / 8, large_page)});
}

BlockSizes compute_sizes_for_load(const Settings& settings, const HeapAccounting& heaps,
                                  const ArenaLoad& arena, std::uint64_t range_size) {
    const PoolState* pool = arena.pool;
    if (pool && pool->options.block_size != 0) return {pool->options.block_size, pool->options.block_size};

    const std::uint32_t heap = settings.types.heap(arena.type);
    const std::uint64_t limit = (std::min)(settings.max_allocation_size, heaps.get_limit(heap));
    const std::uint64_t min_size =
        (std::max)(range_size, (std::min)(align_up(range_size, small_page), limit));
    const std::uint64_t max_shared_size = get_max_shared_size(settings);
    std::uint64_t size = compute_growth_size(settings, heaps, arena);
    if (heaps.is_object_count_high()) {
        // The remaining objects must be able to fill the heap, with as many again for the other heaps.
        const std::uint64_t share =
            (heaps.get_limit(heap) - heaps.get_committed(heap)) / (heaps.get_free_object_count() / 2 + 1);
        size = (std::max)(size, (std::min)(share, heaps.get_committed(heap)));
    }

    // A large range has a block to itself, which becomes empty with it. Others leave no end that they can't
    // use.
    if (!needs_large_blocks(pool)) size = range_size > size / 3 ? range_size : size - size % range_size;
    // Programs repeat their sizes.
    if (arena.block_bytes == 0 && range_size <= 4 * mib) size = (std::max)(size, 2 * min_size);
    size = round_up_geometrically((std::max)({size, range_size, mib}));
    if (range_size <= max_shared_size && !heaps.is_object_count_high())
        size = (std::min)(size, max_shared_size);
    // Rounding and growth must not take the heap over its budget.
    const std::uint64_t headroom = align_down(heaps.get_budget(heap).headroom(), large_page);
    return {min_size,
            (std::max)(min_size, (std::min)({size, limit, headroom >= min_size ? headroom : size}))};
}

}  // namespace

BlockSizes compute_block_sizes(const Settings& settings, const HeapAccounting& heaps, const ArenaLoad& arena,
                               std::uint64_t range_size, std::uint64_t alignment) {
    const BlockSizes sizes = compute_sizes_for_load(settings, heaps, arena, range_size);
    if (alignment < sizes.preferred_size || (arena.pool && arena.pool->is_bounded())) return sizes;
    // Only offset 0 has such an alignment, so a series of these ranges would fill no larger block.
    return compute_sizes_for_load(settings, heaps, {arena.type}, range_size);
}

std::uint64_t halve_block_size(std::uint64_t size, std::uint64_t min_size) {
    const std::uint64_t half = size / 2;
    const std::uint64_t smaller =
        half < large_page ? align_down((std::min)(half, mib - 1), small_page) : align_down(half, large_page);
    // Try whole pages before the exact size.
    const std::uint64_t paged_size = round_up_to_pages(min_size);
    return (std::max)(smaller, size > paged_size ? paged_size : min_size);
}

std::uint64_t compute_max_reused_size(const ArenaLoad& arena, std::uint64_t range_size) {
    // A small range would keep a large block from expiring.
    return (std::max)({32 * mib, range_size + range_size / 2, arena.block_bytes / 2});
}

SizeRange compute_pool_reuse_sizes(const Settings& settings, const HeapAccounting& heaps,
                                   const PoolState& pool, SizeRange arena_sizes,
                                   std::uint64_t available_bytes) {
    const std::uint64_t range_size = arena_sizes.min_size;
    if (const std::uint64_t size = pool.options.block_size; size != 0)
        return {(std::max)(range_size, size), size};
    if (!needs_large_blocks(&pool)) return arena_sizes;
    // A block smaller than a new one would lower the pool's capacity.
    const std::uint64_t size = compute_growth_size(settings, heaps, {pool.options.memory_type, 0, &pool});
    return {(std::max)(range_size, (std::min)(size, align_down(available_bytes, large_page))),
            compute_max_reused_size({}, (std::max)(range_size, size))};
}

std::uint64_t compute_preallocation_block_size(const Settings& settings, std::uint64_t heap_limit,
                                               std::uint64_t bytes) {
    // No request waits for these, and larger blocks serve more sizes.
    const std::uint64_t max_size =
        (std::min)({get_max_shared_size(settings), settings.max_allocation_size, 64 * mib});
    const std::uint64_t count = (bytes + max_size - 1) / max_size;
    return (std::min)({round_up_to_pages((bytes + count - 1) / count), max_size, heap_limit});
}

}  // namespace ashlar::detail
