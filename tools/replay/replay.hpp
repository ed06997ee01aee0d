// Creates a trace's resources on a device, and reports their memory use. docs/command.md defines the metrics.
#pragma once

#include "device/device.hpp"
#include "support/waste_accumulator.hpp"
#include "trace/reader.hpp"

#include <ashlar/events.hpp>
#include <ashlar/options.hpp>

#include <functional>
#include <map>

namespace ashlar::tools {

struct ReplayOptions {
    /// Its object and heap limits include the staging memory of verification.
    Policy policy;
    bool verify = false;
    bool defragment = false;
    std::uint64_t max_events = UINT64_MAX;
    bool residency = false;
    /// For the largest device-local heap.
    std::optional<std::uint64_t> heap_limit;
    EventListener listener;
};

struct ReplayReport {
    std::uint64_t events = 0;
    std::uint64_t frames = 0;
    std::uint64_t allocations = 0;  ///< Including those that failed.
    std::map<Error, std::uint64_t> failures;

    std::uint64_t peak_live_bytes = 0;  ///< By the trace's own sizes.
    std::uint64_t peak_committed_bytes = 0;
    MeanBytes mean;  ///< Sampled at frame ends; over the events if no frame ends with live bytes.
    std::uint64_t device_allocations = 0;
    std::uint64_t peak_memory_objects = 0;
    std::uint64_t spills = 0;

    std::uint64_t moves = 0;
    std::uint64_t moved_bytes = 0;
    std::uint64_t demoted_bytes = 0;
    std::uint64_t promoted_bytes = 0;
    std::uint64_t used_bytes = 0;  ///< Summed over the use events, by the trace's own sizes.
    std::uint64_t device_local_used_bytes = 0;
    std::uint64_t verified_bytes = 0;
    /// For each corrupt resource's line in the trace, the position of its first wrong byte.
    std::map<std::uint64_t, std::uint64_t> corruption;
    std::vector<std::string> validation_errors;

    std::uint64_t count_failures() const;
    /// Empty if the trace has no use event.
    std::optional<double> get_device_local_use_ratio() const;
    bool is_clean() const { return failures.empty() && corruption.empty() && validation_errors.empty(); }
};

/// Replays the remaining events of `reader`. A failed allocation is counted; invalid input and device errors
/// throw. `on_progress` is called periodically with the event count.
ReplayReport replay(const Device& device, trace::Reader& reader, const ReplayOptions& options,
                    const std::function<void(std::uint64_t events)>& on_progress = {});

}  // namespace ashlar::tools
