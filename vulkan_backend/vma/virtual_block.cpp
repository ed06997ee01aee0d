#include "vulkan_backend/vma/virtual_block.hpp"

#include "vulkan_backend/diagnostics/json_parts.hpp"

namespace ashlar::vma_compat {

Status VirtualBlock::reset() {
    if ((flags_ & VMA_VIRTUAL_BLOCK_CREATE_LINEAR_ALGORITHM_BIT) != 0) {
        placement_ = &linear_.emplace(source.get_memory());
    } else {
        placement_ = &tlsf_.emplace(source.get_memory());
    }
    allocated_bytes = allocation_count = 0;
    span_ = placement_->add_span((std::min)(size, max_span_size));
    return span_.error();
}

/// The block can't grow, so a hole that only just fits must be found.
Result<Range> VirtualBlock::retry_allocation(Request request) {
    if (!span_) ASHLAR_TRY(reset());
    if (request.search == Search::quick) request.search = Search::thorough;
    return placement_->allocate(request);
}

void VirtualBlock::for_each(FunctionRef<void(const Segment&)> visit) const {
    if (!span_ || !placement_->for_each(*span_, visit)) visit({{0, size}});
}

detail::BlockStatistics VirtualBlock::compute_statistics() const {
    detail::BlockStatistics statistics;
    statistics.blocks.add(size);
    for_each([&](const Segment& segment) {
        (segment.is_hole() ? statistics.gaps : statistics.allocations).add(segment.size);
    });
    return statistics;
}

Result<Owned<char>> VirtualBlock::dump(bool with_ranges) const {
    const detail::BlockStatistics statistics = compute_statistics();
    detail::JsonWriter json(source.get_memory());
    json.open('{');
    detail::write_statistics(json, "Stats", statistics);
    if (with_ranges) {
        json.write_key("Details").open('{');
        detail::write_block_totals(json, statistics);
        json.write_key("Suballocations").open('[');
        for_each([&](const Segment& segment) {
            if (segment.is_hole()) return detail::write_gap(json, segment.offset, segment.size);
            json.open('{');
            json.write_key("Offset").write_number(segment.offset);
            json.write_key("Size").write_number(segment.size);
            if (segment.owner) json.write_key("CustomData").write_address(segment.owner);
            json.close('}');
        });
        json.close(']');
        json.close('}');
    }
    json.close('}');
    return json.finish();
}

}  // namespace ashlar::vma_compat
