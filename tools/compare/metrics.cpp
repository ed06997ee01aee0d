#include "compare/metrics.hpp"

#include "support/confidence_interval.hpp"
#include "support/quantile.hpp"

namespace ashlar::tools::compare {
namespace {

using Measured = std::optional<MetricValue>;

Measured to_metric_value(std::uint64_t value) { return MetricValue{static_cast<double>(value)}; }
Measured round_metric_value(double value) { return MetricValue{std::round(value)}; }

/// Rounded to six decimals, which hides floating-point error in the means.
Measured compute_ratio(double dividend, double divisor) {
    return divisor > 0 ? Measured(MetricValue{std::round(dividend / divisor * 1e6) / 1e6}) : std::nullopt;
}

/// The median, minimum and maximum, rounded to 1 / `scale`.
template <class Run, class Select>
Measured aggregate_repeats(const std::vector<Run>& runs, Select select, double scale = 1) {
    std::vector<double> values;
    for (const Run& run : runs) {
        if (const std::optional<double> value = std::invoke(select, run))
            values.push_back(std::round(*value * scale) / scale);
    }
    if (values.empty()) return std::nullopt;
    return MetricValue{compute_quantile(values, 0.5), std::ranges::min(values), std::ranges::max(values)};
}

Measured compute_internal_fragmentation(const Measurements& entry) {
    const MeanBytes& mean = entry.memory.mean;
    return compute_ratio(mean.rounding, mean.live + mean.rounding);
}

Measured compute_external_fragmentation(const Measurements& entry) {
    const MeanBytes& mean = entry.memory.mean;
    return compute_ratio(mean.holes + mean.cached, mean.live + mean.rounding + mean.holes + mean.cached);
}

Measured compute_span_ratio(const Measurements& entry, std::optional<std::uint64_t> span) {
    if (!span) return std::nullopt;
    return compute_ratio(static_cast<double>(*span), static_cast<double>(entry.span_lower_bound));
}

// clang-format off
#define ASHLAR_METRIC(...) [](const Measurements& entry) -> Measured { return __VA_ARGS__; }
#define ASHLAR_REAL_TIME_METRIC(member) \
    ASHLAR_METRIC(aggregate_repeats(entry.real_time_repeats, &RealTimeRun::member, 1e6)), MetricSource::real_driver
constexpr Metric all_metrics[] = {
    {"Memory", "failed", "failed allocations", Unit::count, ASHLAR_METRIC(to_metric_value(entry.memory.count_failures()))},
    {"Memory", "spills", "spilled allocations", Unit::count, ASHLAR_METRIC(to_metric_value(entry.memory.spills.count))},
    {"Memory", "peak_spilled_bytes", "peak spilled", Unit::bytes, ASHLAR_METRIC(to_metric_value(entry.memory.spills.peak_bytes))},
    {"Memory", "mean_live_bytes", "mean live", Unit::bytes, ASHLAR_METRIC(round_metric_value(entry.memory.mean.live))},
    {"Memory", "mean_committed_bytes", "mean committed", Unit::bytes,
     ASHLAR_METRIC(round_metric_value(entry.memory.mean.committed))},
    {"Memory", "committed_per_live", "committed / live", Unit::ratio,
     ASHLAR_METRIC(compute_ratio(entry.memory.mean.committed, entry.memory.mean.live))},
    {"Memory", "peak_live_bytes", "peak live", Unit::bytes, ASHLAR_METRIC(to_metric_value(entry.memory.peak_live_bytes))},
    {"Memory", "peak_committed_bytes", "peak committed", Unit::bytes,
     ASHLAR_METRIC(to_metric_value(entry.memory.driver.peak_committed_bytes))},

    {"Mean waste", "mean_rounding_bytes", "rounding", Unit::bytes, ASHLAR_METRIC(round_metric_value(entry.memory.mean.rounding))},
    {"Mean waste", "mean_hole_bytes", "holes", Unit::bytes, ASHLAR_METRIC(round_metric_value(entry.memory.mean.holes))},
    {"Mean waste", "mean_cached_bytes", "caches", Unit::bytes, ASHLAR_METRIC(round_metric_value(entry.memory.mean.cached))},
    {"Mean waste", "mean_empty_block_bytes", "empty blocks", Unit::bytes,
     ASHLAR_METRIC(round_metric_value(entry.memory.mean.empty_blocks))},

    {"Fragmentation", "internal_fragmentation", "internal", Unit::share, compute_internal_fragmentation},
    {"Fragmentation", "external_fragmentation", "external", Unit::share, compute_external_fragmentation},
    {"Fragmentation", "smallest_span_bytes", "smallest span", Unit::bytes,
     ASHLAR_METRIC(entry.smallest_span ? to_metric_value(*entry.smallest_span) : std::nullopt)},
    {"Fragmentation", "span_per_lower_bound", "span / lower bound", Unit::ratio,
     ASHLAR_METRIC(compute_span_ratio(entry, entry.smallest_span))},
    {"Fragmentation", "offline_span_bytes", "offline span", Unit::bytes,
     ASHLAR_METRIC(entry.offline_span ? to_metric_value(*entry.offline_span) : std::nullopt)},
    {"Fragmentation", "offline_per_lower_bound", "offline / lower bound", Unit::ratio,
     ASHLAR_METRIC(compute_span_ratio(entry, entry.offline_span))},

    {"Defragmentation", "moved_bytes", "would move", Unit::bytes,
     ASHLAR_METRIC(entry.defragmentation ? to_metric_value(entry.defragmentation->moved_bytes) : std::nullopt)},
    {"Defragmentation", "released_bytes", "would release", Unit::bytes,
     ASHLAR_METRIC(entry.defragmentation ? to_metric_value(entry.defragmentation->released_bytes) : std::nullopt)},

    {"Driver and host", "device_allocations", "vkAllocateMemory", Unit::count,
     ASHLAR_METRIC(to_metric_value(entry.memory.driver.allocations))},
    {"Driver and host", "device_frees", "vkFreeMemory", Unit::count, ASHLAR_METRIC(to_metric_value(entry.memory.driver.frees))},
    {"Driver and host", "peak_memory_objects", "peak objects", Unit::count,
     ASHLAR_METRIC(to_metric_value(entry.memory.peak_memory_objects))},
    {"Driver and host", "driver_ms", "driver time", Unit::milliseconds,
     ASHLAR_METRIC(compute_ratio(entry.memory.driver.driver_microseconds, 1000))},
    {"Driver and host", "peak_host_bytes", "host metadata", Unit::bytes,
     ASHLAR_METRIC(entry.memory.peak_host_bytes != 0 ? to_metric_value(entry.memory.peak_host_bytes) : std::nullopt)},

    {"Time per call", "mean_ns", "mean", Unit::nanoseconds, ASHLAR_METRIC(aggregate_repeats(entry.repeats, &TimingRun::mean_ns))},
    {"Time per call", "p50_ns", "p50", Unit::nanoseconds, ASHLAR_METRIC(compute_time_quantile(entry, 0.5))},
    {"Time per call", "p999_ns", "p99.9", Unit::nanoseconds, ASHLAR_METRIC(compute_time_quantile(entry, 0.999))},
    {"Time per call", "max_ns", "maximum", Unit::nanoseconds, ASHLAR_METRIC(compute_time_quantile(entry, 1))},
    {"Time per call", "frame_ns", "end of a frame", Unit::nanoseconds,
     ASHLAR_METRIC(aggregate_repeats(entry.repeats, &TimingRun::frame_ns))},

    {"Real driver", "real_total_ms", "whole trace", Unit::milliseconds, ASHLAR_REAL_TIME_METRIC(total_ms)},
    {"Real driver", "real_slow_frames", "slow frames", Unit::count, ASHLAR_REAL_TIME_METRIC(slow_frame_count)},
    {"Real driver", "real_worst_frame_ms", "worst frame", Unit::milliseconds, ASHLAR_REAL_TIME_METRIC(worst_frame_ms)},
    {"Real driver", "real_failed", "failed allocations", Unit::count, ASHLAR_REAL_TIME_METRIC(failed_count)},
};
#undef ASHLAR_REAL_TIME_METRIC
#undef ASHLAR_METRIC
// clang-format on

}  // namespace

std::span<const Metric> get_metrics() { return all_metrics; }

const Metric& find_metric(std::string_view key) { return *std::ranges::find(all_metrics, key, &Metric::key); }

std::optional<MetricValue> Metric::compute(const Entry& entry) const {
    return average_seeds(entry.get_seed_count(),
                         [&](std::size_t index) { return measure(entry.get_seed(index)); });
}

std::optional<MetricValue> average_seeds(std::size_t seed_count,
                                         const std::function<Measured(std::size_t)>& measure) {
    MetricValue result{.min_value = INFINITY, .max_value = -INFINITY};
    std::vector<double> values;
    for (std::size_t index = 0; index < seed_count; ++index) {
        const Measured sample = measure(index);
        if (!sample) return std::nullopt;
        values.push_back(sample->value);
        result.min_value = std::min(result.min_value, sample->min_value);
        result.max_value = std::max(result.max_value, sample->max_value);
    }
    result.value = compute_mean(values);
    if (seed_count > 1) result.ci95 = std::round(compute_confidence_half_width(values) * 1e6) / 1e6;
    return result;
}

std::vector<std::pair<std::string, std::optional<double>>> list_statistics(std::string_view key,
                                                                           const Measured& mean,
                                                                           bool has_range,
                                                                           const Comparison& comparison) {
    std::vector<std::pair<std::string, std::optional<double>>> statistics;
    const auto add = [&](const char* suffix, auto member) {
        statistics.emplace_back(std::string(key) + suffix,
                                mean ? std::optional<double>((*mean).*member) : std::nullopt);
    };
    add("", &MetricValue::value);
    if (has_range) add("_least", &MetricValue::min_value);
    if (has_range) add("_greatest", &MetricValue::max_value);
    if (comparison.seed_count > 1) add("_ci95", &MetricValue::ci95);
    return statistics;
}

std::optional<MetricValue> compute_time_quantile(const Measurements& entry, double share) {
    const auto index =
        static_cast<std::size_t>(std::ranges::find(timed_quantiles, share) - timed_quantiles.begin());
    return aggregate_repeats(entry.repeats,
                             [index](const TimingRun& run) { return run.quantile_ns.at(index); });
}

}  // namespace ashlar::tools::compare
