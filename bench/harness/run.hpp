#pragma once

#include "harness/suite.hpp"

#include <optional>
#include <set>

namespace ashlar::bench {

struct CaseResult {
    std::string name;
    /// By adapter, each metric's median over the rounds. Empty if the case was filtered out or failed.
    std::map<std::string, Metrics> metrics_by_adapter;
    std::string error;
    /// The adapters that are registered for this case, whether or not it ran.
    std::set<std::string> registered_adapters;

    std::optional<double> find(const std::string& adapter_name, const std::string& metric) const {
        if (!metrics_by_adapter.contains(adapter_name) ||
            !metrics_by_adapter.at(adapter_name).contains(metric))
            return std::nullopt;
        return metrics_by_adapter.at(adapter_name).at(metric);
    }
};

/// One for each case of the suite, in its order.
using Results = std::vector<CaseResult>;

/// Runs the cases whose names contain a match of `filter`, each as a Google Benchmark whose iterations are
/// its rounds. Progress goes to stderr, and Google Benchmark's JSON to `json` unless that is empty.
Results run_cases(const Suite& suite, const std::string& filter, const std::filesystem::path& json);

}  // namespace ashlar::bench
