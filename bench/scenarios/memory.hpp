// Device and host memory overhead. It is deterministic, so each case has one round.
#pragma once

#include "adapters/waste_measurement.hpp"
#include "harness/suite.hpp"
#include "support/host_meter.hpp"
#include "trace/transforms.hpp"

namespace ashlar::bench {

template <class Adapter>
void add_waste_case(const CaseRegistrar& registrar, const std::string& name, const std::string& workload,
                    Frames frames, bool desktop) {
    registrar.add(name + '/' + workload, 1, [=, &suite = registrar.suite]() -> Metrics {
        const Trace& trace = suite.get_trace(workload);
        const Waste waste =
            measure_waste<Adapter>(desktop ? trace::with_desktop_alignments(trace) : trace, frames);
        return {{"mean_mib", waste.mean_mib},
                {"peak_mib", waste.peak_mib},
                {"driver_ms", waste.driver_ms},
                {"device_allocations", static_cast<double>(waste.device_allocations)}};
    });
}

template <class Adapter>
void add_waste(const CaseRegistrar& registrar) {
    const auto add_variant = [&](const std::string& variant, Frames frames, bool desktop) {
        for (const std::string& name : registrar.suite.list_recorded_traces())
            add_waste_case<Adapter>(registrar, "waste/" + variant + "/recorded", name, frames, desktop);
        for (const char* name : waste_workloads)
            add_waste_case<Adapter>(registrar, "waste/" + variant + "/generated", name, frames, desktop);
    };
    add_variant("reported", Frames::reported, false);
    add_variant("unreported", Frames::unreported, false);
    add_variant("desktop", Frames::reported, true);
}

template <class Adapter>
void add_host_memory(const CaseRegistrar& registrar) {
    for (const std::string workload : {"small-1000", "small-20000", "assets-5000"}) {
        registrar.add("host-memory/" + workload, 1, [workload, &suite = registrar.suite]() -> Metrics {
            const Trace& trace = suite.get_trace(workload);
            HostMeter meter;
            TracePlayer<ResourceCalls<Adapter>> player(trace,
                                                       AdapterOptions{.host_callbacks = &meter.callbacks});
            player.play(trace.warm_up_end);
            return {{"per_allocation_bytes", static_cast<double>(meter.get_live_bytes()) / trace.slot_count}};
        });
    }
}

}  // namespace ashlar::bench
