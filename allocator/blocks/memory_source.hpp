// The policy's only interface to the device.
#pragma once

#include "allocator/common/allocation_request.hpp"

#include <ashlar/detail/block.hpp>

#include <array>

namespace ashlar::detail {

using HeapBudgets = std::array<Budget, VK_MAX_MEMORY_HEAPS>;

class MemorySource {
public:
    /// Gives the block its memory, for `request`, or ahead of any request if that is null. Both run hooks, so
    /// the caller holds no lock but a growth lock.
    virtual Status allocate(Block& block, const AllocationRequest* request) = 0;
    virtual void free(Block& block) = 0;
    /// While a block's `map_count` is above 0, its `address` is set.
    virtual Status map(Block& block, std::uint32_t count) = 0;
    virtual void unmap(Block& block, std::uint32_t count) = 0;
    /// Ends a mapping that was retained after `map_count` reached 0. Returns whether there was one.
    virtual bool unmap_if_unused(Block& block) = 0;
    /// Only if the settings say that the driver reports them.
    virtual HeapBudgets query_budgets() = 0;

protected:
    ~MemorySource() = default;
};

}  // namespace ashlar::detail
