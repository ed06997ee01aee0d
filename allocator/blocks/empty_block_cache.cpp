#include "allocator/blocks/empty_block_cache.hpp"

namespace ashlar::detail {
namespace {

/// Returns `best` unless the list has a smaller block that fits.
template <class List>
Block* find_in_list(const List& blocks, const BlockClass& block_class, SizeRange sizes,
                    Block* best = nullptr) {
    // Newest first, so that blocks beyond the demand grow old.
    unsigned probe_count = 0;  // since the first fit; bounded, so that many pools take linear time
    for (Block& block : blocks) {
        const std::uint64_t close_size = (std::max)(2 * mib, sizes.min_size + sizes.min_size / 8);
        if (best && (best->size <= close_size || ++probe_count > 32)) break;
        const bool fits =
            block.size >= sizes.min_size && (block.size <= sizes.max_size || block.is_exempt_from_eviction);
        if (fits && block_class == block && (!best || block.size < best->size)) best = &block;
    }
    return best;
}

}  // namespace

BlockList& EmptyBlockCache::get_list(const Block& block) {
    if (!block.is_exempt_from_eviction) return heaps_[types_.heap(block.type)].evictable;
    return block.pool ? exempt_in_pools_ : preallocated_;
}

void EmptyBlockCache::insert(Block& block) {
    get_list(block).push(block);
    if (block.pool) block.pool->empty_blocks.push(block);
    if (!block.is_exempt_from_eviction) heaps_[types_.heap(block.type)].evictable_bytes += block.size;
}

void EmptyBlockCache::remove(Block& block) {
    get_list(block).remove(block);
    if (block.pool) block.pool->empty_blocks.remove(block);
    if (!block.is_exempt_from_eviction) heaps_[types_.heap(block.type)].evictable_bytes -= block.size;
}

Block* EmptyBlockCache::find_best_fit(const BlockClass& block_class, SizeRange sizes) const {
    if (block_class.pool) return find_in_list(block_class.pool->empty_blocks, block_class, sizes);
    return find_in_list(heaps_[types_.heap(block_class.type)].evictable, block_class, sizes,
                        find_in_list(preallocated_, block_class, sizes));
}

Block* EmptyBlockCache::find_shared_block(const PoolState& pool, SizeRange sizes) const {
    if (!pool.can_share_blocks()) return nullptr;
    const BlockClass block_class{pool.options.memory_type, pool.options.priority};
    return find_in_list(heaps_[types_.heap(block_class.type)].evictable, block_class, sizes);
}

}  // namespace ashlar::detail
