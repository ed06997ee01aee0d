// The measurements of one configuration on one trace. All but `measure_real_time` create their own zero-cost
// device. Those that are not timed check a plug-in's results.
#pragma once

#include "adapters/frame_timing.hpp"
#include "adapters/registry.hpp"
#include "compare/spill_counter.hpp"
#include "compare/timeline.hpp"
#include "support/waste_accumulator.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

namespace ashlar::tools::compare {

struct MemoryRun {
    std::map<std::string, std::uint64_t> failures;  ///< By cause.
    /// Sampled at each frame end and at the end of the trace; at each event if no frame ends with live bytes.
    MeanBytes mean;
    std::uint64_t peak_live_bytes = 0;
    std::uint64_t peak_committed_event = 0;  ///< The number of events played at the peak of committed bytes.
    std::uint64_t peak_memory_objects = 0;
    std::uint64_t peak_host_bytes = 0;
    SpillTotals spills;
    MemoryCounters driver;
    /// The peak committed bytes in each of up to 400 equal intervals of the events.
    std::vector<std::uint64_t> committed_curve;
    BlockMap block_map;  ///< Of the timeline's resources.

    std::uint64_t count_failures() const;
};

MemoryRun measure_memory(const trace::Trace& trace, const Timeline& timeline,
                         const AllocatorConfiguration& configuration, ZeroCostOptions device_options);

/// The peak live bytes in the same intervals as `committed_curve`.
std::vector<std::uint64_t> compute_live_curve(const trace::Trace& trace);

struct DefragmentRun {
    std::uint64_t moved_bytes = 0;
    std::uint64_t released_bytes = 0;
};

/// The totals of full defragmentation after 25%, 50% and 75% of the events. Returns nullopt if
/// `trace.slot_count` exceeds a peer's `max_defragmented_count`.
std::optional<DefragmentRun> measure_defragmentation(const trace::Trace& trace,
                                                     const AllocatorConfiguration& configuration,
                                                     const ZeroCostOptions& device_options);

/// Found by bisection, to within 1/512. Returns nullopt if the allocator has no placement algorithm that runs
/// alone, or if no span is large enough.
std::optional<std::uint64_t> find_smallest_span(const trace::Trace& trace,
                                                const AllocatorConfiguration& configuration);

/// The height of the aliasing planner's layout, which knows every lifetime in advance. Returns nullopt if the
/// trace is too large to plan.
std::optional<std::uint64_t> find_offline_span(const trace::Trace& trace);

/// The quantiles of the call time that are stored, denser in the tail.
inline constexpr std::array timed_quantiles{0.0,  0.1,   0.25,  0.5,   0.7,    0.8,    0.9,    0.95, 0.98,
                                            0.99, 0.995, 0.998, 0.999, 0.9995, 0.9998, 0.9999, 1.0};

struct TimingRun {
    /// The creation and destruction time at each of `timed_quantiles`.
    std::array<double, timed_quantiles.size()> quantile_ns{};
    double mean_ns = 0;
    std::optional<double> frame_ns;  ///< The mean time of ending a frame, if the trace has any.
};

/// Returns nullopt if no call succeeded.
std::optional<TimingRun> measure_call_times(const trace::Trace& trace,
                                            const AllocatorConfiguration& configuration,
                                            const ZeroCostOptions& device_options);

struct RealTimeRun : FrameTimes {
    double failed_count = 0;
};

/// Creates the trace's resources on `device`, with a new allocator whose teardown is not timed.
RealTimeRun measure_real_time(const trace::Trace& trace, const AllocatorConfiguration& configuration,
                              const Device& device);

}  // namespace ashlar::tools::compare
