#include "report/targets.hpp"

#include <algorithm>
#include <cmath>

namespace ashlar::bench {
namespace {

bool matches_case(const Target& target, const CaseResult& case_result) {
    return (case_result.name + '$').starts_with(target.cases);
}

std::size_t count_cases(const Target& target, const Results& results, const std::string& adapter_name) {
    return static_cast<std::size_t>(std::ranges::count_if(results, [&](const CaseResult& case_result) {
        return matches_case(target, case_result) && case_result.registered_adapters.contains(adapter_name);
    }));
}

std::optional<double> find_reference_value(const Target& target, const Results& results,
                                           const CaseResult& case_result, const std::string& adapter_name) {
    if (target.measure == Measure::absolute) return 1;
    if (target.reference_case.empty())
        return adapter_name == target.reference_adapter_name
                   ? std::nullopt
                   : case_result.find(target.reference_adapter_name, target.metric);
    const auto other = std::ranges::find(results, target.reference_case, &CaseResult::name);
    return other == results.end() ? std::nullopt : other->find(adapter_name, target.metric);
}

double compute_geometric_mean(const std::vector<Measurement>& all, double Measurement::* field) {
    double sum = 0;
    for (const Measurement& measurement : all) sum += std::log(measurement.*field);
    return std::exp(sum / static_cast<double>(all.size()));
}

}  // namespace

bool is_exempt(const Target& target, const Results& results, const std::string& adapter_name) {
    const bool has_cases =
        std::ranges::any_of(results, [&](const CaseResult& each) { return matches_case(target, each); });
    return adapter_name == target.reference_adapter_name ||
           (has_cases && count_cases(target, results, adapter_name) == 0);
}

std::vector<Measurement> collect_measurements(const Target& target, const Results& results,
                                              const std::string& adapter_name) {
    std::vector<Measurement> all;
    for (const CaseResult& case_result : results) {
        const std::optional<double> value = case_result.find(adapter_name, target.metric);
        const std::optional<double> reference =
            find_reference_value(target, results, case_result, adapter_name);
        if (!matches_case(target, case_result) || !value || !reference) continue;
        const double lhs = std::max(*value, target.min_value);
        const double rhs = std::max(*reference, target.min_value);
        all.push_back(
            {case_result.name, lhs, rhs, target.measure == Measure::speedup ? rhs / lhs : lhs / rhs});
    }
    return all;
}

std::optional<TargetResult> evaluate_target(const Target& target, const Results& results,
                                            const std::string& adapter_name) {
    const std::vector<Measurement> all = collect_measurements(target, results, adapter_name);
    if (all.empty()) return std::nullopt;
    const bool more_is_better = target.measure == Measure::speedup;
    const auto [lowest, highest] = std::ranges::minmax(all, {}, &Measurement::score);
    const Measurement mean{"", compute_geometric_mean(all, &Measurement::value),
                           compute_geometric_mean(all, &Measurement::reference),
                           compute_geometric_mean(all, &Measurement::score)};
    const Measurement& worst = more_is_better ? lowest : highest;
    const Measurement& evaluated = target.aggregation == Aggregation::mean ? mean : worst;
    return TargetResult{evaluated, all.size(), count_cases(target, results, adapter_name),
                        more_is_better ? evaluated.score >= target.limit : evaluated.score <= target.limit};
}

}  // namespace ashlar::bench
