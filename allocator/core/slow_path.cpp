#include "allocator/core/slow_path.hpp"

#include "allocator/blocks/block_sizes.hpp"
#include "base/reentry.hpp"

namespace ashlar::detail {
namespace {

/// Whether a smaller block might succeed, or freeing memory in the heap.
bool is_heap_failure(Failure failure) {
    const Error error = failure.get_error();
    if (error == Error::over_budget || error == Error::out_of_device_memory) return true;
    return failure.get_driver_result() != 0 && error != Error::device_lost;
}

bool can_eviction_help(Error error) {
    return error != Error::pool_full && error != Error::map_failed &&
           error != Error::invalid_external_handle && error != Error::invalid_capture_address;
}

LimitMode get_initial_limit_mode(OverBudget over_budget) {
    if (over_budget == OverBudget::fail) return LimitMode::budget;
    return over_budget == OverBudget::spill ? LimitMode::reported_budget : LimitMode::limit;
}

}  // namespace

SlowPath::SlowPath(Core& core, const AllocationRequest& request)
    : settings_(core.settings),
      block_allocator_(core.block_allocator_),
      shards_(core.shards_),
      reclaimer_(core.reclaimer_),
      request_(request),
      pool_(request.options.pool.state),
      pool_reference_(core.pools_, pool_),
      separates_movable_(core.separates_movable.load(std::memory_order_relaxed) && !pool_),
      limit_mode_(get_initial_limit_mode(request.options.over_budget)) {}

bool SlowPath::is_retryable(Failure failure) {
    const Error error = failure.get_error();
    return error == Error::no_space || error == Error::pool_full || error == Error::too_many_objects ||
           is_heap_failure(failure);
}

bool SlowPath::is_final(const Outcome& outcome) {
    if (outcome.get_failure().get_driver_result() != 0) driver_failure_ = outcome.get_failure();
    return !is_retryable(outcome.get_failure());
}

Result<AllocationRecord*> SlowPath::allocate() {
    if (pool_) return allocate_in_shard(pool_->shard);
    Shard& shard = shards_.lock_thread_shard();
    shard.lock.unlock();
    return allocate_in_shard(shard);
}

Result<Candidates> SlowPath::find_candidates() const {
    const MemoryTypes& types = settings_.types;
    if (!pool_) {
        const Preference preference =
            types.preference(request_.options.intent, request_.kind, request_.flags());
        const Candidates ranked = types.rank(preference, request_.type_bits);
        if (ranked.count != 0) return ranked;
        return make_failure(Error::no_memory_type,
                            "the required flags are {}, and memoryTypeBits & memory_types is {}",
                            preference.required, request_.type_bits);
    }
    if (!pool_->is_compatible_with(request_))
        return make_failure(Error::wrong_memory_type,
                            "the pool has memory_type {} with flags {}; the request has memoryTypeBits {} "
                            "and requires flags {}",
                            pool_->options.memory_type, pool_->type_flags, request_.type_bits,
                            request_.required_flags | required_flags(request_.options.intent));
    return Candidates{{static_cast<std::uint8_t>(pool_->options.memory_type)}, 1};
}

Result<AllocationRecord*> SlowPath::allocate_in_shard(Shard& shard) {
    shard_ = &shard;
    ASHLAR_TRY(pool_reference_.check());
    const Result<Candidates> types = find_candidates();
    ASHLAR_TRY(types);
    const bool block_size_is_fixed = pool_ && pool_->options.block_size != 0;
    if (request_.must_be_dedicated() && (request_.options.existing_blocks_only || block_size_is_fixed))
        return make_failure(Error::needs_dedicated_memory, "{} is set",
                            block_size_is_fixed ? "PoolOptions::block_size" : "existing_blocks_only");

    Outcome outcome = try_types(*types);
    if (!is_final(outcome) && !request_.options.existing_blocks_only) {
        is_final_attempt_ = true;
        if (request_.options.over_budget == OverBudget::spill) limit_mode_ = LimitMode::limit;
        outcome = try_types(*types);
    }
    block_allocator_.release_expired();
    return is_final(outcome) ? outcome : describe_failure(*types, outcome.get_failure());
}

Failure SlowPath::describe_failure(const Candidates& types, Failure last_failure) const {
    Failure cause = driver_failure_.get_driver_result() != 0 ? driver_failure_ : last_failure;
    const Error error = cause.get_error();
    if (error == Error::pool_full || error == Error::over_budget || error == Error::out_of_device_memory)
        cause = Failure(classify_failure(types, error)).with_driver_result(cause.get_driver_result());
    return block_allocator_.make_allocation_failure(cause, request_.size,
                                                    settings_.types.heap(*types.begin()));
}

Result<AllocationRecord*> SlowPath::try_types(const Candidates& types) {
    Outcome outcome = Error::out_of_device_memory;
    std::optional<std::uint32_t> best_heap;
    for (const std::uint32_t type : types) {
        heap_ = settings_.types.heap(type);
        if (request_.size > block_allocator_.get_limit(heap_))
            continue;  // vkAllocateMemory-pAllocateInfo-01713
        if (!best_heap) best_heap = heap_;

        // Only a type that every size would try first can be cached for the fast path.
        const bool is_best = std::all_of(
            types.begin(), std::find(types.begin(), types.end(), type),
            [&](auto skipped) { return block_allocator_.get_limit(settings_.types.heap(skipped)) == 0; });
        ASHLAR_TRY(select_type(type, is_best));
        outcome = try_type();
        if (outcome && heap_ != *best_heap)
            block_allocator_.with_accounting([](HeapAccounting& heaps) { heaps.on_spill(); });
        if (is_final(outcome)) break;
    }
    return outcome;
}

Status SlowPath::select_type(std::uint32_t type, bool is_best) {
    const Guard guard(shard_->lock);
    arena_ = pool_ ? pool_->get_or_create_arena(request_.is_movable)
                   : shard_->get_or_create_arena(make_arena_key(settings_, request_, type));
    if (!arena_) return Error::out_of_host_memory;
    if (is_best && !pool_)
        shard_->arena_lookup.insert_arena(ArenaLookupCache::Key::make(settings_, request_), *arena_);

    const RangeLayout layout = arena_->compute_layout(request_);
    range_size_ = layout.size;
    block_sizes_ = {range_size_, range_size_};
    if (needs_dedicated()) return {};
    block_sizes_ = block_allocator_.with_accounting([&](const HeapAccounting& heaps) {
        return compute_block_sizes(settings_, heaps, arena_->get_load(), range_size_, layout.alignment);
    });
    return {};
}

Result<AllocationRecord*> SlowPath::try_type() {
    if (request_.options.existing_blocks_only) return allocate_in_existing_block(Pressure::high);
    const auto with_accounting = [&](const auto& use) { return block_allocator_.with_accounting(use); };
    const bool should_skip_heap = !is_final_attempt_ && with_accounting([&](HeapAccounting& heaps) {
        return heaps.should_skip_heap(heap_, block_sizes_.min_size, should_keep_mapped(request_.options));
    });

    Outcome outcome = Error::no_space;
    if (!should_skip_heap) {
        outcome = try_without_reclaim();
        if (!is_final(outcome)) outcome = try_under_pressure();
    } else if (!needs_dedicated()) {
        outcome = allocate_in_existing_block(Pressure::none);
    }

    constexpr unsigned max_eviction_count = 1024;  // for a callback that always returns true
    for (unsigned count = 0; !is_final_attempt_ && count < max_eviction_count; ++count) {
        if (is_final(outcome) || !can_eviction_help(outcome.error())) break;
        if (!reclaimer_.run_eviction_callback(heap_, request_.size)) break;
        outcome = try_under_pressure();
    }

    const bool has_heap_failed = is_heap_failure(outcome.get_failure()) && !request_.options.memory_next;
    // Only `OverBudget::fail` obeys an estimated budget, so its failure does not apply to other requests.
    const bool applies_to_all_requests =
        limit_mode_ != LimitMode::budget || outcome.error() != Error::over_budget;
    // vkMapMemory shares its error codes with vkAllocateMemory.
    const bool may_be_map_failure =
        should_keep_mapped(request_.options) && outcome.get_failure().get_driver_result() != 0;
    if (has_heap_failed && applies_to_all_requests)
        with_accounting([&](HeapAccounting& heaps) {
            heaps.on_allocation_failure(heap_, block_sizes_.min_size, may_be_map_failure);
        });
    return outcome;
}

Search SlowPath::get_search(bool is_exhaustive) const {
    return is_exhaustive && request_.options.search == Search::quick ? Search::thorough
                                                                     : request_.options.search;
}

bool SlowPath::needs_dedicated() const {
    // Lazy memory is committed per object and never shrinks, so sharing it would defeat it.
    const bool is_lazy = !pool_ && settings_.types.is_lazy(arena_->key.block_class.type);
    return request_.must_be_dedicated() || is_lazy;
}

bool SlowPath::should_try_dedicated() const {
    return request_.should_prefer_dedicated() && !(pool_ && pool_->is_bounded()) &&
           block_allocator_.should_dedicate(request_.size);
}

Result<AllocationRecord*> SlowPath::try_without_reclaim() {
    if (needs_dedicated()) return allocate_dedicated();
    if (should_try_dedicated()) {
        if (const Outcome outcome = allocate_dedicated(); is_final(outcome)) return outcome;
    }
    const Outcome outcome = allocate_in_existing_block(Pressure::none);
    return is_final(outcome) ? outcome : grow(Pressure::none);
}

Result<AllocationRecord*> SlowPath::try_under_pressure() {
    if (driver_failure_.get_driver_result() != 0 && should_keep_mapped(request_.options))
        reclaimer_.unmap_unused_blocks();
    if (!needs_dedicated()) {
        reclaimer_.flush_range_caches(arena_->key.block_class.type);
        if (const Outcome outcome = allocate_in_existing_block(Pressure::high); is_final(outcome))
            return outcome;
    }
    if (pool_ && !needs_dedicated() && block_allocator_.is_full(*pool_)) return Error::pool_full;
    const bool lacks_objects = block_allocator_.with_accounting(
        [](const HeapAccounting& heaps) { return heaps.get_free_object_count() == 0; });
    reclaimer_.trim(lacks_objects ? UINT32_MAX : settings_.types.types_in_heap(heap_));
    block_allocator_.wait_for_evictions(heap_);
    return needs_dedicated() ? allocate_dedicated() : grow(Pressure::high);
}

Result<AllocationRecord*> SlowPath::allocate_dedicated() {
    BlockClass block_class = arena_->key.block_class;
    if (!pool_) block_class.priority = request_.options.priority;
    const Result<Block*> block =
        block_allocator_.create_block(block_class, request_.size, limit_mode_, &request_, true);
    ASHLAR_TRY(block);
    // Mapped here, so that the driver is not called under the shard's lock.
    const bool is_mapped = (*block)->is_mappable && should_keep_mapped(request_.options);
    Outcome outcome = is_mapped ? block_allocator_.source.map(**block, 1).get_failure() : Failure{};
    if (outcome) {
        const Guard guard(shard_->lock);
        outcome = arena_->allocate_dedicated(**block, request_, is_mapped);
    }
    if (!outcome) block_allocator_.destroy_block(**block);
    return outcome;
}

Result<AllocationRecord*> SlowPath::allocate_in_existing_block(Pressure pressure) {
    const Outcome outcome = allocate_in_own_arena(pressure);
    return is_final(outcome) ? outcome : allocate_in_other_arena(pressure);
}

Result<AllocationRecord*> SlowPath::allocate_in_own_arena(Pressure pressure) {
    const Guard guard(shard_->lock);
    const bool is_exhaustive = pressure == Pressure::high || (pool_ && pool_->is_bounded());
    const Search search = get_search(is_exhaustive);
    do {
        if (const Outcome outcome = arena_->allocate_range(request_, search); is_final(outcome))
            return outcome;
    } while (arena_->reopen_pending_block());
    return arena_->allocate_in_cached_block(request_, is_exhaustive);
}

/// With `Pressure::none`, a large request may use a small-range arena, and another shard's arena qualifies if
/// it has many free bytes or the range exceeds 1 MiB. With `Pressure::high`, any compatible arena of the type
/// does.
Result<AllocationRecord*> SlowPath::allocate_in_other_arena(Pressure pressure) {
    const ArenaKey& own = arena_->key;
    const auto can_serve_request = [&](const Arena& arena) {
        if (pressure == Pressure::none) {
            if (!arena.key.equals_ignoring_size_tier(own) || arena.get_hole_bytes() < range_size_)
                return false;
            if (arena.key.is_for_small_ranges != own.is_for_small_ranges)
                return arena.key.is_for_small_ranges;
            const bool has_many_holes =
                arena.get_hole_bytes() > (std::max)(2 * mib, arena.get_block_bytes() / 4);
            return has_many_holes || range_size_ > mib;
        }
        // A movable resource would become immovable, and a small immovable one would pin a whole block.
        if (separates_movable_ && !is_final_attempt_ && !request_.options.existing_blocks_only &&
            arena.key.is_movable != own.is_movable && (own.has_recreate_info || range_size_ <= mib))
            return false;
        return arena.key.block_class.type == own.block_class.type && arena.key.block_class.pool == pool_ &&
               (!arena.key.is_for_optimal_images || request_.is_optimal_image());
    };
    const Search search = get_search(pressure == Pressure::high);
    Outcome outcome = Error::no_space;
    const auto try_arena = [&](Arena& arena) {
        if (!is_final(outcome) && &arena != arena_ && can_serve_request(arena))
            outcome = arena.allocate_range(request_, search);
    };
    if (pool_) {
        const Guard guard(shard_->lock);
        pool_->for_each_arena(try_arena);
    } else {
        shards_.any([&](Shard& shard) {
            for (Arena& arena : shard.arenas) try_arena(arena);
            return is_final(outcome);
        });
    }
    return outcome;
}

Result<AllocationRecord*> SlowPath::allocate_in_new_block(std::uint64_t size) {
    const Result<Block*> block =
        block_allocator_.create_block(arena_->key.block_class, size, limit_mode_, &request_);
    ASHLAR_TRY(block);
    const Guard guard(shard_->lock);
    return arena_->allocate_in_empty_block(**block, request_);
}

Result<AllocationRecord*> SlowPath::grow(Pressure pressure) {
    if (range_size_ > block_sizes_.preferred_size) return Error::pool_full;
    if (block_sizes_.min_size > block_allocator_.get_limit(heap_)) return Error::out_of_device_memory;
    std::unique_lock<Lock> growth_lock;
    if (pool_) {
        growth_lock = acquire_growth_lock(pool_->growth_lock);
        if (const Outcome outcome = allocate_in_existing_block(pressure); is_final(outcome)) return outcome;
    }
    for (std::uint64_t size = block_sizes_.preferred_size;;
         size = halve_block_size(size, block_sizes_.min_size)) {
        const Outcome outcome = allocate_in_new_block(size);
        if (pressure == Pressure::none || !is_heap_failure(outcome.get_failure()) ||
            size == block_sizes_.min_size)
            return outcome;
    }
}

/// Returns `fragmented` if compaction could serve the request, and marks those arenas for defragmentation.
Error SlowPath::classify_failure(const Candidates& types, Error error) const {
    bool compaction_would_help = false;
    shards_.for_each_arena([&](Arena& arena) {
        const BlockClass& block_class = arena.key.block_class;
        const bool is_in_candidate_heap = std::any_of(types.begin(), types.end(), [&](std::uint32_t type) {
            return settings_.types.heap(type) == settings_.types.heap(block_class.type);
        });
        const bool is_relevant = error == Error::pool_full ? block_class.pool == pool_ : is_in_candidate_heap;
        const bool can_gain = arena.get_block_count() > 1 || (pool_ && block_class.pool == pool_);
        if (!is_relevant || !can_gain || !arena.key.is_movable || arena.get_hole_bytes() < request_.size)
            return;
        if (!arena.defragmentation.may_gain()) return;
        arena.defragmentation.demand = ArenaDefragmentationState::Demand::requested;
        compaction_would_help = true;
    });
    return compaction_would_help ? Error::fragmented : error;
}

}  // namespace ashlar::detail
