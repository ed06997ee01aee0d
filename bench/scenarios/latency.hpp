// The time of each single create and destroy. Each sample includes one reading of the clock.
#pragma once

#include "scenarios/speed.hpp"

#include <ranges>

namespace ashlar::bench {

/// Each call's median over several equal replays. A slow call is slow in all of them, while an interrupt hits
/// one, and would otherwise be every adapter's maximum.
template <class Adapter>
std::vector<double> time_each_event(const Trace& trace, std::size_t count) {
    constexpr std::size_t replays = 5;
    std::vector<std::array<double, replays>> samples(count);
    for (std::size_t pass = 0; pass < replays; ++pass) {
        TracePlayer<ResourceCalls<Adapter>> player(trace);
        player.play(trace.warm_up_end);
        auto sample = samples.begin();
        for (const Event& event : player.take_events(count))
            (*sample++)[pass] = measure_wall_ns([&] { player.play(event); });
    }
    std::vector<double> medians(count);
    std::ranges::transform(samples, medians.begin(), [](const auto& times) {
        return compute_quantile({times.begin(), times.end()}, 0.5);
    });
    return medians;
}

template <class Adapter>
Metrics time_latency(const Trace& trace) {
    const std::vector<double> times = time_each_event<Adapter>(trace, EventWindow{}.round);
    std::map<Op, std::vector<double>> by_op;
    for (const auto& [event, time] :
         std::views::zip(std::span(trace.events).subspan(trace.warm_up_end), times))
        by_op[event.op].push_back(time);
    Metrics metrics = compute_percentiles("create_", by_op[Op::allocate], "_ns");
    metrics.merge(compute_percentiles("destroy_", by_op[Op::free], "_ns"));
    return metrics;
}

template <class Adapter>
void add_latency(const CaseRegistrar& registrar) {
    for (const std::string workload : {"small-1000", "assets-5000", "streaming"}) {
        registrar.add("latency/" + workload, 3, [workload, &suite = registrar.suite] {
            return time_latency<Adapter>(suite.get_trace(workload));
        });
    }
}

}  // namespace ashlar::bench
