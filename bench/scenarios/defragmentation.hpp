// Planning moves, after half of a warmed-up workload was freed at random.
#pragma once

#include "adapters/waste_measurement.hpp"
#include "cases/cases.hpp"
#include "harness/suite.hpp"
#include "harness/timing.hpp"
#include "trace/random.hpp"

#include <optional>

namespace ashlar::bench {

/// Ashlar's `Compactor` would create and bind each replacement resource, which VMA leaves to its caller. For
/// equal work, the native adapter allocates only the memory.
template <class Adapter>
struct MovableCalls : ResourceCalls<Adapter> {
    MovableCalls() : ResourceCalls<Adapter>({.movable = true}) {}

    void allocate(typename Adapter::Resource& handle, const Event& event) {
        if constexpr (requires { &Adapter::allocate_without_resource; }) {
            this->adapter.allocate_without_resource(handle, event);
        } else {
            ResourceCalls<Adapter>::allocate(handle, event);
        }
    }
};

template <class Adapter>
struct FragmentedHeap {
    FragmentedHeap(Suite& suite, const std::string& workload) : player(suite.get_trace(workload)) {
        player.play(suite.get_trace(workload).warm_up_end);
        trace::Random random(suite.settings.seed);
        for (const Event& event : player.list_live_events()) {
            if (random.below(2) == 0) {
                player.free(event);
            } else {
                live_mib += static_cast<double>(event.size) / mebibyte;
            }
        }
    }

    double get_committed_mib() const {
        return static_cast<double>(player.calls.device.get_counters().committed_bytes) / mebibyte;
    }

    /// Runs passes without limits until the adapter is done, and returns the bytes moved.
    std::uint64_t compact() { return defragment_fully(player.calls.adapter); }

    TracePlayer<MovableCalls<Adapter>> player;
    double live_mib = 0;
};

template <class Adapter>
Metrics time_compaction(Suite& suite, const std::string& workload) {
    FragmentedHeap<Adapter> heap(suite, workload);
    const double before = heap.get_committed_mib();
    double moved = 0;
    const double ns = measure_wall_ns([&] { moved = static_cast<double>(heap.compact()) / mebibyte; });
    const double released = before - heap.get_committed_mib();
    return {{"planning_ms", ns / 1e6},
            {"moved_mib", moved},
            {"released_mib", released},
            {"moved_per_released", moved / released},
            {"waste_left_mib", heap.get_committed_mib() - heap.live_mib}};
}

/// Times the planning of each pass of 64 moves among 100,000 allocations, until the run ends or 1/3 s has
/// passed.
template <class Adapter>
Metrics time_steps(Suite& suite) {
    FragmentedHeap<Adapter> heap(suite, "small-200000");
    std::optional<typename Adapter::Compaction> compaction;
    std::vector<double> steps;
    double spent_ns = 0;
    do {
        const double ns = measure_wall_ns([&] {
            if (!compaction) compaction.emplace(heap.player.calls.adapter, 64);
            compaction->begin_pass();
        });
        steps.push_back(ns / 1000);
        spent_ns += ns;
    } while (compaction->end_pass() && spent_ns < 1e9 / 3);
    compaction->finish();
    return {{"first_us", steps.front()},
            {"median_us", compute_quantile(steps, 0.5)},
            {"worst_us", compute_quantile(steps, 1)}};
}

template <class Adapter>
void add_defragmentation(const CaseRegistrar& registrar) {
    Suite& suite = registrar.suite;
    const auto add = [&](const std::string& workload, int rounds) {
        registrar.add("defragment/" + workload, rounds,
                      [&suite, workload] { return time_compaction<Adapter>(suite, workload); });
    };
    add("assets-5000", 9);
    add("small-30000", 3);
    // VMA needs up to a minute for each of these, and only the first has a target that depends on it.
    const bool is_vma = registrar.adapter_name == vma_adapter_name;
    if (!is_vma || !suite.settings.quick) add("small-100000", 1);
    if (is_vma) return;
    registrar.add("defragment-step/64-of-100000", 5, [&suite] { return time_steps<Adapter>(suite); });
}

}  // namespace ashlar::bench
