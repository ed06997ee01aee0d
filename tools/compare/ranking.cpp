#include "compare/ranking.hpp"

namespace ashlar::tools::compare {
namespace {

/// Sorts by `cost`, and ranks the rows that have one. Equal costs share a rank.
template <class Row, class Cost>
void rank_by(std::vector<Row>& rows, Cost cost) {
    std::ranges::stable_sort(rows, {}, [&](const Row& row) { return cost(row).value_or(INFINITY); });
    for (unsigned index = 0; index < rows.size() && cost(rows[index]); ++index) {
        const bool is_tied = index > 0 && cost(rows[index]) == cost(rows[index - 1]);
        rows[index].rank = is_tied ? rows[index - 1].rank : index + 1;
    }
}

/// The mean, over the seeds, of the geometric mean over `entries`.
std::optional<MetricValue> compute_geometric_mean(const std::vector<const Entry*>& entries,
                                                  std::string_view key, std::size_t seed_count) {
    const Metric& metric = find_metric(key);
    return average_seeds(seed_count, [&](std::size_t seed_index) -> std::optional<MetricValue> {
        double product = 1;
        for (const Entry* entry : entries) {
            const std::optional<MetricValue> metric_value = metric.measure(entry->get_seed(seed_index));
            if (!metric_value) return std::nullopt;
            product *= std::pow(metric_value->value, 1 / static_cast<double>(entries.size()));
        }
        return MetricValue{product};
    });
}

RankingEntry summarize_entries(const std::vector<const Entry*>& entries, std::size_t seed_count) {
    RankingEntry row{.algorithm = entries[0]->algorithm,
                     .allocator = entries[0]->allocator,
                     .is_baseline = entries[0]->is_baseline,
                     .committed_per_live = compute_geometric_mean(entries, "committed_per_live", seed_count),
                     .driver_ms = compute_geometric_mean(entries, "driver_ms", seed_count),
                     .p50_ns = compute_geometric_mean(entries, "p50_ns", seed_count),
                     .real_total_ms = compute_geometric_mean(entries, "real_total_ms", seed_count)};
    for (const Entry* entry : entries) {
        row.failed += entry->count_worst_failures();
        for (std::size_t index = 0; index < entry->get_seed_count(); ++index)
            row.peak_spilled_bytes =
                std::max(row.peak_spilled_bytes, entry->get_seed(index).memory.spills.peak_bytes);
    }
    return row;
}

/// Memory and time. A row with failures has done less work, so it has no comparable costs.
std::optional<std::pair<double, double>> get_costs(const RankingEntry& row) {
    if (row.failed != 0 || !row.committed_per_live || !row.get_time_ms()) return std::nullopt;
    return std::pair(row.committed_per_live->value, row.get_time_ms()->value);
}

void mark_pareto_front(std::vector<RankingEntry>& rows) {
    for (RankingEntry& row : rows) {
        const auto costs = get_costs(row);
        row.is_pareto_optimal = costs && std::ranges::none_of(rows, [&](const RankingEntry& other) {
                                    const auto other_costs = get_costs(other);
                                    return other_costs && other_costs != costs &&
                                           other_costs->first <= costs->first &&
                                           other_costs->second <= costs->second;
                                });
    }
}

}  // namespace

void rank_entries(std::vector<Entry>& entries) {
    rank_by(entries, [](const Entry& entry) -> std::optional<double> {
        if (entry.is_baseline || entry.count_worst_failures() != 0) return std::nullopt;
        return find_metric("mean_committed_bytes").compute(entry)->value;
    });
}

std::vector<RankingEntry> compute_ranking(const Comparison& comparison, RankingOrder order) {
    std::map<std::string, std::vector<const Entry*>> entries_by_algorithm;
    for (const TraceComparison& trace : comparison.traces) {
        for (const Entry& entry : trace.entries) entries_by_algorithm[entry.algorithm].push_back(&entry);
    }
    std::vector<RankingEntry> rows;
    for (const Entry& first : comparison.traces.front().entries)
        rows.push_back(summarize_entries(entries_by_algorithm[first.algorithm], comparison.seed_count));
    mark_pareto_front(rows);
    rank_by(rows, [](const RankingEntry& row) {
        return row.is_baseline ? std::nullopt
                               : get_costs(row).transform([](auto costs) { return costs.first; });
    });
    if (order == RankingOrder::time) {
        std::ranges::stable_sort(rows, {}, [](const RankingEntry& row) {
            return get_costs(row).transform([](auto costs) { return costs.second; }).value_or(INFINITY);
        });
    }
    return rows;
}

}  // namespace ashlar::tools::compare
