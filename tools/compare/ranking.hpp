#pragma once

#include "compare/metrics.hpp"

namespace ashlar::tools::compare {

/// The results of one configuration over all traces and devices.
struct RankingEntry {
    std::string algorithm;
    std::string allocator;
    bool is_baseline = false;
    std::optional<unsigned> rank;  ///< By `committed_per_live`.
    /// It has no failures, and no other such row is better in memory or in time without being worse in the
    /// other.
    bool is_pareto_optimal = false;
    std::uint64_t failed = 0;              ///< The sum over all runs.
    std::uint64_t peak_spilled_bytes = 0;  ///< The maximum over all runs.
    // Geometric means over the traces and devices; nullopt if any lacks the metric.
    std::optional<MetricValue> committed_per_live;
    std::optional<MetricValue> driver_ms;
    std::optional<MetricValue> p50_ns;
    std::optional<MetricValue> real_total_ms;

    /// The measured time if there is one, else the modelled time.
    const std::optional<MetricValue>& get_time_ms() const {
        return real_total_ms ? real_total_ms : driver_ms;
    }
};

enum class RankingOrder : std::uint8_t { memory, time };

/// Best first.
std::vector<RankingEntry> compute_ranking(const Comparison& comparison,
                                          RankingOrder order = RankingOrder::memory);

/// Sorts `entries` by mean committed bytes, and sets their ranks.
void rank_entries(std::vector<Entry>& entries);

}  // namespace ashlar::tools::compare
