// The records of a `GrowableBuffer` form a chain, so that a pending transfer of one keeps the later ones
// alive.
#pragma once

#include "vulkan_backend/context/resource_lifetime.hpp"

namespace ashlar::detail {

/// `successor` is the buffer that replaces `record`, or the next page of a sparse buffer.
inline void set_successor(Context& context, AllocationRecord& record, AllocationRecord& successor) {
    add_record_reference(successor);
    record.needs_cleanup.store(true, std::memory_order_relaxed);
    const auto lock = context.core.lock_record(record);
    record.parent = &successor;
}

/// The buffer that has the contents of `record` now.
inline const AllocationRecord& get_current_buffer(const AllocationRecord& record) {
    const AllocationRecord* current = &record;
    while (ASHLAR_UNLIKELY(current->parent) && current->parent->resource.buffer) current = current->parent;
    return *current;
}

}  // namespace ashlar::detail
