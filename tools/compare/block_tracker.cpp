#include "compare/block_tracker.hpp"

#include <algorithm>

namespace ashlar::tools::compare {

void BlockTracker::on_allocate(VkDeviceMemory memory, std::uint32_t type, VkDeviceSize size) {
    live_block_indices_[memory] = static_cast<std::uint32_t>(blocks_.size());
    blocks_.push_back({size, type, {snapshot_index_, snapshot_index_}});
    allocation_counts_.push_back(0);
    totals_.committed_bytes += size;
    peak_block_count_ = std::max<std::uint64_t>(peak_block_count_, live_block_indices_.size());
}

void BlockTracker::on_free(VkDeviceMemory memory) {
    MapBlock& block = blocks_[live_block_indices_.extract(memory).mapped()];
    block.lifetime.end = snapshot_index_;
    totals_.committed_bytes -= block.size;
}

std::uint32_t BlockTracker::add_allocation(VkDeviceMemory memory, std::uint64_t size) {
    const std::uint32_t block = live_block_indices_.at(memory);
    if (allocation_counts_[block]++ == 0) totals_.used_block_bytes += blocks_[block].size;
    totals_.live_bytes += size;
    return block;
}

void BlockTracker::remove_allocation(std::uint32_t block, std::uint64_t size) {
    if (--allocation_counts_[block] == 0) totals_.used_block_bytes -= blocks_[block].size;
    totals_.live_bytes -= size;
}

std::vector<MapBlock> BlockTracker::list_blocks() const {
    std::vector<MapBlock> blocks = blocks_;
    for (const auto& [memory, block] : live_block_indices_) blocks[block].lifetime.end = snapshot_index_;
    return blocks;
}

}  // namespace ashlar::tools::compare
