// The metrics that the text, CSV, JSON and HTML reports all iterate over.
#pragma once

#include "compare/compare.hpp"

#include <functional>

namespace ashlar::tools::compare {

enum class Unit : std::uint8_t { count, bytes, share, ratio, milliseconds, nanoseconds };

inline constexpr std::array<std::string_view, 6> unit_names{"count", "bytes",        "share",
                                                            "ratio", "milliseconds", "nanoseconds"};

struct MetricValue {
    /// The mean over the seeds. For a timed metric, each seed's value is the median over the repeats.
    double value = 0;
    // Over all seeds and repeats.
    double min_value = value;
    double max_value = value;
    /// The half-width of the mean's 95% confidence interval, if there are several seeds.
    std::optional<double> ci95;
};

enum class MetricSource : std::uint8_t { deterministic, call_timing, real_driver };

struct Metric {
    std::string_view group;
    std::string_view key;
    std::string_view label;
    Unit unit;
    /// Returns nullopt if the metric does not apply.
    std::optional<MetricValue> (*measure)(const Measurements&);
    MetricSource source = unit == Unit::nanoseconds ? MetricSource::call_timing : MetricSource::deterministic;

    /// Over the entry's seeds.
    std::optional<MetricValue> compute(const Entry& entry) const;
    /// Only these vary from run to run.
    bool is_timed() const { return source != MetricSource::deterministic; }
    bool is_measured_in(const Comparison& comparison) const {
        return source == MetricSource::real_driver ? comparison.has_real_time
                                                   : !is_timed() || comparison.repeats != 0;
    }
};

std::span<const Metric> get_metrics();
/// `key` must exist.
const Metric& find_metric(std::string_view key);

/// Combines the results of `measure` for each index below `seed_count`. Returns nullopt if any is.
std::optional<MetricValue> average_seeds(
    std::size_t seed_count, const std::function<std::optional<MetricValue>(std::size_t)>& measure);

/// The JSON keys or CSV columns of one metric: `key`, `KEY_least` and `KEY_greatest` if `has_range`, and
/// `KEY_ci95` if the comparison has several seeds.
std::vector<std::pair<std::string, std::optional<double>>> list_statistics(
    std::string_view key, const std::optional<MetricValue>& mean, bool has_range,
    const Comparison& comparison);

/// The call-time quantile for `share`, which must be one of `timed_quantiles`.
std::optional<MetricValue> compute_time_quantile(const Measurements& entry, double share);

}  // namespace ashlar::tools::compare
