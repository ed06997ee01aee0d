#include "compare/runs.hpp"

#include "support/confidence_interval.hpp"
#include "support/quantile.hpp"
#include "support/wall_time.hpp"

namespace ashlar::tools::compare {
namespace {

/// The clock's overhead is comparable to a fast allocation, so it is subtracted.
double measure_clock_overhead_ns() {
    std::vector<double> times(1001);
    for (double& time : times) time = measure_wall_ns([] {});
    return compute_quantile(times, 0.5);
}

}  // namespace

std::optional<TimingRun> measure_call_times(const trace::Trace& trace,
                                            const AllocatorConfiguration& configuration,
                                            const ZeroCostOptions& device_options) {
    const ZeroCostDevice device(device_options);
    const auto adapter = create_adapter(device, trace.slot_count, configuration.options);
    const double clock_overhead_ns = measure_clock_overhead_ns();
    std::vector<double> times;
    times.reserve(trace.events.size());
    std::vector<double> frame_times;
    for (const trace::Event& event : trace.events) {
        bool succeeded = false;
        const double time =
            std::max(measure_wall_ns([&] { succeeded = adapter->play(event); }) - clock_overhead_ns, 0.0);
        if (succeeded) (event.op == trace::Op::frame ? frame_times : times).push_back(time);
    }
    if (times.empty()) return std::nullopt;

    TimingRun run{.mean_ns = compute_mean(times)};
    if (!frame_times.empty()) run.frame_ns = compute_mean(frame_times);
    std::ranges::transform(timed_quantiles, run.quantile_ns.begin(),
                           [&](double share) { return compute_quantile(times, share); });
    return run;
}

RealTimeRun measure_real_time(const trace::Trace& trace, const AllocatorConfiguration& configuration,
                              const Device& device) {
    AdapterOptions options = configuration.options;
    options.has_plain_resources = true;
    const auto adapter = create_adapter(device, trace.slot_count, options);
    RealTimeRun run;
    for (std::span<const trace::Event> remaining = trace.events; !remaining.empty();) {
        const std::span<const trace::Event> frame = get_first_frame(remaining);
        remaining = remaining.subspan(frame.size());
        const auto play_frame = [&] {
            for (const trace::Event& event : frame)
                run.failed_count += !adapter->play(event) && event.op == trace::Op::allocate;
        };
        run.add_frame(measure_wall_ns(play_frame) / 1e6);
    }
    return run;
}

}  // namespace ashlar::tools::compare
