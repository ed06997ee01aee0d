// Replays a whole trace with real buffers and images, and times each frame.
#pragma once

#include "adapters/frame_timing.hpp"
#include "adapters/metered_device.hpp"
#include "adapters/trace_player.hpp"
#include "harness/timing.hpp"
#include "replay/resource.hpp"
#include "support/units.hpp"
#include "support/waste_accumulator.hpp"

namespace ashlar::bench {

/// Like `ResourceCalls`, on any device. The driver chooses the alignments.
template <class Adapter>
struct DeviceResourceCalls {
    using Handle = typename Adapter::Resource;

    DeviceResourceCalls(const Device& device, const AdapterOptions& options) : adapter(device, options) {}

    void allocate(Handle& handle, const Event& event) {
        if (event.kind == Kind::buffer) {
            adapter.create(handle, make_plain_buffer_info(event.size), event.intent);
        } else {
            adapter.create(handle, make_plain_image_info(event), event.intent);
        }
    }
    void free(Handle& handle, const Event& event) {
        event.kind == Kind::buffer ? adapter.destroy_buffer(handle) : adapter.destroy_image(handle);
    }
    void end_frame() { adapter.end_frame(); }

    Adapter adapter;
};

inline std::uint64_t compute_peak_live_bytes(const Trace& trace) {
    std::uint64_t live_bytes = 0, peak_live_bytes = 0;
    for (const Event& event : trace.events) {
        if (event.op == Op::allocate) peak_live_bytes = std::max(peak_live_bytes, live_bytes += event.size);
        if (event.op == Op::free) live_bytes -= event.size;
    }
    return peak_live_bytes;
}

enum class TimeSource : std::uint8_t { wall_clock, cost_model };

/// Starts with a new allocator, and excludes its teardown. Events after the last frame marker count as one
/// more frame.
template <class Adapter>
Metrics measure_end_to_end(const Trace& trace, const Device& device, TimeSource time_source) {
    const MeteredDevice metered_device(device);
    const MemoryCounters& counters = metered_device.get_counters();
    AdapterOptions options;
    if (time_source == TimeSource::cost_model) options.time_source = frames_only;
    TracePlayer<DeviceResourceCalls<Adapter>> player(trace, metered_device, options);

    FrameTimes times;
    WasteAccumulator accumulator(trace.warm_up_end);
    std::uint64_t live_bytes = 0;
    while (!player.get_remaining_events().empty()) {
        const std::span<const Event> frame = get_first_frame(player.get_remaining_events());

        const double start_microseconds = counters.call_microseconds;
        const double wall_ms = measure_wall_ns([&] { player.play(frame.size()); }) / 1e6;
        double model_microseconds = counters.call_microseconds - start_microseconds;
        for (const Event& event : frame) {
            if (event.op == Op::free) live_bytes -= event.size;
            if (event.op != Op::allocate) continue;
            live_bytes += event.size;
            model_microseconds += event.kind == Kind::buffer ? buffer_microseconds : image_microseconds;
        }

        times.add_frame(time_source == TimeSource::wall_clock ? wall_ms : model_microseconds / 1000);
        accumulator.add_sample(player.get_played_events().size() - 1,
                               {.committed = counters.committed_bytes, .live = live_bytes});
    }
    const MeanBytes mean = accumulator.compute_mean();
    return {{"total_ms", times.total_ms},
            {"device_allocations", static_cast<double>(counters.allocations)},
            {"slow_frames", times.slow_frame_count},
            {"worst_frame_ms", times.worst_frame_ms},
            {"mean_waste_mib", (mean.committed - mean.live) / mebibyte},
            {"peak_waste_mib",
             static_cast<double>(counters.peak_committed_bytes - compute_peak_live_bytes(trace)) / mebibyte},
            {"peak_committed_mib", static_cast<double>(counters.peak_committed_bytes) / mebibyte},
            {"driver_ms", counters.call_microseconds / 1000}};
}

}  // namespace ashlar::bench
