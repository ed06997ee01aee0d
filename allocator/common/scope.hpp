#pragma once

#include <ashlar/detail/block.hpp>

#include <optional>

namespace ashlar::detail {

/// The memory that a query, a walk or a defragmentation covers.
struct Scope {
    std::uint32_t type_bits = UINT32_MAX;
    /// One pool; the allocator's own blocks, with an empty PoolRef; or by default all.
    std::optional<PoolRef> pool;
    /// Of the allocator's own blocks, a planner then takes only those whose resources can be recreated.
    bool needs_recreate_info = false;

    bool covers(const BlockClass& block_class) const {
        return (type_bits & bit(block_class.type)) != 0 && (!pool || pool->state == block_class.pool);
    }
};

}  // namespace ashlar::detail
