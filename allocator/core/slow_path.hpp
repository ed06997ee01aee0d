#pragma once

#include "allocator/core/core.hpp"

namespace ashlar::detail {

/// One request that the fast path could not serve. For each memory type in turn it tries, in this order:
/// dedicated memory if that is requested; existing blocks; a new block; and then, under pressure,
/// flushing range caches, any hole, releasing empty blocks, smaller blocks, and the eviction callback.
class SlowPath {
public:
    SlowPath(Core& core, const AllocationRequest& request);

    /// Whether another block, size or memory type might succeed.
    static bool is_retryable(Failure failure);

    Result<AllocationRecord*> allocate();
    Result<AllocationRecord*> allocate_in_shard(Shard& shard);

private:
    using Outcome = Result<AllocationRecord*>;
    /// With `high`, any hole or cached block that fits is used, and blocks may be smaller than preferred.
    enum class Pressure : std::uint8_t { none, high };

    /// Whether the request ends with this outcome. Stores a driver's failure, which later ones must not hide.
    bool is_final(const Outcome& outcome);
    Result<Candidates> find_candidates() const;
    Status select_type(std::uint32_t type, bool is_best);
    Outcome try_types(const Candidates& types);
    Outcome try_type();
    Outcome try_without_reclaim();
    Outcome try_under_pressure();

    Outcome allocate_dedicated();
    Outcome allocate_in_existing_block(Pressure pressure);
    Outcome allocate_in_own_arena(Pressure pressure);
    Outcome allocate_in_other_arena(Pressure pressure);
    Outcome allocate_in_new_block(std::uint64_t size);
    Outcome grow(Pressure pressure);

    Search get_search(bool is_exhaustive) const;
    bool should_try_dedicated() const;
    bool needs_dedicated() const;
    Failure describe_failure(const Candidates& types, Failure last_failure) const;
    Error classify_failure(const Candidates& types, Error error) const;

    const Settings& settings_;
    BlockAllocator& block_allocator_;
    ShardSet& shards_;
    MemoryReclaimer& reclaimer_;
    const AllocationRequest& request_;
    PoolState* const pool_;
    const PoolRegistry::Reference pool_reference_;
    const bool separates_movable_;
    LimitMode limit_mode_;
    bool is_final_attempt_ = false;
    Failure driver_failure_;  // the most recent

    // The type being tried.
    std::uint32_t heap_ = 0;
    Shard* shard_ = nullptr;
    Arena* arena_ = nullptr;
    std::uint64_t range_size_ = 0;
    BlockSizes block_sizes_;
};

}  // namespace ashlar::detail
