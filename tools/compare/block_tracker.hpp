#pragma once

#include "adapters/adapter_options.hpp"
#include "compare/memory_map.hpp"
#include "device/zero_cost_device.hpp"

#include <unordered_map>

namespace ashlar::tools::compare {

/// Tracks blocks through the driver calls, so that every allocator is measured the same way.
class BlockTracker final : public MemoryObserver {
public:
    void on_allocate(VkDeviceMemory memory, std::uint32_t type, VkDeviceSize size) override;
    void on_free(VkDeviceMemory memory) override;

    /// Returns the block's index.
    std::uint32_t add_allocation(VkDeviceMemory memory, std::uint64_t size);
    void remove_allocation(std::uint32_t block, std::uint64_t size);
    /// Records that the live blocks are part of the current snapshot, and starts the next one.
    void end_snapshot() { ++snapshot_index_; }

    const BlockTotals& get_totals() const { return totals_; }
    bool has_block(VkDeviceMemory memory) const { return live_block_indices_.contains(memory); }
    /// Its `group` is its memory type.
    const MapBlock& get_block(std::uint32_t block) const { return blocks_[block]; }
    std::uint64_t get_peak_block_count() const { return peak_block_count_; }
    /// Every block so far, by index, with its memory type as its `group`.
    std::vector<MapBlock> list_blocks() const;

private:
    std::vector<MapBlock> blocks_;
    std::vector<std::uint32_t> allocation_counts_;  // by block
    std::unordered_map<VkDeviceMemory, std::uint32_t> live_block_indices_;
    std::uint32_t snapshot_index_ = 0;
    BlockTotals totals_;
    std::uint64_t peak_block_count_ = 0;
};

}  // namespace ashlar::tools::compare
