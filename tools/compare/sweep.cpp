#include "compare/sweep.hpp"

#include "compare/ranking.hpp"
#include "plugin/plugin_scope.hpp"
#include "support/parallel_for.hpp"

#include <format>
#include <mutex>

namespace ashlar::tools::compare {
namespace {

constexpr std::uint64_t max_run_count = 100'000;
/// About how many times the measurements that are not timed play a trace.
constexpr std::uint64_t untimed_play_count = 15;

/// One trace on one device, with one seed.
struct Case {
    const SweepTrace& source;
    const SweepDevice& device;
    TraceComparison& result;
    std::size_t seed_index = 0;

    std::shared_ptr<const trace::Trace> load_trace() const {
        return seed_index == 0 ? source.trace
                               : std::make_shared<const trace::Trace>(source.generate(seed_index + 1));
    }
};

class SweepRunner {
public:
    SweepRunner(const Sweep& sweep, const std::function<void(double, std::uint64_t)>& on_progress)
        : sweep_(sweep), on_progress_(on_progress) {}

    Comparison run() {
        list_cases();
        if (sweep_.with_maps) build_timelines();
        for_each_run([&](const Case& run_case, std::size_t index) { measure_untimed(run_case, index); });
        run_in_parallel(cases_.size(), sweep_.thread_count,
                        [&](std::size_t index) { add_offline_span(cases_[index]); });
        // Timed runs come last and one at a time, so that they don't compete for caches and cores.
        if (sweep_.repeats != 0)
            std::ranges::for_each(cases_, std::bind_front(&SweepRunner::measure_times, this));
        for (TraceComparison& trace : comparison_.traces) rank_entries(trace.entries);
        return std::move(comparison_);
    }

private:
    void list_cases() {
        const std::size_t configuration_count = sweep_.configurations.size();
        comparison_.traces.reserve(sweep_.traces.size() * sweep_.devices.size());  // `cases_` refers to them.
        for (const SweepDevice& device : sweep_.devices) {
            comparison_.devices.push_back(device.name);
            for (const SweepTrace& source : sweep_.traces) {
                const std::size_t seed_count = source.generate ? sweep_.seed_count : 1;
                if ((cases_.size() + seed_count) * configuration_count > max_run_count) {
                    throw std::invalid_argument(std::format(
                        "the product of traces, seeds, devices and configurations exceeds {} runs",
                        max_run_count));
                }
                TraceComparison& result = add_result(source, device, seed_count);
                for (std::size_t index = 0; index < seed_count; ++index)
                    cases_.push_back({source, device, result, index});
                const std::uint64_t play_count =
                    untimed_play_count + sweep_.repeats * (sweep_.real_device ? 2 : 1);
                total_events_ += result.summary.events * play_count * seed_count * configuration_count;
            }
        }
    }

    TraceComparison& add_result(const SweepTrace& source, const SweepDevice& device, std::size_t seed_count) {
        TraceComparison& result = comparison_.traces.emplace_back(
            source.name, device.name, summarize_trace(*source.trace), compute_live_curve(*source.trace));
        if (result.summary.allocations == 0)
            throw std::invalid_argument(source.name + ": has no allocation to compare");
        for (const AllocatorConfiguration& configuration : sweep_.configurations) {
            result.entries.push_back({{},
                                      configuration.name,
                                      configuration.allocator,
                                      configuration.parameters,
                                      configuration.is_baseline()});
            result.entries.back().later_seeds.resize(seed_count - 1);
        }
        return result;
    }

    /// Calls `measure` in parallel with each case and each configuration's index.
    void for_each_run(const std::function<void(const Case&, std::size_t)>& measure) const {
        const std::size_t count = sweep_.configurations.size();
        run_in_parallel(cases_.size() * count, sweep_.thread_count, [&](std::size_t task) {
            run_in_plugin_scope(sweep_.configurations[task % count].plugin.get(),
                                [&] { measure(cases_[task / count], task % count); });
        });
    }

