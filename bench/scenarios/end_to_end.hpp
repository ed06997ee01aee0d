// Whole traces, driver included: on the real device, and in a deterministic model of NVIDIA's.
#pragma once

#include "adapters/waste_measurement.hpp"
#include "cases/cases.hpp"
#include "harness/end_to_end.hpp"

#include <iostream>

namespace ashlar::bench {

template <class Adapter>
void add_end_to_end(const CaseRegistrar& registrar) {
    Suite& suite = registrar.suite;
    const auto add_model_case = [&](const std::string& case_name, const std::string& trace_name) {
        registrar.add(model_replay_prefix + case_name, 1, [trace_name, &suite] {
            const ZeroCostDevice device(make_nvidia_options());
            return measure_end_to_end<Adapter>(suite.get_trace(trace_name), device, TimeSource::cost_model);
        });
    };
    const auto add_both_cases = [&](const std::string& case_name, const std::string& trace_name, int rounds) {
        registrar.add(real_replay_prefix + case_name, rounds, [trace_name, &suite] {
            const Trace& trace = suite.get_trace(trace_name);
            const VkPhysicalDeviceMemoryProperties& memory = suite.get_real_device().memory;
            if (compute_peak_live_bytes(trace) >
                std::ranges::max(std::span(memory.memoryHeaps, memory.memoryHeapCount), {},
                                 &VkMemoryHeap::size)
                    .size) {
                std::cerr << trace_name << " is skipped: its live bytes exceed the device's largest heap\n";
                return Metrics{};
            }
            return measure_end_to_end<Adapter>(trace, suite.get_real_device(), TimeSource::wall_clock);
        });
        add_model_case(case_name, trace_name);
    };

    for (const std::string& name : suite.list_recorded_traces()) add_both_cases("games/" + name, name, 5);
    for (const std::string& name : suite.list_recorded_traces("ml")) add_both_cases(name, name, 3);
    for (const std::string& file : suite.settings.trace_files) add_both_cases("files/" + file, file, 5);
    for (const std::string name : waste_workloads) add_model_case("generated/" + name, name);
}

}  // namespace ashlar::bench
