// Scaling with the allocation count. It counts instructions, because at these sizes time mostly measures
// cache misses.
#pragma once

#include "harness/instructions.hpp"
#include "scenarios/defragmentation.hpp"
#include "scenarios/speed.hpp"

#include <cmath>

namespace ashlar::bench {

template <class Adapter>
void add_call_growth(const CaseRegistrar& registrar, const std::string& live) {
    add_instruction_case(
        registrar, "growth/calls/" + live, "pair_instructions", [live, &suite = registrar.suite] {
            const Trace& trace = suite.get_trace("small-" + live);
            return make_counted_work<ResourceCalls<Adapter>>(trace, trace.warm_up_end, 100'000);
        });
}

template <class Adapter>
void add_planning_growth(const CaseRegistrar& registrar, const std::string& live) {
    add_instruction_case(registrar, "growth/planning/" + live, "per_n_log_n_instructions",
                         [live, &suite = registrar.suite]() -> CountedWork {
                             return [n = std::stod(live), heap = std::make_shared<FragmentedHeap<Adapter>>(
                                                              suite, "small-" + live)] {
                                 heap->compact();
                                 return n * std::log2(n);
                             };
                         });
}

/// 100 GiB of assets. The heap is larger, so that they stay within its budget.
template <class Adapter>
Metrics fill_large_heap(Suite& suite) {
    constexpr std::uint64_t gibibyte = 1 << 30;
    const std::vector<Event>& assets = suite.get_trace("assets-200000").events;
    Trace filling;
    for (std::uint64_t live = 0; live < 100 * gibibyte; live += filling.events.back().size)
        filling.events.push_back(assets.at(filling.slot_count++));

    TracePlayer<ResourceCalls<Adapter>> player(filling, AdapterOptions{},
                                               ZeroCostOptions{.device_heap = 160 * gibibyte});
    player.play(filling.events.size());
    return {{"memory_objects", static_cast<double>(player.calls.device.get_counters().live_objects())}};
}

template <class Adapter>
void add_growth(const CaseRegistrar& registrar) {
    if (registrar.adapter_name == vma_adapter_name)
        return;  // It is slow at these sizes, and no target refers to it.
    Suite& suite = registrar.suite;
    registrar.add("growth/100-gib", 1, [&suite] { return fill_large_heap<Adapter>(suite); });
    if (suite.settings.quick) return;
    add_call_growth<Adapter>(registrar, "1000");
    add_call_growth<Adapter>(registrar, "1000000");
    add_planning_growth<Adapter>(registrar, "10000");
    add_planning_growth<Adapter>(registrar, "1000000");
}

}  // namespace ashlar::bench
