#pragma once

#include <ashlar/detail/allocation_record.hpp>
#include <ashlar/detail/lock.hpp>
#include <ashlar/statistics.hpp>

#include <cstddef>
#include <cstdint>

namespace ashlar::detail {

class Arena;

/// A point in time, on both of the scales by which blocks age.
struct Timestamp {
    std::uint64_t frame = 0;
    std::uint64_t nanoseconds = 0;
};

/// What must match for one empty block to replace another.
struct BlockClass {
    std::uint32_t type = 0;
    float priority = default_priority;
    PoolState* pool = nullptr;

    bool operator==(const BlockClass& other) const {
        return type == other.type && priority == other.priority && pool == other.pool;
    }
};

/// One VkDeviceMemory. It belongs to an arena, under that shard's lock, or to the `EmptyBlockCache`.
struct Block : BlockClass {
    /// Whether the block is being emptied.
    enum class Role : std::uint8_t {
        open,
        evacuation_pending,  // closed, to be emptied later in this run
        evacuating,          // closed, and each allocation has a destination
        migrating,           // closed, and being emptied by `Residency`
    };

    Block(const BlockClass& block_class, std::uint64_t bytes, bool is_shared_by_threads)
        : BlockClass(block_class), size(bytes), map_lock(is_shared_by_threads) {}

    BlockInfo get_info() const { return {memory, size, type, is_dedicated, {pool}}; }

    const std::uint64_t size;
    bool is_dedicated = false;

    // Back end fields.
    VkDeviceMemory memory = VK_NULL_HANDLE;
    VkExternalMemoryHandleTypeFlags export_types = 0;
    VkMemoryAllocateFlags allocate_flags = 0;
    bool is_mappable = false;
    bool is_tied_to_resource = false;
    bool is_external = false;  // exportable, or allocated with a chain of the caller's
    Lock map_lock;             // guards the next three
    std::byte* address = nullptr;
    std::uint32_t map_count = 0;
    std::uint32_t driver_map_count = 0;    // calls of vkMapMemory
    std::atomic<VkBuffer> whole_buffer{};  // see block_buffer.hpp
    std::atomic<bool> fits_no_whole_buffer{false};

    // Arena fields.
    Arena* arena = nullptr;
    SpanId span{};
    Role role = Role::open;
    bool is_retained = false;            // the arena keeps it while it is empty
    bool is_excluded_from_run = false;   // in this run it has received a move, or could not be emptied
    std::uint64_t allocation_count = 0;  // ranges that are not cached, plus 1 if `is_retained`
    std::uint64_t pinned_allocation_count = 0;
    std::uint64_t kept_mapped_count = 0;  // together, these allocations hold one of `map_count`
    std::uint64_t used_bytes = 0;
    AllocationRecord* dedicated_allocation = nullptr;  // of a dedicated block

    // Cache fields.
    bool is_preallocated = false;  // by `Allocator::reserve`, so it is kept until it is used
    bool is_exempt_from_eviction = false;
    Timestamp timestamp;       // when it became empty; for a dedicated block, when it was allocated
    std::uint64_t serial = 0;  // of a block that is dedicated by preference; else 0
    Block* previous_in_pool = nullptr;
    Block* next_in_pool = nullptr;

    Block* previous = nullptr;
    Block* next = nullptr;
};

/// Null unless the record is mapped.
inline std::byte* get_mapped_address(const AllocationRecord& record) {
    const bool is_mapped = record.is_kept_mapped || record.map_count.load(std::memory_order_relaxed) != 0;
    return is_mapped ? record.block->address + record.offset : nullptr;
}

}  // namespace ashlar::detail
