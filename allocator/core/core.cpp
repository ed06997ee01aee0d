#include "allocator/core/core.hpp"

#include "allocator/blocks/block_sizes.hpp"
#include "allocator/core/slow_path.hpp"
#include "base/reentry.hpp"

namespace ashlar::detail {

using State = AllocationRecord::State;

Core::Core(const Settings& core_settings, MemorySource& source)
    : settings(core_settings),
      block_allocator_(settings, source),
      shards_(settings, block_allocator_),
      pools_(settings, shards_, block_allocator_),
      reclaimer_(settings, shards_, block_allocator_, pools_) {}

void Core::begin_shutdown() {
    is_shutting_down_ = true;
    shards_.for_each([](Shard& shard) { shard.arena_lookup = {}; });  // disables the fast path
}

Status Core::check_running() const {
    if (!is_shutting_down_) return {};
    return make_failure(Error::nested_call, "the allocator is being destroyed");
}

void Core::shut_down() {
    pools_.destroy_all_pools();
    trim();
}

AllocationRecord* Core::allocate_alias_record(ResourceKind kind) {
    Shard& shard = shards_.lock_thread_shard();
    const Guard guard(shard.lock, std::adopt_lock);
    AllocationRecord* record = shard.records.acquire();
    if (!record) return nullptr;
    record->block = nullptr;
    record->range = RangeId::none;
    record->offset = record->size = 0;
    record->kind = kind;
    record->is_movable = record->is_kept_mapped = false;
    record->set_state(State::initializing);
    return record;
}

ASHLAR_NOINLINE Result<AllocationRecord*> Core::allocate(const AllocationRequest& request) {
    ASHLAR_TRY(check_extent(request.size, request.alignment));
    ASHLAR_TRY(check_priority(request.options.priority));
    ASHLAR_TRY(check_running());
    if (request.may_be_dedicated()) return SlowPath(*this, request).allocate();

    const auto [shard, arena] = lock_arena(request);
    Result<AllocationRecord*> record =
        arena ? arena->allocate_range(request, request.options.search) : Error::no_space;
    // A recurring load mostly finds a cached block, and skips the choice of a type. A bounded pool first
    // searches its blocks exhaustively.
    const PoolState* pool = request.options.pool.state;
    const bool needs_block = arena && record.error() == Error::no_space &&
                             !arena->defragmentation.is_being_planned &&
                             (!pool || !pool->is_bounded() || arena->get_block_count() == 0);
    if (needs_block) record = arena->allocate_in_cached_block(request, false);
    shard.lock.unlock();
    if (SlowPath::is_retryable(record.get_failure()))
        return SlowPath(*this, request).allocate_in_shard(shard);
    if (needs_block) block_allocator_.release_expired();
    return record;
}

ASHLAR_NOINLINE Status Core::free(AllocationRecord& record) { return free_inline(record); }

/// Releases the shard's lock.
Status Core::free_slow_path(Shard& shard, AllocationRecord& record) {
    std::unique_lock lock(shard.lock, std::adopt_lock);
    const State state = record.get_state();
    if (state == State::unused || state == State::cached || state == State::freed_during_move)
        return Error::not_allocated;
    if (state == State::move_in_progress) {
        record.set_state(State::freed_during_move);
        return {};
    }
    cancel_planned_move(record);

    Block* block = record.block;
    if (!block) {
        shard.records.recycle(record);
    } else if (block->is_dedicated) {
        block->arena->release_dedicated(record);
        lock.unlock();
        block_allocator_.destroy_block(*block);
        pools_.destroy_dropped_pools();
        block_allocator_.release_expired();
    } else if (block->arena->release(record)) {
        lock.unlock();
        reclaimer_.release_excess();
    }
    return {};
}

bool Core::try_retire(AllocationRecord& record) {
    const auto lock = lock_record(record);
    cancel_planned_move(record);
    const bool is_move_in_progress = record.get_state() == State::move_in_progress;
    record.set_state(is_move_in_progress ? State::freed_during_move : State::retired);
    return !is_move_in_progress;
}

void Core::defer(AllocationRecord& record) {
    Shard& shard = shards_.get_owner(record);
    const Guard guard(shard.deferred_lock);
    record.set_state(State::retired);
    if (shard.deferred.is_empty()) deferring_shard_mask_ |= 1U << record.shard_index;
    shard.deferred.push(record);
}

RecordQueue Core::take_deferred() {
    RecordQueue all;
    for (std::uint32_t mask = deferring_shard_mask_.exchange(0); mask != 0; mask &= mask - 1) {
        Shard& shard = *shards_.find(static_cast<std::uint8_t>(lowest_bit(mask)));
        const Guard guard(shard.deferred_lock);
        all.append(std::exchange(shard.deferred, {}));
    }
    return all;
}

Status Core::add_pin(AllocationRecord& record, bool is_owners) {
    const auto lock = lock_record(record);
    if (record.get_state() == State::move_in_progress) return Error::moving;
    if (is_owners && record.owner_pin_count == UINT16_MAX)
        return make_failure(Error::too_many_users, "it is pinned {} times", record.owner_pin_count);
    record.block->arena->pin(record);
    if (is_owners) ++record.owner_pin_count;
    return {};
}

Status Core::remove_pin(AllocationRecord& record, bool is_owners) {
    const auto lock = lock_record(record);
    if ((is_owners ? record.owner_pin_count : record.pin_count) == 0)
        return make_failure(Error::not_mapped, "unpin was called more often than pin");
    if (is_owners) --record.owner_pin_count;
    record.block->arena->unpin(record);
    return {};
}

void Core::set_pinned(AllocationRecord& record, bool is_pinned) {
    is_pinned ? record.block->arena->pin(record) : record.block->arena->unpin(record);
}

Status Core::add_binding(AllocationRecord& record) {
    if (!record.is_movable && !record.is_move_destination) return {};
    const auto lock = lock_record(record);
    if (record.get_state() == State::move_in_progress) return Error::moving;
    // The count saturates, since a caller need not report the resources that it destroys.
    if (record.binding_count != UINT16_MAX)
        record.block->arena->set_binding_count(record, static_cast<std::uint16_t>(record.binding_count + 1));
    return {};
}

Status Core::remove_binding(AllocationRecord& record) {
    if (!record.is_movable && !record.is_move_destination) return {};
    const auto lock = lock_record(record);
    if (record.binding_count == 0)
        return make_failure(Error::not_mapped,
                            "unbind was called more often than bind_buffer and bind_image");
    if (record.binding_count != UINT16_MAX)
        record.block->arena->set_binding_count(record, static_cast<std::uint16_t>(record.binding_count - 1));
    return {};
}

Status Core::keep_mapped(AllocationRecord& record) {
    const auto lock = lock_record(record);
    return record.block->arena->keep_mapped(record);
}

std::uint64_t Core::get_range_size(const AllocationRecord& record) {
    if (record.block->is_dedicated) return record.block->size;
    const auto lock = lock_record(record);
    return record.block->arena->get_placement().find(record.range)->size;
}

Result<PoolState*> Core::create_pool(const PoolOptions& options) {
    ASHLAR_TRY(check_running());
    return pools_.create_pool(options);
}

void Core::rename_pool(PoolState& pool, const char* name) const {
    Owned<char> copy = name ? copy_string(settings.host, name) : nullptr;
    if (name && !copy) return;
    const Guard guard(pool.shard.lock);
    pool.name.swap(copy);
}

Result<BlockClass> Core::choose_preallocation_class(const AllocationOptions& options,
                                                    ResourceKind kind) const {
    if (PoolState* pool = options.pool.state)
        return BlockClass{pool->options.memory_type, pool->options.priority, pool};
    const MemoryTypes& types = settings.types;
    for (const std::uint32_t type :
         types.rank(types.preference(options.intent, kind, options.flags), options.memory_types)) {
        if (!types.is_lazy(type) && get_limit(types.heap(type)) != 0)
            return make_block_class(settings, type, options.priority);
    }
    return make_failure(Error::no_memory_type, "flags.required is {}, and memory_types is {}",
                        options.flags.required, options.memory_types);
}

Status Core::preallocate(std::uint64_t bytes, const AllocationOptions& options, ResourceKind kind) {
    const Result<BlockClass> block_class = choose_preallocation_class(options, kind);
    ASHLAR_TRY(block_class);
    ASHLAR_TRY(check_running());
    ASHLAR_TRY(check_extent(bytes, 1, "bytes"));
    const std::uint32_t heap = settings.types.heap(block_class->type);
    if (bytes > get_limit(heap))
        return block_allocator_.make_allocation_failure(Error::out_of_device_memory, bytes, heap);
    PoolState* pool = block_class->pool;
    const PoolRegistry::Reference pool_reference(pools_, pool);
    ASHLAR_TRY(pool_reference.check());
    const LimitMode limit_mode =
        options.over_budget == OverBudget::exceed ? LimitMode::limit : LimitMode::budget;

    // Other threads may use each block at once, so earlier blocks stay if a later one fails.
    for (std::uint64_t allocated_bytes = 0, size = 0; allocated_bytes < bytes; allocated_bytes += size) {
        const auto growth_lock = pool ? acquire_growth_lock(pool->growth_lock) : std::unique_lock<Lock>();
        size = pool && pool->is_bounded()
                   ? pools_.compute_block_size(*pool)
                   : compute_preallocation_block_size(settings, get_limit(heap), bytes);
        const Result<Block*> block = block_allocator_.create_block(*block_class, size, limit_mode);
        if (!block) return block_allocator_.make_allocation_failure(block.get_failure(), size, heap);
        (*block)->is_preallocated = true;
        block_allocator_.cache_block(**block);
    }
    return {};
}

}  // namespace ashlar::detail
