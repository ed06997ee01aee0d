#pragma once

#include "adapters/trace_player.hpp"
#include "support/units.hpp"
#include "support/waste_accumulator.hpp"

#include <algorithm>
#include <array>

namespace ashlar::tools {

/// Waste is committed bytes minus live bytes. All fields are deterministic.
struct Waste {
    double mean_mib = 0;  ///< Over the ends of the frames, after a generated workload's warm-up.
    double peak_mib = 0;  ///< Peak committed bytes minus peak live bytes.
    double driver_ms = 0;
    std::uint64_t device_allocations = 0;
};

/// The generated workloads whose waste is measured.
inline constexpr std::array waste_workloads{"small-20000", "assets-500",    "assets-5000",
                                            "frames",      "streaming-400", "streaming"};

enum class Frames : std::uint8_t { reported, unreported };

template <class Adapter>
Waste measure_waste(const trace::Trace& trace, Frames frames) {
    TracePlayer<ResourceCalls<Adapter>> player(trace, AdapterOptions{.time_source = frames_only});
    const ZeroCostDevice& device = player.calls.device;
    std::uint64_t live = 0;
    std::uint64_t peak_live = 0;
    WasteAccumulator accumulator(trace.warm_up_end);
    for (std::size_t index = 0; index < trace.events.size(); ++index) {
        const trace::Event& event = player.take_events(1).front();
        if (event.op != trace::Op::frame || frames == Frames::reported) player.play(event);
        if (event.op == trace::Op::allocate) peak_live = std::max(peak_live, live += event.size);
        if (event.op == trace::Op::free) live -= event.size;
        if (event.op == trace::Op::frame)
            accumulator.add_sample(index, {.committed = device.get_counters().committed_bytes, .live = live});
    }
    const MemoryCounters counters = device.get_counters();
    const MeanBytes mean = accumulator.compute_mean();
    return {.mean_mib = (mean.committed - mean.live) / mebibyte,
            .peak_mib = static_cast<double>(counters.peak_committed_bytes - peak_live) / mebibyte,
            .driver_ms = counters.driver_microseconds / 1000,
            .device_allocations = counters.allocations};
}

}  // namespace ashlar::tools
