#include "vulkan_backend/transfer/buffer_writes.hpp"

#include "vulkan_backend/buffers/successor.hpp"
#include "vulkan_backend/memory/block_buffer.hpp"
#include "vulkan_backend/transfer/radix_sort.hpp"

namespace ashlar::detail {

BufferWrites::BufferWrites(const Context& context, const QueueFamilyTransfer& family_transfer)
    : context_(context),
      family_transfer_(family_transfer),
      // Ownership is transferred per buffer, and a merged copy would overwrite the canary in a margin.
      merges_adjacent_buffers_(!family_transfer.is_needed() && context.core.settings.margin == 0),
      writes_(context.get_host()),
      order_(context.get_host()),
      covering_(context.get_host()),
      pieces_(context.get_host()),
      regions_(context.get_host()),
      // vkCmdUpdateBuffer is valid on a transfer queue too, but is not known to be faster there.
      inline_updates_(context.get_host(),
                      family_transfer.is_needed() ? nullptr : context.driver.vk.vkCmdUpdateBuffer) {}

Status BufferWrites::prepare(BarrierRecorder& barriers, BarrierRecorder* acquires) {
    const std::size_t max_piece_count = 2 * writes_.size();  // a write can split one other
    if (acquires) {
        ASHLAR_TRY(acquires->buffers.reserve(acquires->buffers.size() + writes_.size()));
        ASHLAR_TRY(barriers.buffers.reserve(writes_.size()));
    }
    ASHLAR_TRY(covering_.reserve(writes_.size()));
    ASHLAR_TRY(writes_.reserve(writes_.size() + max_piece_count));
    // `radix_sort` swaps the storage of these arrays.
    for (Order* array : {&order_, &pieces_}) ASHLAR_TRY(array->reserve(max_piece_count));
    return regions_.reserve(max_piece_count);
}

/// Converts buffer offsets to block offsets. Consecutively created buffers are usually adjacent, so a write
/// that ends one buffer is merged with a write that starts the next.
void BufferWrites::convert_to_block_offsets() {
    StagedWrite last{};  // as it was staged
    for (StagedWrite& write : writes_) {
        const AllocationRecord& target = get_current_buffer(*write.target);
        write.target = &target;
        const bool is_adjacent =
            merges_adjacent_buffers_ && last.target && get_adjacent_padding(last, target, write.begin);
        last = write;
        write.block = target.block;
        write.begin += target.offset;
        write.end += target.offset;
        // Without a block buffer, the writes stay separate.
        if (is_adjacent && order_.back()->has_same_displacement(write) &&
            *get_block_buffer(context_.driver, context_.memory, *target.block)) {
            order_.back()->target = nullptr;
            order_.back()->end = write.end;
        } else {
            order_.push_reserved(&write);
        }
    }
}

/// Fills `pieces_` with disjoint writes, sorted by block and offset.
void BufferWrites::resolve_overlaps() {
    radix_sort(order_, pieces_, [](const StagedWrite* write) { return write->begin; });
    radix_sort(order_, pieces_,
               [](const StagedWrite* write) { return reinterpret_cast<std::uintptr_t>(write->block); });
    pieces_.clear();
    for (StagedWrite** next = order_.begin(); next != order_.end();) {
        StagedWrite& write = **next;
        if (get_begin_in_block(write.block, next + 1) < write.end) {
            next = sweep_overlaps(next);
        } else {
            append_piece(write);
            ++next;
        }
    }
}

std::uint64_t BufferWrites::get_begin_in_block(const Block* block, StagedWrite* const* write) const {
    return write != order_.end() && (*write)->block == block ? (*write)->begin : UINT64_MAX;
}

/// Sweeps over overlapping writes, with a heap of those that cover the position and the latest on top.
/// Returns the first write after a gap.
StagedWrite** BufferWrites::sweep_overlaps(StagedWrite** next) {
    const auto is_earlier = [](const StagedWrite* lhs, const StagedWrite* rhs) {
        return std::pair(lhs->staging_sequence, lhs->staging_offset) <
               std::pair(rhs->staging_sequence, rhs->staging_offset);
    };
    const Block* block = (*next)->block;
    std::uint64_t position = (*next)->begin;
    do {
        while (get_begin_in_block(block, next) == position) {
            covering_.push_reserved(*next++);
            std::push_heap(covering_.begin(), covering_.end(), is_earlier);
        }
        const std::uint64_t end = (std::min)(covering_[0]->end, get_begin_in_block(block, next));
        writes_.push_reserved(covering_[0]->get_part(std::exchange(position, end), end));
        append_piece(writes_.back());
        while (!covering_.empty() && covering_[0]->end <= position) {
            std::pop_heap(covering_.begin(), covering_.end(), is_earlier);
            covering_.pop_back();
        }
    } while (!covering_.empty());
    return next;
}

void BufferWrites::append_piece(StagedWrite& piece) {
    if (pieces_.empty() || !pieces_.back()->try_merge(piece)) pieces_.push_reserved(&piece);
}

/// Only the written ranges change ownership, so the consumer can keep using the rest of a buffer.
void BufferWrites::add_ownership_barriers(BarrierRecorder& barriers, BarrierRecorder& acquires) const {
    for (const auto* piece = pieces_.begin(); piece != pieces_.end();) {
        const AllocationRecord& target = *(*piece)->target;
        const std::uint64_t begin = (*piece)->begin;
        std::uint64_t end = begin;
        for (; piece != pieces_.end() && (*piece)->target == &target && (*piece)->begin == end; ++piece)
            end = (*piece)->end;
        if (target.is_concurrent) continue;
        barriers.buffers.push_reserved({VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER, nullptr, 0, 0,
                                        family_transfer_.from, family_transfer_.to, target.resource.buffer,
                                        begin - target.offset, end - begin});
        acquires.buffers.push_reserved(barriers.buffers.back());
    }
}

/// Removes the pieces that it records.
void BufferWrites::record_inline_updates(VkCommandBuffer commands) {
    std::size_t remaining_count = 0;
    for (StagedWrite* piece : pieces_) {
        if (!inline_updates_.try_record(commands, *piece)) pieces_[remaining_count++] = piece;
    }
    pieces_.shrink_to(remaining_count);
    inline_updates_.stage_remaining();
}

/// One command for each pair of staging buffer and destination.
void BufferWrites::copy_pieces(VkCommandBuffer commands) {
    radix_sort(pieces_, order_, [](const StagedWrite* write) { return write->staging_sequence; });
    for (const auto* piece = pieces_.begin(); piece != pieces_.end();) {
        const StagedWrite& first = **piece;
        VkBuffer destination = first.target ? first.target->resource.buffer
                                            : first.block->whole_buffer.load(std::memory_order_acquire);
        const std::uint64_t origin = first.target ? first.target->offset : 0;
        regions_.clear();
        for (; piece != pieces_.end() && (*piece)->has_same_buffers(first); ++piece)
            regions_.push_reserved(
                {(*piece)->staging_offset, (*piece)->begin - origin, (*piece)->end - (*piece)->begin});
        context_.driver.vk.vkCmdCopyBuffer(commands, first.staging_buffer, destination,
                                           static_cast<std::uint32_t>(regions_.size()), regions_.data());
    }
}

void BufferWrites::record(VkCommandBuffer commands, BarrierRecorder& barriers, BarrierRecorder* acquires) {
    convert_to_block_offsets();
    resolve_overlaps();
    if (acquires) add_ownership_barriers(barriers, *acquires);
    record_inline_updates(commands);
    copy_pieces(commands);
    writes_.clear();
    order_.clear();
    pieces_.clear();
}

}  // namespace ashlar::detail
