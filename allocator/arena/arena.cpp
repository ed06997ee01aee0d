#include "allocator/arena/arena.hpp"

#include "allocator/common/pool_state.hpp"

#include <ashlar/detail/tlsf_inline.hpp>

#include <utility>

namespace ashlar::detail {

Arena::Arena(const ArenaKey& arena_key, const Settings& settings, BlockAllocator& block_allocator,
             RecordPool& records)
    : key(arena_key),
      margin_(settings.margin),
      settings_(settings),
      records_(records),
      block_allocator_(block_allocator),
      blocks_(settings.host),
      is_lazy_(settings.types.is_lazy(arena_key.block_class.type)),
      is_mappable_(settings.types.is_mappable(arena_key.block_class.type)) {
    const PoolState* pool = key.block_class.pool;
    // On memory that is not coherent, invalidating one range must not touch an atom of its neighbour's.
    const std::uint64_t atom = settings.types.needs_flush(key.block_class.type) ? settings.atom_size : 1;
    const bool mixes_kinds = !key.is_for_optimal_images && !(pool && pool->options.ignore_granularity);
    const std::uint64_t page = mixes_kinds ? (std::max)(atom, settings.granularity) : atom;
    const std::uint64_t min_alignment = pool ? pool->options.min_alignment : 1;
    granules_ = {{{(std::max)(atom, min_alignment), atom}, {(std::max)(page, min_alignment), page}}};

    if (settings.policy.cache_small_ranges && !get_algorithm().keeps_order && !(pool && pool->is_bounded())) {
        max_cached_size_ = RangeCache::max_size;
        uncached_granule_ = max_buffer_alignment;
    }
}

std::uint64_t Arena::get_min_range_size(const AllocationRecord& record) const {
    if (record.block->is_dedicated) return record.size;
    return record.size_class == SizeClass::uncached ? align_up(record.size, uncached_granule_)
                                                    : SizeClass::get_size(record.size_class);
}

const Algorithm& Arena::get_algorithm() const {
    return key.block_class.pool ? key.block_class.pool->options.algorithm : settings_.policy.algorithm;
}

ASHLAR_INLINE void Arena::occupy(AllocationRecord& record, const Range& range) {
    record.block = blocks_[static_cast<std::size_t>(range.span)];
    record.offset = range.offset;
    record.range = range.id;
    record.block->used_bytes += range.size;
    placed_bytes_ += range.size;
}

ASHLAR_NOINLINE Result<AllocationRecord*> Arena::place(std::uint64_t size, std::uint64_t alignment,
                                                       Search search) {
    if (ASHLAR_UNLIKELY(size > get_hole_bytes())) return Error::no_space;
    AllocationRecord* record = records_.acquire();
    if (ASHLAR_UNLIKELY(!record)) return Error::out_of_host_memory;
    const auto attach_range = [&](const Result<Range>& range)
                                  ASHLAR_INLINE_LAMBDA -> Result<AllocationRecord*> {
        if (ASHLAR_UNLIKELY(!range)) {
            records_.recycle(*record);
            return range.get_failure();
        }
        occupy(*record, *range);
        return record;
    };
    if (ASHLAR_UNLIKELY(!tlsf_)) return attach_range(placement_->allocate({size, alignment, record, search}));
    return attach_range(tlsf_->allocate_inline({size, alignment, record, search}));
}

ASHLAR_NOINLINE Result<AllocationRecord*> Arena::allocate_range(const AllocationRequest& request,
                                                                Search search) {
    return allocate_range_inline(request, search);
}

ASHLAR_COLD Failure Arena::cancel_allocation(AllocationRecord& record, Failure failure) {
    release(record);
    return failure;
}

Result<AllocationRecord*> Arena::allocate_in_empty_block(Block& block, const AllocationRequest& request) {
    if (!placement_) {
        placement_ = get_algorithm().create(settings_.host);
        if (get_algorithm().create == tlsf_algorithm.create) tlsf_ = static_cast<Tlsf*>(placement_.get());
    }
    const Status has_capacity =
        placement_ ? blocks_.grow_to(static_cast<std::size_t>(block_count_) + 1) : Error::out_of_host_memory;
    const Result<SpanId> span = has_capacity ? placement_->add_span(block.size) : has_capacity.error();
    block.role = Block::Role::open;
    if (!span || !should_keep_mapped(request.options)) block_allocator_.source.unmap_if_unused(block);
    if (!span) {
        block_allocator_.cache_block(block);
        return span.error();
    }
    block.arena = this;
    block.span = *span;
    blocks_[static_cast<std::size_t>(*span)] = &block;
    ++block_count_;
    block_bytes_ += block.size;

    const Result<AllocationRecord*> record = allocate_range(request, request.options.search);
    // After a failed map, `release` has already removed the block.
    if (blocks_[static_cast<std::size_t>(*span)] && block.allocation_count == 0) {
        block_allocator_.source.unmap_if_unused(block);
        remove(block);
    }
    return record;
}

Result<AllocationRecord*> Arena::allocate_in_cached_block(const AllocationRequest& request, bool any_size) {
    const std::uint64_t size = compute_layout(request).size;
    const std::uint64_t max_size = any_size ? UINT64_MAX : compute_max_reused_size(get_load(), size);
    Block* block = block_allocator_.take_cached_block(key.block_class, size, max_size);
    return block ? allocate_in_empty_block(*block, request) : Error::no_space;
}

Result<AllocationRecord*> Arena::allocate_dedicated(Block& block, const AllocationRequest& request,
                                                    bool is_mapped) {
    AllocationRecord* record = records_.acquire();
    if (!record) return Error::out_of_host_memory;
    block.arena = this;
    block.dedicated_allocation = record;
    dedicated_.push(block);

    record->block = &block;
    record->offset = 0;
    record->range = RangeId::none;
    initialize_record(*record, request, 1);
    record->is_movable = false;
    record->is_kept_mapped = is_mapped;
    return record;
}

void Arena::release_dedicated(AllocationRecord& record) {
    dedicated_.remove(*record.block);
    --allocation_count_;
    live_bytes_ -= record.size;
    record.pin_count = 0;
    records_.recycle(record);
}

ASHLAR_INLINE void Arena::free_range(AllocationRecord& record) {
    const std::uint64_t size =
        ASHLAR_UNLIKELY(!tlsf_) ? *placement_->free(record.range) : tlsf_->free_inline(record.range);
    record.block->used_bytes -= size;
    placed_bytes_ -= size;
    if (record.block->role != Block::Role::evacuating) defragmentation.freed_bytes += size;
    records_.recycle(record);
}

bool Arena::release_slow_path(AllocationRecord& record) {
    Block& block = *record.block;
    if (std::exchange(record.pin_count, 0U) != 0) --block.pinned_allocation_count;
    record.owner_pin_count = 0;
    free_range(record);
    return block.allocation_count == 0 && release_empty_block(block);
}

/// Removes a block whose last allocation was freed. An arena's only block is retained if it is small, so that
/// a thread that holds one buffer at a time stays on the fast path.
ASHLAR_NOINLINE bool Arena::release_empty_block(Block& block) {
    // A planner may close the block next, and a retained block never becomes empty.
    const bool may_retain = block_count_ == 1 && block.role == Block::Role::open && !key.block_class.pool &&
                            !defragmentation.is_being_planned;
    if (may_retain && block_allocator_.try_retain_block(block)) {
        block.is_retained = true;
        ++block.allocation_count;
        return false;
    }
    return remove(block) || (key.block_class.pool && key.block_class.pool->is_dropped);
}

void Arena::free_ranges(RecordQueue records) {
    while (AllocationRecord* record = records.pop()) free_range(*record);
}

/// Returns whether the block allocator now has blocks to free.
bool Arena::remove(Block& block) {
    if (block.used_bytes != 0) free_ranges(cache_.extract(&block));
    static_cast<void>(placement_->remove_span(block.span));
    blocks_[static_cast<std::size_t>(block.span)] = nullptr;
    --block_count_;
    block_bytes_ -= block.size;
    return block_allocator_.cache_block(block);
}

void Arena::flush_cache(std::uint32_t max_count) { free_ranges(cache_.extract(nullptr, max_count)); }

void Arena::release_retained_block() {
    for (Block* block : blocks_) {
        if (!block || !std::exchange(block->is_retained, false)) continue;
        block_allocator_.release_retained_block(*block);
        if (--block->allocation_count == 0) remove(*block);
    }
}

void Arena::pin(AllocationRecord& record) {
    if (record.pin_count++ == 0) ++record.block->pinned_allocation_count;
}

void Arena::unpin(AllocationRecord& record) {
    if (--record.pin_count != 0 || --record.block->pinned_allocation_count != 0) return;
    on_mobility_changed(*record.block);
}

void Arena::set_binding_count(AllocationRecord& record, std::uint16_t binding_count) {
    const unsigned max_movable_count = record.resource.buffer ? 0 : 1;  // either member
    const bool was_pinned = std::exchange(record.binding_count, binding_count) > max_movable_count;
    const bool is_pinned = binding_count > max_movable_count;
    if (!record.is_movable || is_pinned == was_pinned) return;
    is_pinned ? pin(record) : unpin(record);
}

AllocationRecord* Arena::create_move_destination(const Range& range, const AllocationRecord& source) {
    AllocationRecord* destination = records_.acquire();
    if (!destination) return nullptr;
    occupy(*destination, range);
    static_cast<void>(placement_->set_owner(range.id, destination));
    ++destination->block->allocation_count;
    ++allocation_count_;
    live_bytes_ += source.size;
    destination->size = source.size;
    destination->size_class = SizeClass::uncached;
    initialize_move_destination(*destination, source);
    return destination;
}

void Arena::initialize_move_destination(AllocationRecord& destination, const AllocationRecord& source) {
    destination.kind = source.kind;
    destination.is_movable = destination.is_kept_mapped = false;
    destination.initialize_resource_fields({}, source.usage, source.buffer_size, source.is_concurrent);
    destination.initialize_owner_fields({});
    destination.is_move_destination = true;
    destination.set_state(AllocationRecord::State::destination);
}

void Arena::swap_ranges(AllocationRecord& lhs, AllocationRecord& rhs) {
    if (lhs.pin_count != 0) {
        --lhs.block->pinned_allocation_count;
        ++rhs.block->pinned_allocation_count;
    }
    std::swap(lhs.block, rhs.block);
    std::swap(lhs.offset, rhs.offset);
    std::swap(lhs.range, rhs.range);
    std::swap(lhs.resource, rhs.resource);
    if (lhs.block->arena != rhs.block->arena) {
        std::swap(lhs.size_class, rhs.size_class);
        std::swap(lhs.alignment_log2, rhs.alignment_log2);
    }
    for (AllocationRecord* record : {&lhs, &rhs})
        static_cast<void>(record->block->arena->placement_->set_owner(record->range, record));
}

void Arena::close(Block& block, Block::Role role) {
    if (std::exchange(block.role, role) == Block::Role::open)
        static_cast<void>(placement_->close_span(block.span, 0));
}

void Arena::reopen(Block& block) {
    block.role = Block::Role::open;
    static_cast<void>(placement_->reopen_span(block.span));
}

bool Arena::reopen_pending_block() {
    if (!defragmentation.is_being_planned) return false;
    Block* fullest = nullptr;
    for (Block* block : blocks_) {
        const bool is_pending = block && block->role == Block::Role::evacuation_pending;
        if (is_pending && (!fullest || block->used_bytes > fullest->used_bytes)) fullest = block;
    }
    if (fullest) reopen(*fullest);
    return fullest != nullptr;
}

void Arena::add_usage_to(Usage& usage) const {
    usage.allocations += allocation_count_;
    usage.memory_objects += block_count_ + dedicated_.get_count();
    if (is_lazy_) {
        usage.lazy_bytes += block_bytes_ + dedicated_.get_bytes();
        return;
    }
    const std::uint64_t cached_bytes = cache_.get_cached_bytes();
    usage.live_bytes += live_bytes_;
    usage.cached_bytes += cached_bytes;
    usage.rounding_bytes += placed_bytes_ + dedicated_.get_bytes() - cached_bytes - live_bytes_;
    usage.hole_bytes += get_hole_bytes();
}

}  // namespace ashlar::detail
