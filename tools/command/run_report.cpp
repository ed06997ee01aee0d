#include "command/run_report.hpp"

#include "support/join.hpp"
#include "support/text_table.hpp"
#include "support/units.hpp"

#include <nlohmann/json.hpp>

#include <format>
#include <numeric>

namespace ashlar::tools::command {
namespace {

using emulation::Finding;
using emulation::FindingList;

/// By `emulation::FailureCause`.
constexpr std::array failure_cause_texts{"the heap was full",
                                         "the size exceeded maxMemoryAllocationSize",
                                         "maxMemoryAllocationCount was reached",
                                         "injected by --fail-allocation",
                                         "the request was invalid",
                                         "the layout had capacity, but the real driver did not"};
static_assert(failure_cause_texts.size() == emulation::failure_cause_names.size());

auto get_stored_findings(const FindingList& list) {
    return list.first_findings |
           std::views::take_while([](const Finding& finding) { return finding.count != 0; });
}

void append_findings(FindingList& total, const FindingList& added) {
    total.count += added.count;
    auto unused = std::ranges::find(total.first_findings, 0U, &Finding::count);
    for (const Finding& finding : get_stored_findings(added)) {
        if (unused != total.first_findings.end()) *unused++ = finding;
    }
}

std::vector<std::string> list_object_labels(const Finding& finding) {
    std::vector<std::string> labels;
    for (const emulation::ObjectLabel& label : finding.objects) {
        if (label.id != 0) labels.emplace_back(label.text.get_view());
    }
    return labels;
}

nlohmann::ordered_json convert_findings(const FindingList& list) {
    auto array = nlohmann::ordered_json::array();
    for (const Finding& finding : get_stored_findings(list)) {
        array.push_back({{"rule", finding.rule.get_view()},
                         {"message", finding.message.get_view()},
                         {"objects", list_object_labels(finding)},
                         {"count", finding.count}});
    }
    return array;
}

template <class Names, class Counts>
nlohmann::ordered_json convert_counts(const Names& names, const Counts& counts) {
    nlohmann::ordered_json object;
    for (std::size_t index = 0; index < names.size(); ++index) object[names[index]] = counts[index];
    return object;
}

std::uint64_t count_failed_allocations(const emulation::ProcessStatistics& statistics) {
    return std::reduce(statistics.failure_counts.begin(), statistics.failure_counts.end());
}

}  // namespace

void RunReport::add_process(const emulation::ProcessStatistics& process) {
    const auto raise_peak = [](std::uint64_t& peak, std::uint64_t value) { peak = std::max(peak, value); };
    ++process_count;
    total.real_device_name = process.real_device_name;
    total.frame_count += process.frame_count;
    for (std::size_t heap = 0; heap < total.heaps.size(); ++heap) {
        raise_peak(total.heaps[heap].peak_bytes, process.heaps[heap].peak_bytes);
        total.heaps[heap].over_budget_frame_count += process.heaps[heap].over_budget_frame_count;
    }
    raise_peak(total.peak_non_local_bytes, process.peak_non_local_bytes);
    raise_peak(total.peak_object_count, process.peak_object_count);
    total.allocated_object_count += process.allocated_object_count;
    std::ranges::transform(total.call_counts, process.call_counts, total.call_counts.begin(), std::plus());
    std::ranges::transform(total.failure_counts, process.failure_counts, total.failure_counts.begin(),
                           std::plus());
    total.live.memory_object_count += process.live.memory_object_count;
    total.live.memory_bytes += process.live.memory_bytes;
    total.live.buffer_count += process.live.buffer_count;
    total.live.image_count += process.live.image_count;
    append_findings(total.violations, process.violations);
    append_findings(total.warnings, process.warnings);
    append_findings(total.leaks, process.leaks);
}

std::string RunReport::format_text() const {
    std::string text = escape_control_characters(
        std::format("{} on {}, {}", program, layout.name,
                    process_count == 0 ? "without a Vulkan device"
                                       : std::format("emulated over {}", total.real_device_name.get_view())));
    text += "\n\n";
    const auto add_row = [&](std::string_view label, const std::string& value) {
        text += std::format("  {:<13}{}\n", label, escape_control_characters(value));
    };
    const auto add_findings = [&](const FindingList& list) {
        std::uint64_t omitted_count = list.count;
        for (const Finding& finding : get_stored_findings(list)) {
            add_row("",
                    std::format(
                        "{}: {}{}", finding.rule.get_view(), finding.message.get_view(),
                        finding.count > 1 ? std::format(" ({} times)", format_count(finding.count)) : ""));
            if (finding.objects[0].id != 0)
                add_row("", "  " + join_strings(list_object_labels(finding), ", "));
            omitted_count -= finding.count;
        }
        if (omitted_count != 0) add_row("", std::format("and {} more", format_count(omitted_count)));
    };

    add_row("Frames", format_count(total.frame_count));
    const auto unreached_step = std::ranges::find_if(
        settings.budget_steps,
        [&](const emulation::BudgetStep& step) { return step.first_frame > total.frame_count; });
    if (unreached_step != settings.budget_steps.end())
        add_row("", std::format("frame {} of --budget was not reached", unreached_step->first_frame));
    for (std::size_t index = 0; index < layout.heaps.size(); ++index) {
        const auto [size, flags] = layout.heaps[index];
        const std::uint64_t frame_count = total.heaps[index].over_budget_frame_count;
        add_row(std::format("Heap {}", index),
                std::format(
                    "peak {} of {}{}{}", format_bytes(total.heaps[index].peak_bytes), format_bytes(size),
                    flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT ? ", device-local" : "",
                    frame_count != 0 ? ", over budget in " + format_counted_noun(frame_count, "frame") : ""));
    }
    add_row("Non-local",
            std::format("peak {} outside device-local heaps", format_bytes(total.peak_non_local_bytes)));
    add_row("Memory", std::format("{} allocated, at most {} at once, {} failed",
                                  format_counted_noun(total.allocated_object_count, "object"),
                                  format_count(total.peak_object_count),
                                  format_count(count_failed_allocations(total))));
    for (std::size_t cause = 0; cause < failure_cause_texts.size(); ++cause) {
        if (total.failure_counts[cause] != 0)
            add_row("", std::format("{}: {}", format_count(total.failure_counts[cause]),
                                    failure_cause_texts[cause]));
    }
    if (settings.failing_allocation != 0 && total.failure_counts[emulation::injected] == 0)
        add_row("", std::format("--fail-allocation {} was not reached", settings.failing_allocation));
    std::string_view label = "Driver calls";
    for (std::size_t call = 0; call < total.call_counts.size(); ++call) {
        if (total.call_counts[call] != 0)
            add_row(std::exchange(label, ""),
                    std::format("{} {}", format_count(total.call_counts[call]), emulation::call_names[call]));
    }
    add_row("Leaks", std::format("{} ({}), {}, {}",
                                 format_counted_noun(total.live.memory_object_count, "memory object"),
                                 format_bytes(total.live.memory_bytes),
                                 format_counted_noun(total.live.buffer_count, "buffer"),
                                 format_counted_noun(total.live.image_count, "image")));
    add_findings(total.leaks);
    if (total.warnings.count != 0) add_row("Warnings", format_count(total.warnings.count));
    add_findings(total.warnings);
    add_row("Violations", format_count(total.violations.count));
    add_findings(total.violations);
    for (const std::string& failure : process_failures) add_row("Failure", failure);
    return text + (has_passed() ? "\nPassed\n" : "\nFAILED\n");
}

std::string RunReport::format_json() const {
    using Object = nlohmann::ordered_json;
    Object heaps;
    for (std::size_t index = 0; index < layout.heaps.size(); ++index) {
        heaps.push_back({{"size", layout.heaps[index].size},
                         {"device_local", (layout.heaps[index].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) != 0},
                         {"peak_bytes", total.heaps[index].peak_bytes},
                         {"over_budget_frames", total.heaps[index].over_budget_frame_count}});
    }
    const Object object{{"program", program},
                        {"device", layout.name},
                        {"real_device", total.real_device_name.get_view()},
                        {"passed", has_passed()},
                        {"processes", process_count},
                        {"process_failures", process_failures},
                        {"frames", total.frame_count},
                        {"heaps", heaps},
                        {"peak_non_local_bytes", total.peak_non_local_bytes},
                        {"device_allocations", total.allocated_object_count},
                        {"peak_memory_objects", total.peak_object_count},
                        {"failed", count_failed_allocations(total)},
                        {"failures", convert_counts(emulation::failure_cause_names, total.failure_counts)},
                        {"calls", convert_counts(emulation::call_names, total.call_counts)},
                        {"leaked_memory_objects", total.live.memory_object_count},
                        {"leaked_bytes", total.live.memory_bytes},
                        {"leaked_buffers", total.live.buffer_count},
                        {"leaked_images", total.live.image_count},
                        {"leaks", convert_findings(total.leaks)},
                        {"warning_count", total.warnings.count},
                        {"warnings", convert_findings(total.warnings)},
                        {"violation_count", total.violations.count},
                        {"violations", convert_findings(total.violations)}};
    // A debug name need not be UTF-8.
    return object.dump(2, ' ', false, Object::error_handler_t::replace) + '\n';
}

}  // namespace ashlar::tools::command
