// Allocating and freeing on one thread, with a driver that costs nothing.
#pragma once

#include "adapters/trace_player.hpp"
#include "cases/cases.hpp"
#include "harness/instructions.hpp"
#include "harness/timing.hpp"
#include "trace/transforms.hpp"

#include <array>

namespace ashlar::bench {

inline constexpr std::array speed_workloads{"small-1000", "small-100000", "assets-5000", "frames",
                                            "streaming"};
/// Exceeds the sum of all allocations of a workload, as linear placement requires.
inline constexpr std::uint64_t virtual_block_size = std::uint64_t{1} << 40;

/// The part of a generated workload that is timed, in events.
struct EventWindow {
    std::size_t begin = 0;
    std::size_t round = 40'000;
};

/// An allocation and a free are one pair.
inline double count_pairs(std::span<const Event> events) {
    const auto calls =
        std::ranges::count_if(events, [](const Event& event) { return event.op != Op::frame; });
    return static_cast<double>(calls) / 2;
}

template <class Calls>
Metrics time_events(TracePlayer<Calls>& player, std::size_t count) {
    const double ns = measure_wall_ns([&] { player.play(count); });
    return {{"pair_ns", ns / count_pairs(player.get_played_events().last(count))}};
}

/// The `count` events after the first `skipped`.
template <class Calls, class... Arguments>
CountedWork make_counted_work(const Trace& trace, std::size_t skipped, std::size_t count,
                              const Arguments&... arguments) {
    const auto player = std::make_shared<TracePlayer<Calls>>(trace, arguments...);
    player->play(skipped);
    return [=, pairs = count_pairs(player->get_remaining_events().first(count))] {
        player->play(count);
        return pairs;
    };
}

/// Each round times the next window of a workload. When the events run out, a new allocator is warmed up.
template <class Calls, class... Arguments>
void add_steady_state_case(const CaseRegistrar& registrar, const std::string& group,
                           const std::string& workload, EventWindow (*get_window)(const Trace&),
                           Arguments... arguments) {
    Suite& suite = registrar.suite;
    const auto prepare = [=, &suite]() -> Round {
        const Trace& trace = suite.get_trace(workload);
        const EventWindow window = get_window(trace);
        return [=, &trace, player = std::shared_ptr<TracePlayer<Calls>>()]() mutable -> Metrics {
            if (!player || player->get_remaining_events().size() < window.round) {
                player.reset();
                player = std::make_shared<TracePlayer<Calls>>(trace, arguments...);
                player->play(window.begin);
            }
            return time_events(*player, window.round);
        };
    };
    const int rounds = workload == "small-100000" ? 9 : 27;  // More would need a second, slow warm-up.
    suite.add(group + '/' + workload, rounds, {registrar.adapter_name, prepare});
    add_instruction_variant(registrar, group + '/' + workload, "pair_instructions", [=, &suite] {
        const Trace& trace = suite.get_trace(workload);
        const EventWindow window = get_window(trace);
        return make_counted_work<Calls>(trace, window.begin, window.round, arguments...);
    });
}

inline EventWindow get_steady_state_window(const Trace& trace) { return {trace.warm_up_end}; }

/// VMA needs minutes for 100,000 raw allocations with its default strategy. So they use `MIN_TIME`, untimed,
/// and only short rounds follow.
inline EventWindow get_post_fill_window(const Trace& trace) {
    return {trace.slot_count + std::size_t{1000}, 400};
}

/// A whole trace through a new allocator, which is created and destroyed outside the timing.
template <class Adapter>
void add_cold_start(const CaseRegistrar& registrar, const std::string& name) {
    const auto load = [name, &suite = registrar.suite] {
        return std::make_shared<const Trace>(trace::with_final_frees(suite.get_trace(name)));
    };
    registrar.add("cold/" + name, 21, load, [](const Trace& trace) {
        TracePlayer<ResourceCalls<Adapter>> player(trace);
        return time_events(player, trace.events.size());
    });
    add_instruction_variant(registrar, "cold/" + name, "pair_instructions", [load]() -> CountedWork {
        const auto trace = load();
        // The player's destructor reads the trace, and std::pair destroys the player first.
        return [kept = std::pair(trace, make_counted_work<ResourceCalls<Adapter>>(
                                            *trace, 0, trace->events.size()))] { return kept.second(); };
    });
}

template <class Adapter>
void add_speed(const CaseRegistrar& registrar) {
    for (const char* workload : speed_workloads)
        add_steady_state_case<ResourceCalls<Adapter>>(registrar, "create", workload, get_steady_state_window);
    for (const std::string& name : registrar.suite.list_recorded_traces())
        add_cold_start<Adapter>(registrar, name);
    for (const std::string workload : speed_workloads) {
        const std::size_t min_time_count = workload == "small-100000" ? 100'000 : 0;
        add_steady_state_case<RawCalls<Adapter>>(
            registrar, "raw", workload, min_time_count > 0 ? get_post_fill_window : get_steady_state_window,
            min_time_count);
    }
}

template <class Adapter>
void add_pools(const CaseRegistrar& registrar) {
    const auto add = [&](const char* group, const char* workload, PoolKind kind) {
        add_steady_state_case<ResourceCalls<Adapter>>(registrar, group, workload, get_steady_state_window,
                                                      AdapterOptions{.pool = kind});
    };
    for (const char* workload : {"small-1000", "assets-5000"}) {
        add("pool/general", workload, PoolKind::general);
        if constexpr (Adapter::has_buddy_pools) add("pool/buddy", workload, PoolKind::buddy);
        // VMA 3 has no buddy algorithm, so its general pool is the peer.
        if (registrar.adapter_name == vma_adapter_name) add("pool/buddy", workload, PoolKind::general);
    }
    add("pool/linear", "frames", PoolKind::ring);
}

template <class Calls, class... Arguments>
void add_virtual_block(const CaseRegistrar& registrar, Arguments... arguments) {
    for (const char* workload : speed_workloads)
        add_steady_state_case<Calls>(registrar, "virtual", workload, get_steady_state_window, arguments...);
}

}  // namespace ashlar::bench
