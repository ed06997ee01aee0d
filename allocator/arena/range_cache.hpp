#pragma once

#include "allocator/arena/record_pool.hpp"
#include "base/size_class_cache.hpp"

#include <ashlar/detail/block.hpp>

namespace ashlar::detail {

/// Freed small allocations that keep their ranges and records for reuse.
class RangeCache {
    /// At most 1.5 MiB in total. Ranges above the last class hold most of the bytes: rounding and caching
    /// them would increase the waste among small buffers by half.
    using Stacks = SizeClassCache<AllocationRecord, 40, 48 * kib, 3>;

public:
    static constexpr std::uint64_t max_size = Stacks::max_size;

    /// Null if the class is empty, or if its newest record is misaligned or in a block that is being
    /// evacuated.
    AllocationRecord* pop(std::uint8_t size_class, std::uint64_t alignment) {
        return stacks_.pop_if(size_class, [&](const AllocationRecord& record) {
            return (record.offset & (alignment - 1)) == 0 && record.block->role == Block::Role::open;
        });
    }

    bool push(AllocationRecord& record) {
        if (!stacks_.try_push(record)) return false;
        record.set_state(AllocationRecord::State::cached);
        return true;
    }

    /// Removes up to `max_count` records of `block`, or of all blocks if it is null.
    RecordQueue extract(const Block* block, std::uint32_t max_count = UINT32_MAX) {
        return stacks_.extract_if(
            [&](const AllocationRecord& record) { return !block || record.block == block; }, max_count);
    }

    std::uint64_t get_cached_bytes() const { return stacks_.get_cached_bytes(); }

private:
    Stacks stacks_;
};

}  // namespace ashlar::detail
