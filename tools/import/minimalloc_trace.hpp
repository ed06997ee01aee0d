#pragma once

#include "import/minimalloc_csv.hpp"
#include "trace/trace.hpp"

#include <algorithm>
#include <tuple>

namespace ashlar::tools::minimalloc {

/// The buffers' events in order of time. At equal times, frees come first, and then the rows keep their
/// order.
inline trace::Trace to_trace(std::span<const Buffer> buffers) {
    std::vector<std::tuple<std::int64_t, bool, std::size_t>> endpoints;
    for (std::size_t index = 0; index < buffers.size(); ++index) {
        endpoints.emplace_back(buffers[index].lower, true, index);
        endpoints.emplace_back(buffers[index].upper, false, index);
    }
    std::ranges::sort(endpoints);

    trace::Trace result;
    trace::LiveSlots live;
    std::vector<std::uint32_t> slots(buffers.size());
    for (const auto& [time, is_start, index] : endpoints) {
        result.events.push_back(
            is_start ? live.allocate({.size = buffers[index].size, .alignment = buffers[index].alignment})
                     : live.free(slots[index]));
        slots[index] = result.events.back().slot;
    }
    result.slot_count = live.slot_count();
    return result;
}

}  // namespace ashlar::tools::minimalloc
