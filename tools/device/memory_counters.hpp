#pragma once

#include "device/driver_time.hpp"

#include <algorithm>

namespace ashlar::tools {

/// A device's successful vkAllocateMemory and vkFreeMemory calls.
struct MemoryCounters {
    std::uint64_t allocations = 0;
    std::uint64_t frees = 0;
    std::uint64_t committed_bytes = 0;
    std::uint64_t peak_committed_bytes = 0;
    double call_microseconds = 0;    ///< The modelled time of the calls so far.
    double driver_microseconds = 0;  ///< The same, plus the time to free the objects that are still live.

    std::uint64_t live_objects() const { return allocations - frees; }

    void count_allocation(VkDeviceSize size, const MemoryCost& cost) {
        ++allocations;
        committed_bytes += size;
        peak_committed_bytes = std::max(peak_committed_bytes, committed_bytes);
        call_microseconds += cost.allocate.compute_microseconds(size);
        driver_microseconds += cost.compute_lifetime_microseconds(size);
    }

    void count_free(VkDeviceSize size, const MemoryCost& cost) {
        ++frees;
        committed_bytes -= size;
        call_microseconds += cost.free.compute_microseconds(size);
    }
};

}  // namespace ashlar::tools
