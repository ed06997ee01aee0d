// Detailed statistics, from a walk over the blocks.
#pragma once

#include "allocator/statistics/inspector.hpp"

#include <algorithm>
#include <array>

namespace ashlar::detail {

struct SizeStatistics {
    void add(std::uint64_t size) {
        ++count;
        bytes += size;
        if (size < min_size) min_size = size;
        if (size > max_size) max_size = size;
    }
    void add(const SizeStatistics& other) {
        count += other.count;
        bytes += other.bytes;
        min_size = (std::min)(min_size, other.min_size);
        max_size = (std::max)(max_size, other.max_size);
    }

    std::uint64_t count = 0;
    std::uint64_t bytes = 0;
    std::uint64_t min_size = UINT64_MAX;
    std::uint64_t max_size = 0;
};

/// A gap is all that lies between two allocations: holes, rounding and cached ranges alike.
struct BlockStatistics {
    void add(const BlockStatistics& other) {
        blocks.add(other.blocks);
        allocations.add(other.allocations);
        gaps.add(other.gaps);
    }

    SizeStatistics blocks;
    SizeStatistics allocations;
    SizeStatistics gaps;
};

/// Visits the allocations and gaps that tile each block, in address order. `Visitor` derives from this class,
/// and has `begin_block(block)`, `on_allocation(record)`, `on_gap(offset, size)` and `end_block()`. The block
/// may be destroyed before `end_block`.
template <class Visitor>
class BlockVisitor {  // NOLINT(bugprone-crtp-constructor-accessibility): visitors are aggregates
public:
    void walk(Core& core, const Scope& scope) {
        Inspector(core).walk(
            scope,
            [this](const Block& block) {
                finish_block();
                block_size_ = block.size;
                position_ = 0;
                get_visitor().begin_block(block);
            },
            [this](const AllocationRecord& record) {
                skip_to(record.offset);
                position_ = record.offset + record.size;
                get_visitor().on_allocation(record);
            });
        finish_block();
    }

private:
    Visitor& get_visitor() { return static_cast<Visitor&>(*this); }
    void skip_to(std::uint64_t offset) {
        if (offset > position_) get_visitor().on_gap(position_, offset - position_);
    }
    void finish_block() {
        if (block_size_ == 0) return;
        skip_to(block_size_);
        get_visitor().end_block();
    }

    std::uint64_t block_size_ = 0;
    std::uint64_t position_ = 0;
};

struct DetailedStatistics {
    std::array<BlockStatistics, VK_MAX_MEMORY_TYPES> types;
    std::array<BlockStatistics, VK_MAX_MEMORY_HEAPS> heaps;
    BlockStatistics total;
};

DetailedStatistics compute_detailed_statistics(Core& core, const Scope& scope);

}  // namespace ashlar::detail
