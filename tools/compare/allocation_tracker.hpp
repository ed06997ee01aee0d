#pragma once

#include "compare/block_tracker.hpp"
#include "compare/spill_counter.hpp"

#include <map>

namespace ashlar::tools::compare {

/// Tracks the location of each live allocation of a trace in the blocks of a `BlockTracker`.
class AllocationTracker {
public:
    /// With `checks_plugin`, an invalid location calls `fail_plugin`.
    AllocationTracker(BlockTracker& blocks, const Device& device, bool checks_plugin)
        : blocks_(blocks), spills_(device), checks_plugin_(checks_plugin) {}

    MapLocation add_allocation(const trace::Event& event, const MemoryLocation& location);
    void remove_allocation(std::uint32_t slot);

    const SpillTotals& get_spills() const { return spills_.get_totals(); }

private:
    struct LiveAllocation {
        trace::Event event;
        MapLocation location;
    };

    void check_location(const trace::Event& event, const MapLocation& location);

    BlockTracker& blocks_;
    SpillCounter spills_;
    bool checks_plugin_;
    std::vector<LiveAllocation> allocations_;  ///< By slot.
    /// The end of each checked allocation, by block and offset.
    std::map<std::pair<std::uint32_t, std::uint64_t>, std::uint64_t> ends_;
};

}  // namespace ashlar::tools::compare
