#pragma once

#include "device/device.hpp"
#include "replay/resource.hpp"

#include <ashlar/memory_types.hpp>

#include <algorithm>

namespace ashlar::tools::compare {

struct SpillTotals {
    std::uint64_t count = 0;
    std::uint64_t peak_bytes = 0;
};

/// Counts the allocations that are not in device-local memory, although the best type for their intent is.
class SpillCounter {
public:
    explicit SpillCounter(const Device& device) : types_(device.memory, device.properties.deviceType, 0) {
        for (std::size_t index = 0; index < prefers_device_local_.size(); ++index) {
            const Intent intent = to_library_intent(static_cast<trace::Intent>(index));
            const Candidates ranked =
                types_.rank(types_.preference(intent, ResourceKind::buffer), UINT32_MAX);
            prefers_device_local_[index] = ranked.count != 0 && is_device_local(ranked.types[0]);
        }
    }

    void add_allocation(const trace::Event& event, std::uint32_t memory_type) {
        if (!is_spilled(event, memory_type)) return;
        ++totals_.count;
        totals_.peak_bytes = std::max(totals_.peak_bytes, spilled_bytes_ += event.size);
    }
    void remove_allocation(const trace::Event& event, std::uint32_t memory_type) {
        if (is_spilled(event, memory_type)) spilled_bytes_ -= event.size;
    }

    const SpillTotals& get_totals() const { return totals_; }

private:
    bool is_device_local(std::uint32_t type) const {
        return (types_.flags(type) & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT) != 0;
    }
    bool is_spilled(const trace::Event& event, std::uint32_t type) const {
        return prefers_device_local_[static_cast<std::size_t>(event.intent)] && !is_device_local(type);
    }

    MemoryTypes types_;
    std::array<bool, trace::intent_names.size()> prefers_device_local_{};
    std::uint64_t spilled_bytes_ = 0;
    SpillTotals totals_;
};

}  // namespace ashlar::tools::compare
