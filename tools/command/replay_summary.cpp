#include "command/replay_summary.hpp"

#include "support/text_table.hpp"
#include "support/units.hpp"

#include <nlohmann/json.hpp>

#include <cmath>
#include <format>

namespace ashlar::tools::command {
namespace {

/// The first corruption reports and validation errors. One defect usually causes many.
std::vector<std::string> list_first_problems(const ReplayReport& report) {
    constexpr std::size_t max_count_per_kind = 5;
    std::vector<std::string> problems;
    for (const auto& [line, position] : report.corruption) {
        if (problems.size() == max_count_per_kind) break;
        problems.push_back(
            std::format("the resource allocated at line {} is corrupt from byte {}", line, position));
    }
    const auto& errors = report.validation_errors;
    std::copy_n(errors.begin(), std::min(errors.size(), max_count_per_kind), std::back_inserter(problems));
    return problems;
}

bool is_validated(const DeviceSelection& device) { return device.validate || !device.is_real(); }

}  // namespace

std::string ReplaySummary::format_text() const {
    const MeanBytes& mean = report.mean;
    std::string out = std::format(
        "{} on {}{}, with {}\n\n",
        escape_control_characters(std::filesystem::path(arguments.trace).filename().string()),
        escape_control_characters(device_name), arguments.device.is_real() ? "" : " (simulated)", algorithm);
    const auto row = [&](std::string_view label, const std::string& value) {
        out += std::format("  {:<13}{}\n", label, value);
    };

    row("Allocations",
        std::format("{} in {}, {} failed", format_count(report.allocations),
                    format_counted_noun(report.frames, "frame"), format_count(report.count_failures())));
    for (const auto& [cause, count] : report.failures)
        row("", std::format("{}: {}", format_count(count), describe(cause)));
    row("Peak", std::format("{} live, {} committed", format_bytes(report.peak_live_bytes),
                            format_bytes(report.peak_committed_bytes)));
    row("Mean",
        std::format("{} live, {} committed{}", format_bytes(mean.live), format_bytes(mean.committed),
                    mean.pending > 0 ? ", " + format_bytes(mean.pending) + " waiting for the GPU" : ""));
    row("Mean waste", std::format("{}, or {:.1f}% of committed", format_bytes(mean.get_wasted_bytes()),
                                  100 * mean.get_wasted_bytes() / std::max(mean.committed, 1.0)));
    row("", std::format("rounding {}, holes {}", format_bytes(mean.rounding), format_bytes(mean.holes)));
    row("", std::format("caches {}, empty blocks {}", format_bytes(mean.cached),
                        format_bytes(mean.empty_blocks)));
    row("Driver", std::format("{} allocated, at most {} at once",
                              format_counted_noun(report.device_allocations, "memory object"),
                              format_count(report.peak_memory_objects)));
    if (report.spills != 0)
        row("Spilled", format_counted_noun(report.spills, "allocation") + ", to another heap");
    if (arguments.defragment || arguments.residency)
        row("Moved", std::format("{} in {}", format_bytes(report.moved_bytes),
                                 format_counted_noun(report.moves, "move")));
    if (arguments.residency)
        row("", std::format("demoted {}, promoted {}", format_bytes(report.demoted_bytes),
                            format_bytes(report.promoted_bytes)));
    if (const std::optional<double> ratio = report.get_device_local_use_ratio())
        row("Used", std::format("{}, {:.1f}% of it in device-local memory", format_bytes(report.used_bytes),
                                100 * *ratio));
    if (arguments.verify) {
        row("Verified", std::format("{}, {} corrupt", format_bytes(report.verified_bytes),
                                    format_counted_noun(report.corruption.size(), "resource")));
    }
    if (is_validated(arguments.device))
        row("Validation", format_counted_noun(report.validation_errors.size(), "error"));
    for (const std::string& problem : list_first_problems(report)) row("Problem", problem);
    return out + std::format("\n{} in {:.1f} s\n", report.is_clean() ? "Passed" : "FAILED", seconds);
}

std::string ReplaySummary::format_json() const {
    using Object = nlohmann::ordered_json;
    Object failures = Object::object();
    for (const auto& [cause, count] : report.failures) failures[describe(cause)] = count;
    const MeanBytes& mean = report.mean;
    const std::optional<double> use_ratio = report.get_device_local_use_ratio();
    const Object object{{"trace", arguments.trace},
                        {"device", device_name},
                        {"simulated", !arguments.device.is_real()},
                        {"algorithm", algorithm},
                        {"events", report.events},
                        {"frames", report.frames},
                        {"allocations", report.allocations},
                        {"failed", report.count_failures()},
                        {"failures", failures},
                        {"peak_live_bytes", report.peak_live_bytes},
                        {"peak_committed_bytes", report.peak_committed_bytes},
                        {"mean_committed_bytes", std::llround(mean.committed)},
                        {"mean_live_bytes", std::llround(mean.live)},
                        {"mean_pending_bytes", std::llround(mean.pending)},
                        {"mean_rounding_bytes", std::llround(mean.rounding)},
                        {"mean_hole_bytes", std::llround(mean.holes)},
                        {"mean_cached_bytes", std::llround(mean.cached)},
                        {"mean_empty_block_bytes", std::llround(mean.empty_blocks)},
                        {"device_allocations", report.device_allocations},
                        {"peak_memory_objects", report.peak_memory_objects},
                        {"spills", report.spills},
                        {"moves", report.moves},
                        {"moved_bytes", report.moved_bytes},
                        {"demoted_bytes", report.demoted_bytes},
                        {"promoted_bytes", report.promoted_bytes},
                        {"device_local_use_ratio", use_ratio ? Object(*use_ratio) : Object()},
                        {"verified_bytes", report.verified_bytes},
                        {"corrupt", report.corruption.size()},
                        {"validated", is_validated(arguments.device)},
                        {"validation_errors", report.validation_errors.size()},
                        {"problems", list_first_problems(report)},
                        {"seconds", seconds}};
    // A file's name need not be UTF-8.
    return object.dump(2, ' ', false, Object::error_handler_t::replace) + '\n';
}

}  // namespace ashlar::tools::command
