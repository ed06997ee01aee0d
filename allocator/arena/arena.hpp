#pragma once

#include "allocator/arena/arena_key.hpp"
#include "allocator/arena/dedicated_block_list.hpp"
#include "allocator/arena/defragmentation_state.hpp"
#include "allocator/arena/range_cache.hpp"
#include "allocator/blocks/block_allocator.hpp"
#include "allocator/blocks/block_sizes.hpp"

#include <ashlar/host_array.hpp>

namespace ashlar::detail {

/// The range that a request occupies in an arena.
struct RangeLayout {
    std::uint64_t size;
    std::uint64_t alignment;
    std::uint8_t size_class;
};

/// The blocks of one `ArenaKey` in one shard, with their placement and range cache. The caller holds the
/// shard's lock. A block that becomes empty goes to the `BlockAllocator`, which frees none under that lock.
class Arena {
public:
    Arena(const ArenaKey& arena_key, const Settings& settings, BlockAllocator& block_allocator,
          RecordPool& records);
    Arena(const Arena&) = delete;
    Arena& operator=(const Arena&) = delete;

    RangeLayout compute_layout(const AllocationRequest& request) const;
    /// A lower bound on the size of the record's range.
    std::uint64_t get_min_range_size(const AllocationRecord& record) const;

    /// An `initializing` record in the arena's blocks, or `no_space`.
    Result<AllocationRecord*> allocate_range(const AllocationRequest& request, Search search);
    Result<AllocationRecord*> allocate_range_inline(const AllocationRequest& request, Search search);
    /// Returns whether the caller must call `MemoryReclaimer::release_excess`. The record's block is not
    /// dedicated.
    bool release(AllocationRecord& record);

    /// Adds an empty block and allocates in it. If that fails, the block is cached.
    Result<AllocationRecord*> allocate_in_empty_block(Block& block, const AllocationRequest& request);
    /// The same with a cached block, which is not much larger than the request unless `any_size`.
    Result<AllocationRecord*> allocate_in_cached_block(const AllocationRequest& request, bool any_size);
    /// With `is_mapped`, the caller has mapped the block for its lifetime. If it fails, the caller destroys
    /// the block.
    Result<AllocationRecord*> allocate_dedicated(Block& block, const AllocationRequest& request,
                                                 bool is_mapped);
    void release_dedicated(AllocationRecord& record);

    void flush_cache(std::uint32_t max_count = UINT32_MAX);
    void release_retained_block();

    void pin(AllocationRecord& record);
    void unpin(AllocationRecord& record);
    /// Pins the record while two or more resources are bound to it, since a move replaces only one.
    void set_binding_count(AllocationRecord& record, std::uint16_t binding_count);
    /// Maps the record until it is released.
    Status keep_mapped(AllocationRecord& record);

    // For defragmentation.
    /// Counts the block's holes as newly usable, after a change that may let its allocations move.
    void on_mobility_changed(const Block& block) {
        defragmentation.freed_bytes += block.size - block.used_bytes;
    }
    /// Makes a destination for a range that was placed for `source`. Null when host memory has run out.
    AllocationRecord* create_move_destination(const Range& range, const AllocationRecord& source);
    static void initialize_move_destination(AllocationRecord& destination, const AllocationRecord& source);
    /// Exchanges the ranges of two records of one size and shard.
    static void swap_ranges(AllocationRecord& lhs, AllocationRecord& rhs);
    void close(Block& block, Block::Role role);
    void reopen(Block& block);
    /// Reopens the fullest `evacuation_pending` block, if there is one, to avoid allocating a block.
    bool reopen_pending_block();

    /// Only while the arena has a block.
    Placement& get_placement() { return *placement_; }
    /// In address order, with each record's segment. Cached records are among them.
    template <class Visit>
    void for_each_record(const Block& block, const Visit& visit) const {
        static_cast<void>(placement_->for_each(block.span, [visit](const Segment& segment) {
            if (!segment.is_hole()) visit(*static_cast<AllocationRecord*>(segment.owner), segment);
        }));
    }
    /// Visits each block, and after it its initialized allocations in address order.
    template <class VisitBlock, class VisitAllocation>
    void walk(const VisitBlock& visit_block, const VisitAllocation& visit_allocation) const {
        const auto visit_record = [visit_allocation](AllocationRecord& record, const Segment& /*segment*/) {
            if (record.get_state() > AllocationRecord::State::initializing) visit_allocation(record);
        };
        for (Block* block : blocks_) {
            if (!block) continue;
            visit_block(*block);
            for_each_record(*block, visit_record);
        }
        for (Block& block : dedicated_) {
            visit_block(block);
            visit_record(*block.dedicated_allocation, {});
        }
    }
    /// Indexed by span; null where there is none.
    const HostArray<Block*>& get_blocks() const { return blocks_; }
    const DedicatedBlockList& get_dedicated_blocks() const { return dedicated_; }
    std::uint64_t get_block_count() const { return block_count_; }
    std::uint64_t get_block_bytes() const { return block_bytes_; }
    std::uint64_t get_hole_bytes() const { return block_bytes_ - placed_bytes_; }
    std::uint64_t get_allocation_count() const { return allocation_count_; }
    std::uint64_t get_live_bytes() const { return live_bytes_; }
    ArenaLoad get_load() const {
        // Blocks that stay mostly empty, as with a very large alignment, must not make the next one larger.
        const std::uint64_t held_bytes = (std::min)(block_bytes_, 4 * placed_bytes_ + 2 * mib);
        return {key.block_class.type, held_bytes, key.block_class.pool, key.is_for_small_ranges};
    }
    void add_usage_to(Usage& usage) const;

