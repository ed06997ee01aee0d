#include "compare/allocation_tracker.hpp"

#include "plugin/plugin_scope.hpp"

#include <format>

namespace ashlar::tools::compare {

MapLocation AllocationTracker::add_allocation(const trace::Event& event, const MemoryLocation& location) {
    if (checks_plugin_ && !blocks_.has_block(location.memory))
        fail_plugin("an allocation is in a VkDeviceMemory that is not allocated");
    const MapLocation map_location{blocks_.add_allocation(location.memory, event.size), location.offset};
    if (checks_plugin_) check_location(event, map_location);
    spills_.add_allocation(event, blocks_.get_block(map_location.block).group);
    if (event.slot >= allocations_.size()) allocations_.resize(event.slot + std::size_t{1});
    allocations_[event.slot] = {event, map_location};
    return map_location;
}

void AllocationTracker::remove_allocation(std::uint32_t slot) {
    const auto& [event, location] = allocations_[slot];
    blocks_.remove_allocation(location.block, event.size);
    spills_.remove_allocation(event, blocks_.get_block(location.block).group);
    ends_.erase({location.block, location.offset});
}

void AllocationTracker::check_location(const trace::Event& event, const MapLocation& location) {
    const std::uint64_t block_size = blocks_.get_block(location.block).size;
    if (!range_fits(location.offset, event.size, block_size) || location.offset % event.alignment != 0) {
        fail_plugin(
            std::format("an allocation with size {} and alignment {} has offset {} in a block of size {}",
                        event.size, event.alignment, location.offset, block_size));
    }
    const std::uint64_t end = location.offset + event.size;
    if (const auto next = ends_.lower_bound({location.block, end}); next != ends_.begin()) {
        const auto& [start, previous_end] = *std::prev(next);
        if (start.first == location.block && previous_end > location.offset) {
            fail_plugin(
                std::format("the allocation [{}, {}) overlaps the live allocation [{}, {}) in its block",
                            location.offset, end, start.second, previous_end));
        }
    }
    ends_[{location.block, location.offset}] = end;
}

}  // namespace ashlar::tools::compare
