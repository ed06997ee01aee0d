#pragma once

#include "allocator/statistics/block_statistics.hpp"
#include "vulkan_backend/vma/state.hpp"

#include <ashlar/detail/tlsf_inline.hpp>
#include <ashlar/linear.hpp>

#include <optional>

namespace ashlar::vma_compat {

/// Behind a VmaVirtualBlock: a placement with one span. A VmaVirtualAllocation is a range's id.
class VirtualBlock {
public:
    explicit VirtualBlock(const VmaVirtualBlockCreateInfo& info)
        : source(info.pAllocationCallbacks), size(info.size), flags_(info.flags) {}

    /// Drops all ranges. If host memory runs out, `allocate` tries again.
    Status reset();

    ASHLAR_INLINE Result<Range> allocate(const Request& request) {
        const bool is_fast_path = tlsf_ && is_valid_extent(request.size, request.alignment);
        Result<Range> range =
            ASHLAR_UNLIKELY(!is_fast_path) ? placement_->allocate(request) : tlsf_->allocate_inline(request);
        if (ASHLAR_UNLIKELY(range.error() == Error::no_space)) range = retry_allocation(request);
        if (ASHLAR_UNLIKELY(!range)) return range;
        ++allocation_count;
        allocated_bytes += range->size;
        return range;
    }

    ASHLAR_INLINE bool release(RangeId id) {
        const bool is_fast_path = tlsf_ && tlsf_->has_range(id);
        const Result<std::uint64_t> freed =
            ASHLAR_UNLIKELY(!is_fast_path) ? placement_->free(id) : tlsf_->free_inline(id);
        if (ASHLAR_UNLIKELY(!freed)) return false;
        --allocation_count;
        allocated_bytes -= *freed;
        return true;
    }

    Placement& get_placement() const { return *placement_; }
    /// Visits the ranges and holes that tile the block.
    void for_each(FunctionRef<void(const Segment&)> visit) const;
    detail::BlockStatistics compute_statistics() const;
    Result<Owned<char>> dump(bool with_ranges) const;

    const HostSource source;
    const std::uint64_t size;
    std::uint32_t allocation_count = 0;
    std::uint64_t allocated_bytes = 0;

private:
    Result<Range> retry_allocation(Request request);

    const VmaVirtualBlockCreateFlags flags_;
    Placement* placement_ = nullptr;
    Result<SpanId> span_ = Error::unknown_span;
    // `placement_` is one of these.
    std::optional<Tlsf> tlsf_;
    std::optional<Linear> linear_;
};

}  // namespace ashlar::vma_compat
