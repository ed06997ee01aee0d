#pragma once

#include "allocator/core/core.hpp"

#include <optional>

namespace ashlar::detail {

/// Data in a staging buffer, and its destination range. The range is relative to `target` while the write is
/// pending, since the target may move, and relative to `block` during recording.
struct StagedWrite {
    static constexpr std::uint32_t no_update = UINT32_MAX;

    /// Null once it has been merged with a write to the next buffer in the block.
    const AllocationRecord* target;
    std::uint64_t begin;
    std::uint64_t end;
    VkBuffer staging_buffer;
    std::uint64_t staging_offset;
    /// The number of staging buffer switches before this write. With `staging_offset`, it gives the call
    /// order.
    std::uint32_t staging_sequence = 0;
    /// In `InlineUpdates`. A part of a write has none.
    std::uint32_t update_index = no_update;
    const Block* block = nullptr;

    bool has_same_buffers(const StagedWrite& other) const {
        return target == other.target && block == other.block && staging_buffer == other.staging_buffer;
    }
    /// Whether `next` has the same distance from this write in the staging buffer and at the destination.
    bool has_same_displacement(const StagedWrite& next) const {
        return next.staging_buffer == staging_buffer &&
               next.staging_offset - staging_offset == next.begin - begin;
    }
    StagedWrite get_part(std::uint64_t from, std::uint64_t to) const {
        return {target,           from,      to,   staging_buffer, staging_offset + (from - begin),
                staging_sequence, no_update, block};
    }
    /// Extends this write by `next`, if they are contiguous in both the target and the staging buffer.
    bool try_merge(const StagedWrite& next) {
        const bool follows = has_same_buffers(next) && next.begin == end && has_same_displacement(next);
        if (follows) end = next.end;
        return follows;
    }
};

/// If `last` ends a buffer and a write at `begin` starts the adjacent buffer `next`, returns the gap between
/// them. The gap is the first buffer's padding, so one copy may cover it.
inline std::optional<std::uint64_t> get_adjacent_padding(const StagedWrite& last,
                                                         const AllocationRecord& next, std::uint64_t begin) {
    const AllocationRecord& ended = *last.target;
    if (begin != 0 || last.end != ended.buffer_size || ended.block != next.block) return std::nullopt;
    if (ended.is_concurrent || next.is_concurrent || ended.is_aliased.load(std::memory_order_relaxed))
        return std::nullopt;
    const std::uint64_t range_size = Core::get_min_range_size(ended);
    if (ended.offset + range_size != next.offset) return std::nullopt;
    return range_size - ended.buffer_size;
}

}  // namespace ashlar::detail
