#pragma once

#include <ashlar/options.hpp>

#include <cstdint>

namespace ashlar {

/// Committed bytes are the live ones plus four kinds of waste.
struct Usage {
    std::uint64_t allocations = 0;  ///< With those whose destruction is pending, and both ends of a move.
    std::uint64_t live_bytes = 0;
    std::uint64_t rounding_bytes = 0;  ///< Size classes, granularity, atoms, margins and buddy orders.
    std::uint64_t hole_bytes = 0;      ///< Free, in blocks that are in use.
    std::uint64_t cached_bytes = 0;    ///< Small ranges kept for reuse.
    std::uint64_t empty_block_bytes = 0;
    std::uint64_t memory_objects = 0;
    /// The nominal size of lazily allocated memory. It counts as neither live nor committed.
    std::uint64_t lazy_bytes = 0;

    std::uint64_t wasted_bytes() const {
        return rounding_bytes + hole_bytes + cached_bytes + empty_block_bytes;
    }
    std::uint64_t committed_bytes() const { return live_bytes + wasted_bytes(); }
};

/// Counts since the allocator was created.
struct History {
    std::uint64_t device_allocations = 0;  ///< Successful calls of vkAllocateMemory.
    std::uint64_t peak_committed_bytes = 0;
    std::uint64_t spills = 0;  ///< Allocations that went to another heap because the best was full.
};

/// A heap's budget, for the whole process: from VK_EXT_memory_budget, or else an estimate.
struct Budget {
    std::uint64_t budget = 0;  ///< Above 0, and at most the heap's size or limit.
    std::uint64_t usage = 0;   ///< May exceed the budget.

    std::uint64_t headroom() const { return saturating_sub(budget, usage); }
};

/// One VkDeviceMemory.
struct BlockInfo {
    VkDeviceMemory memory = VK_NULL_HANDLE;
    std::uint64_t size = 0;
    std::uint32_t memory_type = 0;
    bool is_dedicated = false;
    PoolRef pool;
};

/// Bounds on one defragmentation pass or step. An allocation larger than `max_bytes` is not moved.
struct MoveLimits {
    std::uint64_t max_bytes = UINT64_MAX;
    /// Also bounds planning, to twice as many allocations or 128, so a pass may be empty while a large block
    /// is being planned. The default means no limit for a `Compactor`, and 256 for a `Defragmenter`.
    std::uint32_t max_moves = UINT32_MAX;
    /// Checked after each block that is planned, so a pass plans at least one, unless `max_moves` ends it.
    std::uint64_t max_planning_ns = UINT64_MAX;
};

struct MoveTotals {
    std::uint64_t moves = 0;
    std::uint64_t moved_bytes = 0;
    /// Blocks that lost their last allocation. Each is released when its old ranges are.
    std::uint64_t emptied_blocks = 0;
    std::uint64_t emptied_bytes = 0;
};

}  // namespace ashlar
