#pragma once

#include "allocator/blocks/memory_source.hpp"
#include "allocator/common/settings.hpp"

#include <array>
#include <atomic>

namespace ashlar::detail {

/// How far a heap may be filled.
enum class LimitMode : std::uint8_t {
    budget,
    reported_budget,  // the driver's budget; an estimated one does not apply
    limit,
};

struct BlockTotals {
    std::uint32_t count = 0;
    std::uint64_t bytes = 0;
};

/// Each heap's committed bytes, limit and budget. The caller locks.
class HeapAccounting {
public:
    explicit HeapAccounting(const Settings& settings);

    /// Counts a block before it is allocated, so that racing threads can't pass a limit together.
    Status charge_block(std::uint32_t type, std::uint64_t size, LimitMode limit_mode);
    void uncharge_block(std::uint32_t type, std::uint64_t size);
    void on_block_allocated();
    void on_spill() { ++history_.spills; }

    /// After a failure, requests of that size skip the heap for a while, unless memory is released in it.
    /// With `is_mapped`, only mapped requests do.
    void on_allocation_failure(std::uint32_t heap, std::uint64_t size, bool is_mapped);
    void reset_backoff(std::uint32_t heap);
    bool is_in_backoff(std::uint32_t heap) const {
        return heaps_[heap].allocation_backoff.length != 0 || heaps_[heap].map_backoff.length != 0;
    }
    bool should_skip_heap(std::uint32_t heap, std::uint64_t size, bool is_mapped);

    void set_reported_budgets(const HeapBudgets& budgets);
    /// It needs no lock. Then its two values may come from either side of a new report.
    Budget get_budget(std::uint32_t heap) const {
        return {heaps_[heap].budget.load(std::memory_order_relaxed),
                heaps_[heap].usage.load(std::memory_order_relaxed)};
    }

    /// With lazily allocated memory. It needs no lock.
    BlockTotals get_block_totals(std::uint32_t heap) const {
        return {heaps_[heap].block_count.load(std::memory_order_relaxed),
                heaps_[heap].block_bytes.load(std::memory_order_relaxed)};
    }
    /// The heap's size, or the caller's limit if that is lower. It never changes, so it needs no lock.
    std::uint64_t get_limit(std::uint32_t heap) const { return heaps_[heap].limit; }
    std::uint64_t get_committed(std::uint32_t heap) const { return heaps_[heap].committed; }
    std::uint64_t get_committed() const { return committed_; }
    std::uint32_t get_object_count() const { return object_count_; }
    std::uint32_t get_free_object_count() const { return settings_.max_memory_objects - object_count_; }
    bool is_object_count_high() const { return object_count_ >= settings_.max_memory_objects / 2; }
    const History& get_history() const { return history_; }

private:
    struct Backoff {
        bool should_skip(std::uint64_t size);

        std::uint64_t failed_size = 0;
        std::uint32_t length = 0;  // in requests
        std::uint32_t remaining_count = 0;
    };

    struct Heap {
        void set_committed(std::uint64_t bytes);

        std::uint64_t limit = 0;
        std::uint64_t committed = 0;
        Budget reported;  // a budget of 0 means that there is no report
        std::atomic<std::uint64_t> budget{0};
        std::atomic<std::uint64_t> usage{0};  // with what others held at the last report
        std::atomic<std::uint32_t> block_count{0};
        std::atomic<std::uint64_t> block_bytes{0};
        Backoff allocation_backoff;
        Backoff map_backoff;
    };

    void set_reported(std::uint32_t index, const Budget& reported);

    const Settings& settings_;
    std::array<Heap, VK_MAX_MEMORY_HEAPS> heaps_;
    std::uint64_t committed_ = 0;
    std::uint32_t object_count_ = 0;
    History history_;
};

}  // namespace ashlar::detail
