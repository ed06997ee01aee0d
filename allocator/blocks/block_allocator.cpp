// Allocating and freeing device memory. block_eviction.cpp has the cache's side.
#include "allocator/blocks/block_allocator.hpp"

#include "base/reentry.hpp"

#include <chrono>
#include <thread>

namespace ashlar::detail {

BlockAllocator::BlockAllocator(const Settings& settings, MemorySource& memory_source)
    : source(memory_source),
      settings_(settings),
      lock_(settings.is_shared_by_threads),
      heaps_(settings),
      retention_(settings),
      cache_(settings.types) {}

Result<Block*> BlockAllocator::create_block(const BlockClass& block_class, std::uint64_t size,
                                            LimitMode limit_mode, const AllocationRequest* request,
                                            bool is_dedicated) {
    const Result<Block*> block = try_create_block(block_class, size, limit_mode, request, is_dedicated);
    // For a request, `SlowPath` searches the cached blocks before it frees them.
    const bool lacks_objects = block.error() == Error::too_many_objects;
    if (request || (!lacks_objects && block.error() != Error::out_of_device_memory)) return block;
    const std::uint32_t heap_types = settings_.types.types_in_heap(settings_.types.heap(block_class.type));
    if (!release_empty_blocks(lacks_objects ? UINT32_MAX : heap_types, false)) return block;
    return try_create_block(block_class, size, limit_mode, request, is_dedicated);
}

Result<Block*> BlockAllocator::try_create_block(const BlockClass& block_class, std::uint64_t size,
                                                LimitMode limit_mode, const AllocationRequest* request,
                                                bool is_dedicated) {
    ASHLAR_TRY(CallbackScope::check_depth());
    PoolState* pool = block_class.pool;
    const bool counts_in_pool = pool && !is_dedicated;
    if (counts_in_pool && is_full(*pool)) return Error::pool_full;
    Owned<Block> block = make_owned<Block>(settings_.host, block_class, size, settings_.is_shared_by_threads);
    if (!block) return Error::out_of_host_memory;
    block->is_dedicated = is_dedicated;
    block->timestamp = retention_.get_time();
    const std::uint32_t heap = get_heap(*block);

    if (settings_.reports_budgets) query_budgets();
    std::unique_lock lock(lock_);
    if (request && !is_dedicated) retention_.on_cache_miss(heap, request->size, size);
    if (request && is_dedicated && !request->must_be_dedicated())
        block->serial = dedication_.get_next_serial();
    evict_excess(heap, settings_.types.is_lazy(block->type) ? 0 : size, block->timestamp);
    if (!evicted_.is_empty()) {
        lock.unlock();
        destroy_evicted();
        lock.lock();
    }
    // Counted before the driver call, since a hook may add a block to the same pool.
    if (counts_in_pool && pool->block_count >= pool->options.max_blocks) return Error::pool_full;
    ASHLAR_TRY(heaps_.charge_block(block->type, size, limit_mode));
    if (counts_in_pool) ++pool->block_count;
    lock.unlock();

    const Status allocated = source.allocate(*block, request);
    lock.lock();
    if (!allocated) {
        heaps_.uncharge_block(block->type, size);
        if (counts_in_pool) --pool->block_count;
        return allocated.get_failure();
    }
    heaps_.on_block_allocated();
    if (pool) pool->attach_block(*block);
    return block.release();
}

void BlockAllocator::destroy_block(Block& block) {
    if (const std::lock_guard guard(destruction_mutex_); is_destruction_postponed_)
        return postponed_blocks_.push(block);
    source.free(block);

    std::unique_lock lock(lock_);
    const std::uint32_t heap = get_heap(block);
    if (block.is_dedicated) {
        const Timestamp now = retention_.get_time();
        retention_.on_usage_changed(heap, get_used_bytes(heap), now);
        if (block.serial != 0) dedication_.on_block_freed(block, now);
    } else {
        evicted_bytes_[heap] -= block.size;
    }
    heaps_.uncharge_block(block.type, block.size);
    heaps_.reset_backoff(heap);
    PoolState* pool = block.pool;
    if (pool) pool->detach_block(block);
    const bool is_pool_unreferenced = pool && pool->reference_count == 0;
    lock.unlock();

    if (is_pool_unreferenced) settings_.host.destroy(pool);
    settings_.host.destroy(&block);
}

void BlockAllocator::destroy_evicted() {
    std::unique_lock lock(lock_);
    const BlockList blocks = std::exchange(evicted_, {});
    update_expiry();
    lock.unlock();
    for (Block& block : blocks) destroy_block(block);
}

void BlockAllocator::wait_for_evictions(std::uint32_t heap) {
    if (CallbackScope::is_active()) return;  // the evictions may be this thread's
    // Bounded, since the other thread's hook may be waiting for this one.
    for (int millisecond = 0; millisecond < 250; ++millisecond) {
        if (const Guard guard(lock_); evicted_bytes_[heap] == 0) return;
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
        destroy_evicted();
    }
}

void BlockAllocator::run_without_destruction(FunctionRef<void()> action) {
    std::unique_lock lock(destruction_mutex_);
    const bool is_nested = std::exchange(is_destruction_postponed_, true);
    action();
    if (is_nested) return;
    is_destruction_postponed_ = false;
    const BlockList blocks = std::exchange(postponed_blocks_, {});
    lock.unlock();
    for (Block& block : blocks) destroy_block(block);
}

void BlockAllocator::query_budgets() {
    const HeapBudgets budgets = source.query_budgets();
    std::unique_lock lock(lock_);
    heaps_.set_reported_budgets(budgets);
    evict_excess_in_all_heaps();
    const bool has_evicted = !evicted_.is_empty();
    lock.unlock();
    if (has_evicted) destroy_evicted();
}

bool BlockAllocator::should_dedicate(std::uint64_t size) {
    const Guard guard(lock_);
    return dedication_.should_dedicate(size, retention_.get_time()) && !heaps_.is_object_count_high();
}

bool BlockAllocator::is_full(const PoolState& pool) {
    const Guard guard(lock_);
    return pool.block_count >= pool.options.max_blocks;
}

BlockTotals BlockAllocator::get_block_totals(const PoolState& pool) {
    const Guard guard(lock_);
    return {static_cast<std::uint32_t>(pool.reference_count - 1), pool.block_bytes};
}

std::uint32_t BlockAllocator::count_releasable_blocks(const PoolState& pool) {
    const Guard guard(lock_);
    return pool.block_count - (std::min)(pool.block_count, pool.options.min_blocks);
}

Failure BlockAllocator::make_allocation_failure(Failure cause, std::uint64_t size, std::uint32_t heap) {
    const Guard guard(lock_);
    const Budget budget = get_budget(heap);
    const std::int32_t result = cause.get_driver_result();
    const char* format = result != 0
                             ? "{} bytes in heap {} (budget {}, usage {}, limit {}; {} of {} memory "
                               "objects); the driver returned VkResult {}"
                             : "{} bytes in heap {} (budget {}, usage {}, limit {}; {} of {} memory objects)";
    return make_failure(cause.get_error(), format, size, heap, budget.budget, budget.usage, get_limit(heap),
                        heaps_.get_object_count(), settings_.max_memory_objects, result)
        .with_driver_result(result);
}

}  // namespace ashlar::detail
