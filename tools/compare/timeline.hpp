// The allocator-independent data that the reports show about a trace.
#pragma once

#include "compare/memory_map.hpp"
#include "trace/trace.hpp"

#include <set>

namespace ashlar::tools::compare {

struct TraceSummary {
    std::uint64_t events = 0;
    std::uint64_t frames = 0;
    std::uint64_t allocations = 0;
    std::uint64_t peak_live_bytes = 0;
    std::uint64_t peak_event = 0;     ///< How many events have been played when the peak is first reached.
    bool has_nonempty_frame = false;  ///< Something is live at the end of some frame.
};

TraceSummary summarize_trace(const trace::Trace& trace);

/// A position in a trace, as the numbers of events and frames played.
struct Snapshot {
    std::uint64_t events = 0;
    std::uint64_t frames = 0;
};

/// The snapshots of a block map, and the resources that are live in any of them.
struct Timeline {
    std::vector<Snapshot> snapshots;
    std::vector<MapResource> resources;
    std::vector<std::uint64_t>
        allocation_indices;  ///< By resource, the index of the event that creates it. Ascending.
};

/// A report with this many resources has tens of megabytes, and still opens in seconds.
inline constexpr std::size_t max_map_resources = 300'000;

/// Snapshots at the peak of live bytes, at `extra_events`, at the end, and at the local peak in each of 128
/// equal intervals. To stay within `max_resources`, it uses fewer intervals, and then only the peak. Empty if
/// the peak alone has more resources.
Timeline build_timeline(const trace::Trace& trace, const std::set<std::uint64_t>& extra_events = {},
                        std::size_t max_resources = max_map_resources);

}  // namespace ashlar::tools::compare
