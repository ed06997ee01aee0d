#pragma once

#include "vulkan_backend/context/context.hpp"
#include "vulkan_backend/device/barrier_recorder.hpp"
#include "vulkan_backend/transfer/inline_updates.hpp"

namespace ashlar::detail {

/// The pending copies from staging buffers to buffers. Where writes overlap, the earlier one is trimmed, so
/// the copies need no barriers between them.
class BufferWrites {
public:
    BufferWrites(const Context& context, const QueueFamilyTransfer& family_transfer);

    Status add(StagedWrite write) {
        if (!writes_.empty())
            write.staging_sequence = writes_.back().staging_sequence +
                                     (writes_.back().staging_buffer != write.staging_buffer ? 1 : 0);
        return writes_.push_back(write);
    }
    /// Merges `write` into the last write if they are contiguous. `truncate` does not undo that.
    bool try_merge_with_last(const StagedWrite& write) {
        return !writes_.empty() && writes_.back().try_merge(write);
    }
    InlineUpdates& get_inline_updates() { return inline_updates_; }
    std::size_t get_count() const { return writes_.size(); }
    void truncate(std::size_t first) { writes_.shrink_to(first); }
    /// If a write at `offset` could share a region with the last write, returns the padding to leave between
    /// them in the staging buffer.
    std::optional<std::uint64_t> get_padding_before(const AllocationRecord& target,
                                                    std::uint64_t offset) const {
        if (writes_.empty()) return std::nullopt;
        if (writes_.back().target == &target && writes_.back().end == offset) return 0;
        return merges_adjacent_buffers_ ? get_adjacent_padding(writes_.back(), target, offset) : std::nullopt;
    }

    /// Performs every step that can fail. `acquires` is null unless there is an ownership transfer.
    Status prepare(BarrierRecorder& barriers, BarrierRecorder* acquires);
    void record(VkCommandBuffer commands, BarrierRecorder& barriers, BarrierRecorder* acquires);

private:
    using Order = HostArray<StagedWrite*>;

    void convert_to_block_offsets();
    void resolve_overlaps();
    /// The start of `*write`, or UINT64_MAX if it is in another block or `write` is the end of `order_`.
    std::uint64_t get_begin_in_block(const Block* block, StagedWrite* const* write) const;
    StagedWrite** sweep_overlaps(StagedWrite** next);
    void append_piece(StagedWrite& piece);
    void add_ownership_barriers(BarrierRecorder& barriers, BarrierRecorder& acquires) const;
    void record_inline_updates(VkCommandBuffer commands);
    void copy_pieces(VkCommandBuffer commands);

    const Context& context_;
    const QueueFamilyTransfer family_transfer_;
    const bool merges_adjacent_buffers_;
    HostArray<StagedWrite> writes_;  // while recording, also the parts that overlaps leave
    Order order_;
    Order covering_;
    Order pieces_;
    HostArray<VkBufferCopy> regions_;
    InlineUpdates inline_updates_;
};

}  // namespace ashlar::detail