    const ArenaKey key;
    ArenaDefragmentationState defragmentation;
    Arena* previous = nullptr;
    Arena* next = nullptr;

private:
    const Algorithm& get_algorithm() const;
    Result<AllocationRecord*> place(std::uint64_t size, std::uint64_t alignment, Search search);
    void occupy(AllocationRecord& record, const Range& range);
    void initialize_record(AllocationRecord& record, const AllocationRequest& request,
                           std::uint64_t alignment);
    Failure cancel_allocation(AllocationRecord& record, Failure failure);
    void release_mapping(AllocationRecord& record);
    bool release_slow_path(AllocationRecord& record);
    void free_range(AllocationRecord& record);
    void free_ranges(RecordQueue records);
    bool release_empty_block(Block& block);
    bool remove(Block& block);

    std::uint64_t allocation_count_ = 0;
    std::uint64_t live_bytes_ = 0;
    struct Granule {
        std::uint64_t offset_multiple = 1;
        std::uint64_t size_multiple = 1;
    };
    /// The specification's bound on the offset alignments of buffers.
    static constexpr std::uint64_t max_buffer_alignment = 256;

    std::array<Granule, 2> granules_;  // [0] for linear resources, [1] for the rest
    std::uint64_t margin_;
    std::uint64_t max_cached_size_ = 0;
    /// Larger ranges are multiples of this, so that they leave holes that need no padding.
    std::uint64_t uncached_granule_ = 1;
    RangeCache cache_;

    Owned<Placement> placement_;  // created for the first block
    Tlsf* tlsf_ = nullptr;        // the same object, if it is a TLSF
    const Settings& settings_;
    RecordPool& records_;
    BlockAllocator& block_allocator_;
    HostArray<Block*> blocks_;
    DedicatedBlockList dedicated_;
    std::uint64_t block_count_ = 0;
    std::uint64_t block_bytes_ = 0;
    std::uint64_t placed_bytes_ = 0;
    const bool is_lazy_;
    const bool is_mappable_;
};

// The fast path: a cache hit touches the arena, the record and its block, and nothing else.

ASHLAR_INLINE RangeLayout Arena::compute_layout(const AllocationRequest& request) const {
    // A range that is not linear fills whole pages, so no neighbour of any kind can share one with it.
    const Granule& granule = granules_[request.is_linear() ? 0 : 1];
    const std::uint64_t alignment = (std::max)(request.alignment, granule.offset_multiple);
    const std::uint64_t size = align_up(request.size + margin_, granule.size_multiple);
    if (size > max_cached_size_) return {align_up(size, uncached_granule_), alignment, SizeClass::uncached};

    // Each class is placed as aligned as its size allows. Then a cached range serves any buffer of its class.
    const SizeClass size_class =
        SizeClass::from_size(align_up(size, (std::min)(alignment, max_buffer_alignment)));
    const std::uint64_t natural_alignment = bit(lowest_bit(size_class.size | max_buffer_alignment));
    return {size_class.size, (std::max)(alignment, natural_alignment), size_class.index};
}

ASHLAR_INLINE void Arena::initialize_record(AllocationRecord& record, const AllocationRequest& request,
                                            std::uint64_t alignment) {
    ++record.block->allocation_count;
    ++allocation_count_;
    live_bytes_ += request.size;
    record.size = request.size;
    record.alignment_log2 = static_cast<std::uint8_t>(lowest_bit(alignment));
    record.kind = request.kind;
    record.is_movable = request.is_movable && key.is_movable;
    record.is_kept_mapped = false;
    record.set_state(AllocationRecord::State::initializing);
    if (ASHLAR_UNLIKELY(key.is_movable && !request.is_movable)) pin(record);
}

ASHLAR_INLINE Status Arena::keep_mapped(AllocationRecord& record) {
    if (ASHLAR_UNLIKELY(record.block->kept_mapped_count == 0))
        ASHLAR_TRY(block_allocator_.source.map(*record.block, 1));
    ++record.block->kept_mapped_count;
    record.is_kept_mapped = true;
    return {};
}

ASHLAR_INLINE void Arena::release_mapping(AllocationRecord& record) {
    if (record.is_kept_mapped && ASHLAR_UNLIKELY(--record.block->kept_mapped_count == 0))
        block_allocator_.source.unmap(*record.block, 1);
}

ASHLAR_INLINE bool Arena::release(AllocationRecord& record) {
    --allocation_count_;
    live_bytes_ -= record.size;
    release_mapping(record);
    Block& block = *record.block;
    if (--block.allocation_count != 0 && record.pin_count == 0 && block.role == Block::Role::open &&
        cache_.push(record))
        return false;
    return release_slow_path(record);
}

ASHLAR_INLINE Result<AllocationRecord*> Arena::allocate_range_inline(const AllocationRequest& request,
                                                                     Search search) {
    const RangeLayout layout = compute_layout(request);
    AllocationRecord* record = cache_.pop(layout.size_class, layout.alignment);
    if (!record) {
        const Result<AllocationRecord*> placed = place(layout.size, layout.alignment, search);
        ASHLAR_TRY(placed);
        record = *placed;
        record->size_class = layout.size_class;
    }
    initialize_record(*record, request, layout.alignment);
    if (!should_keep_mapped(request.options) || !is_mappable_) return record;
    if (const Status mapped = keep_mapped(*record); ASHLAR_UNLIKELY(!mapped))
        return cancel_allocation(*record, mapped.get_failure());
    return record;
}

}  // namespace ashlar::detail