    /// A timeline has a snapshot at each configuration's peak of committed bytes, which takes a run to find.
    void build_timelines() {
        for_each_run([&](const Case& run_case, std::size_t index) {
            if (run_case.seed_index != 0) return;
            run_case.result.entries[index].memory = measure_memory(
                *run_case.source.trace, {}, sweep_.configurations[index], run_case.device.options);
        });
        for (const Case& run_case : cases_) {
            if (run_case.seed_index != 0) continue;
            std::set<std::uint64_t> peak_events;
            for (const Entry& entry : run_case.result.entries)
                peak_events.insert(entry.memory.peak_committed_event);
            peak_events.erase(0);  // Every allocation failed.
            run_case.result.timeline = build_timeline(*run_case.source.trace, peak_events);
        }
    }

    void measure_untimed(const Case& run_case, std::size_t index) {
        const AllocatorConfiguration& configuration = sweep_.configurations[index];
        const auto trace = run_case.load_trace();
        const Timeline no_timeline;
        const Timeline& timeline = run_case.seed_index == 0 ? run_case.result.timeline : no_timeline;
        run_case.result.entries[index].get_seed(run_case.seed_index) = {
            .memory = measure_memory(*trace, timeline, configuration, run_case.device.options),
            .defragmentation = measure_defragmentation(*trace, configuration, run_case.device.options),
            .smallest_span = find_smallest_span(*trace, configuration),
            .span_lower_bound = summarize_trace(*trace).peak_live_bytes};
        report_progress(run_case, untimed_play_count);
    }

    static void add_offline_span(const Case& run_case) {
        const std::optional<std::uint64_t> span = find_offline_span(*run_case.load_trace());
        for (Entry& entry : run_case.result.entries) entry.get_seed(run_case.seed_index).offline_span = span;
    }

    /// The configurations are interleaved, so that changes in machine load affect all of them.
    void measure_times(const Case& run_case) {
        const auto trace = run_case.load_trace();
        for (unsigned repeat = 0; repeat < sweep_.repeats; ++repeat) {
            for (std::size_t index = 0; const AllocatorConfiguration& configuration : sweep_.configurations) {
                Measurements& measurements = run_case.result.entries[index++].get_seed(run_case.seed_index);
                run_in_plugin_scope(configuration.plugin.get(), [&] {
                    if (const auto run = measure_call_times(*trace, configuration, run_case.device.options))
                        measurements.repeats.push_back(*run);
                    if (sweep_.real_device)
                        measurements.real_time_repeats.push_back(
                            measure_real_time(*trace, configuration, *sweep_.real_device));
                });
                report_progress(run_case, sweep_.real_device ? 2 : 1);
            }
        }
    }

    void report_progress(const Case& run_case, std::uint64_t play_count) {
        const std::scoped_lock lock(progress_mutex_);
        played_events_ += run_case.result.summary.events * play_count;
        on_progress_(static_cast<double>(played_events_) / static_cast<double>(total_events_),
                     played_events_);
    }

    const Sweep& sweep_;
    const std::function<void(double, std::uint64_t)>& on_progress_;
    Comparison comparison_{.repeats = sweep_.repeats,
                           .seed_count = sweep_.seed_count,
                           .has_real_time = sweep_.real_device != nullptr};
    std::vector<Case> cases_;
    std::mutex progress_mutex_;
    std::uint64_t total_events_ = 0;
    std::uint64_t played_events_ = 0;
};

}  // namespace

ZeroCostOptions to_zero_cost_options(const DeviceLayout& layout) {
    const DeviceLimits& limits = layout.limits;
    return {.max_memory_objects = static_cast<std::uint32_t>(limits.max_memory_allocation_count),
            .profile = {.type = layout.device_type,
                        .memory = layout.get_memory_properties(),
                        .linear_types = layout.get_linear_types(),
                        .optimal_types = layout.get_optimal_types(),
                        .buffer_image_granularity = limits.buffer_image_granularity,
                        .non_coherent_atom_size = limits.non_coherent_atom_size,
                        .max_allocation_size = limits.max_memory_allocation_size}};
}

Comparison run_sweep(const Sweep& sweep, const std::function<void(double, std::uint64_t)>& on_progress) {
    return SweepRunner(sweep, on_progress).run();
}

}  // namespace ashlar::tools::compare
