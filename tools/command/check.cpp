#include "command/check.hpp"

#include "command/allocators.hpp"
#include "command/compare_text.hpp"
#include "command/output_file.hpp"
#include "command/sweep_inputs.hpp"
#include "json/json_field.hpp"
#include "plugin/plugin_scope.hpp"
#include "support/join.hpp"
#include "support/text_table.hpp"

#include <charconv>
#include <iostream>

namespace ashlar::tools::command {
namespace {

constexpr std::uint64_t baseline_format_version = 1;
constexpr std::size_t max_baseline_bytes = 64 * kib;
constexpr std::array gated_keys{"peak_live_bytes",
                                "peak_committed_bytes",
                                "device_allocations",
                                "device_frees",
                                "spills",
                                "peak_spilled_bytes",
                                "failed"};

struct Baseline {
    std::string device;
    std::string algorithm;
    std::array<std::uint64_t, gated_keys.size()> values{};
};

/// In percent. A bare number is ambiguous, since 0.02 may be a fraction.
double parse_tolerance(std::string_view text) {
    double percent = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), percent);
    const std::string_view unit(end, text.data() + text.size());
    if (error == std::errc() && std::isfinite(percent) && percent >= 0 && (unit == "%" || text == "0"))
        return percent;
    throw std::runtime_error(std::format("--tolerance: '{}' is not a percentage such as 2% or 0.5%", text));
}

Baseline read_baseline(const std::filesystem::path& file) {
    if (!exists(file)) throw std::runtime_error(file.string() + ": does not exist; --update creates it");
    try {
        const Json json = parse_limited_json(read_json_text(file, max_baseline_bytes), max_baseline_bytes, 4);
        const JsonField root{json, ""};
        const JsonField version = root.at("ashlar_baseline");
        version.expect(version.get_number() == baseline_format_version,
                       std::to_string(baseline_format_version));
        Baseline baseline{root.at("device").get_string(), root.at("algorithm").get_string()};
        for (std::size_t index = 0; index < gated_keys.size(); ++index)
            baseline.values[index] = root.at(gated_keys[index]).get_number();
        return baseline;
    } catch (const JsonError& error) {
        throw std::runtime_error(std::format("{}: {}", file.string(), error.what()));
    }
}

void write_baseline(std::ostream& out, const Baseline& baseline) {
    nlohmann::ordered_json root{{"ashlar_baseline", baseline_format_version},
                                {"device", baseline.device},
                                {"algorithm", baseline.algorithm}};
    for (std::size_t index = 0; index < gated_keys.size(); ++index)
        root[gated_keys[index]] = baseline.values[index];
    out << root.dump(2, ' ', false, Json::error_handler_t::replace) << '\n';
}

/// A baseline with a merge conflict may be replaced, but a trace or a layout that was named by mistake may
/// not.
void check_baseline_is_replaceable(const std::filesystem::path& file) {
    if (!is_regular_file(file) || is_empty(file)) return;
    if (file_size(file) > max_baseline_bytes ||
        !read_json_text(file, max_baseline_bytes).contains("\"ashlar_baseline\""))
        throw std::runtime_error(file.string() + ": is not a baseline, and --update would overwrite it");
}

Baseline measure_baseline(const CheckArguments& arguments) {
    // The configuration's name identifies the baseline, so it must not depend on the order of the options.
    std::vector<Setting> settings = parse_settings(arguments.settings);
    std::ranges::sort(settings, {}, &Setting::key);
    const std::vector<AllocatorConfiguration> configurations =
        apply_settings({select_allocator(arguments.algorithm, arguments.plugin)}, settings);
    std::vector<compare::Input> inputs;
    const std::vector<compare::SweepDevice> devices = load_sweep_devices(
        arguments.device ? std::vector{*arguments.device} : std::vector<std::string>{}, inputs);
    if (configurations.size() > 1 || devices.size() > 1)
        throw std::runtime_error("check takes one device, and one value for each parameter");
    const compare::SweepTrace source =
        load_sweep_trace(resolve_trace_sources({arguments.trace}).front(), false);
    // An empty recording would pass any baseline.
    if (source.trace->slot_count == 0)
        throw std::runtime_error(arguments.trace + ": has no allocation to check");

    compare::Measurements measurements;
    run_in_plugin_scope(configurations[0].plugin.get(), [&] {
        measurements.memory =
            compare::measure_memory(*source.trace, {}, configurations[0], devices[0].options);
    });
    if (measurements.memory.peak_live_bytes == 0 && arguments.update)
        throw std::runtime_error(
            std::format("{}: every allocation failed on {}, so there is no baseline to write",
                        arguments.trace, devices[0].name));
    Baseline result{devices[0].name, configurations[0].name};
    for (std::size_t index = 0; index < gated_keys.size(); ++index)
        result.values[index] =
            static_cast<std::uint64_t>(compare::find_metric(gated_keys[index]).measure(measurements)->value);
    return result;
}

std::string format_change(double before, double after) {
    if (before == after) return "";
    return before == 0 ? "new" : std::format("{:+.2f}%", 100 * (after - before) / before);
}

/// Prints each metric, and returns the labels of those that grew beyond the tolerance.
std::vector<std::string_view> print_changes(const Baseline& baseline, const Baseline& current,
                                            double tolerance_percent) {
    std::vector<TableRow> rows{{"", "baseline", "now", "change"}};
    std::vector<std::string_view> grown_labels;
    for (std::size_t index = 0; index < gated_keys.size(); ++index) {
        const compare::Metric& metric = compare::find_metric(gated_keys[index]);
        const auto before = static_cast<double>(baseline.values[index]);
        const auto after = static_cast<double>(current.values[index]);
        rows.push_back({std::string(metric.label), format_metric(before, metric.unit),
                        format_metric(after, metric.unit), format_change(before, after)});
        if (100 * (after - before) <= tolerance_percent * before) continue;
        rows.back().emplace_back("GREW");
        grown_labels.push_back(metric.label);
    }
    std::cout << format_table(rows);
    return grown_labels;
}

}  // namespace

ExitCode run_check(const CheckArguments& arguments) {
    const double tolerance_percent = parse_tolerance(arguments.tolerance);
    if (arguments.update) {
        check_baseline_is_replaceable(arguments.baseline);
        const Baseline current = measure_baseline(arguments);
        write_output(arguments.baseline, [&](std::ostream& out) { write_baseline(out, current); });
        std::cerr << "Wrote " << escape_control_characters(arguments.baseline) << '\n';
        return ExitCode::success;
    }

    const Baseline baseline = read_baseline(arguments.baseline);
    const Baseline current = measure_baseline(arguments);
    if (baseline.device != current.device || baseline.algorithm != current.algorithm) {
        throw std::runtime_error(std::format(
            "{}: is for {} on {}, but this run is {} on {}; give the same options, or --update",
            arguments.baseline, baseline.algorithm, baseline.device, current.algorithm, current.device));
    }
    const std::vector<std::string_view> grown_labels = print_changes(baseline, current, tolerance_percent);
    if (grown_labels.empty()) {
        std::cout << std::format("\nPassed: nothing grew by more than {}%\n", tolerance_percent);
        return ExitCode::success;
    }
    std::cout << std::format("\nFAILED: {} grew by more than {}%. To accept that, run again with --update\n",
                             join_strings(grown_labels, ", "), tolerance_percent);
    return ExitCode::faults_found;
}

}  // namespace ashlar::tools::command
