// The performance targets, and their evaluation against the results.
#pragma once

#include "cases/cases.hpp"
#include "harness/run.hpp"

#include <array>
#include <optional>

namespace ashlar::bench {

enum class Measure : std::uint8_t {
    speedup,   ///< reference / value >= limit
    share,     ///< value / reference <= limit
    absolute,  ///< value <= limit
};

enum class Aggregation : std::uint8_t { mean, each };

struct Target {
    std::string description;
    /// A prefix of the case names, or with a final `$` a whole name.
    std::string cases;
    std::string metric;
    Measure measure = Measure::speedup;
    double limit = 1;
    Aggregation aggregation = Aggregation::each;
    /// The reference is this adapter's value in the same case or, if `reference_case` is set, the evaluated
    /// adapter's value in that case.
    std::string reference_adapter_name = vma_adapter_name;
    std::string reference_case;
    /// Smaller values are raised to this, so that a count of zero does not decide a geometric mean.
    double min_value = 0;
};

struct Section {
    std::string title;
    std::vector<Target> targets;
};

/// The adapters that targets apply to.
inline constexpr std::array ashlar_adapter_names{native_adapter_name, drop_in_adapter_name};

/// A target that was set for one vendor's driver covers no case on another's.
std::vector<Section> make_target_sections(std::uint32_t vendor);

/// The targets of the end-to-end cases whose names start with `prefix`.
std::vector<Target> make_end_to_end_targets(const std::string& prefix);

/// One case of a target, or the geometric mean of several.
struct Measurement {
    std::string name;
    double value = 0;
    double reference = 1;
    /// What the limit applies to.
    double score = 0;
};

struct TargetResult : Measurement {
    std::size_t measured_count = 0;
    std::size_t cases = 0;
    bool is_met = false;
};

/// Whether `adapter_name` is the target's reference, or is registered for none of its cases.
bool is_exempt(const Target& target, const Results& results, const std::string& adapter_name);
std::vector<Measurement> collect_measurements(const Target& target, const Results& results,
                                              const std::string& adapter_name);
/// Evaluates the mean or the worst measurement. Returns nullopt if there is none.
std::optional<TargetResult> evaluate_target(const Target& target, const Results& results,
                                            const std::string& adapter_name);

}  // namespace ashlar::bench
