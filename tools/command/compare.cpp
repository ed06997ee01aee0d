#include "command/compare.hpp"

#include "command/allocators.hpp"
#include "command/bundled.hpp"
#include "command/compare_text.hpp"
#include "command/open_device.hpp"
#include "command/output_file.hpp"
#include "command/progress.hpp"
#include "command/sweep_inputs.hpp"
#include "report/publication.hpp"
#include "report/report.hpp"
#include "support/join.hpp"

#include <iostream>
#include <thread>

namespace ashlar::tools::command {
namespace {

std::vector<TraceSource> list_trace_sources(const CompareArguments& arguments) {
    std::vector<std::string> names = arguments.traces;
    if (arguments.bundled) std::ranges::copy(list_bundled_traces(), std::back_inserter(names));
    if (names.empty()) throw std::runtime_error("name a trace, or give --bundled (see --help)");
    std::vector<TraceSource> sources = resolve_trace_sources(names);
    if (arguments.seed_count > 1 &&
        std::ranges::all_of(sources, [](const TraceSource& source) { return source.file.has_value(); }))
        throw std::runtime_error(
            "--seeds: a trace file has no seed; name a generated workload, such as streaming-400");
    return sources;
}

void check_output_files(const CompareArguments& arguments, const std::vector<TraceSource>& sources) {
    std::vector<std::filesystem::path> inputs(arguments.devices.begin(), arguments.devices.end());
    inputs.insert(inputs.end(), arguments.plugins.begin(), arguments.plugins.end());
    for (const TraceSource& source : sources) inputs.push_back(source.file.value_or(""));
    if (arguments.html) check_page_file(*arguments.html, inputs);
    if (!arguments.plot) return;
    const auto resolve_path = [](const std::string& file) {
        return weakly_canonical(std::filesystem::absolute(file));
    };
    if (std::filesystem::path(*arguments.plot).extension() != ".svg" ||
        resolve_path(*arguments.plot) == arguments.html.transform(resolve_path))
        throw std::runtime_error("--plot: '" + *arguments.plot +
                                 "' must end in .svg, and differ from --html");
    check_output_file(*arguments.plot, inputs);
}

std::vector<AllocatorConfiguration> list_configurations(const CompareArguments& arguments,
                                                        compare::Provenance& provenance) {
    std::vector<std::string> setting_texts = arguments.settings;
    if (!arguments.block_sizes.empty())
        setting_texts.insert(setting_texts.begin(),
                             "max_block_size=" + join_strings(arguments.block_sizes, ","));
    provenance.settings = parse_settings(setting_texts);

    const std::vector<AllocatorConfiguration> allocators =
        select_allocators(arguments.algorithms, arguments.plugins);
    for (const AllocatorConfiguration& allocator : allocators) {
        provenance.allocators.push_back(allocator.name);
        if (allocator.plugin)
            provenance.inputs.push_back(
                {"plugin", allocator.name, compute_file_sha256(allocator.plugin->file)});
    }
    return apply_settings(allocators, provenance.settings);
}

/// The modelled device is then the real one too, so that all metrics describe the same device.
std::unique_ptr<Device> open_real_time_device(const std::vector<std::string>& devices, unsigned repeats) {
    const DeviceSelection selection{.name = devices.front()};
    if (devices.size() > 1 || selection.name.contains(',') || !selection.is_real())
        throw std::runtime_error("--real-time: --device must be one real device, such as vulkan");
    if (repeats == 0) throw std::runtime_error("--real-time: --repeats must be at least 1");
    return open_device(selection);
}

compare::Comparison compare_sources(const std::vector<TraceSource>& sources,
                                    const CompareArguments& arguments) {
    compare::Provenance provenance{.version = ASHLAR_VERSION_TEXT,
                                   .desktop_alignments = arguments.desktop_alignments};
    if (arguments.max_objects != UINT32_MAX) provenance.max_objects = arguments.max_objects;
    std::vector<std::string> devices = arguments.devices;
    if (arguments.real_time && devices.empty()) devices.push_back(DeviceSelection{}.name);
    const auto real_device =
        arguments.real_time ? open_real_time_device(devices, arguments.repeats) : nullptr;

    const unsigned core_count = std::max(std::thread::hardware_concurrency(), 1U);
    compare::Sweep sweep{.configurations = list_configurations(arguments, provenance),
                         .devices = load_sweep_devices(devices, provenance.inputs),
                         .seed_count = arguments.seed_count,
                         .repeats = arguments.repeats,
                         .with_maps = arguments.html.has_value(),
                         .real_device = real_device.get(),
                         .thread_count = arguments.job_count != 0
                                             ? std::min<unsigned>(arguments.job_count, core_count)
                                             : core_count};
    for (compare::SweepDevice& device : sweep.devices)
        device.options.max_memory_objects =
            std::min(device.options.max_memory_objects, arguments.max_objects);
    // Load all traces first, so that a parse error is reported before any measurement.
    for (const TraceSource& source : sources) {
        sweep.traces.push_back(load_sweep_trace(source, arguments.desktop_alignments));
        provenance.inputs.push_back(
            {source.file ? "trace" : "workload", source.name, source.file.and_then(compute_file_sha256)});
    }

    Progress progress;
    compare::Comparison comparison = run_sweep(sweep, std::bind_front(&Progress::show, &progress));
    comparison.provenance = std::move(provenance);
    return comparison;
}

}  // namespace

ExitCode run_compare(const CompareArguments& arguments) {
    const std::vector<TraceSource> sources = list_trace_sources(arguments);
    check_output_files(arguments, sources);
    const compare::Comparison comparison = compare_sources(sources, arguments);
    const auto order = arguments.sort == "time" ? compare::RankingOrder::time : compare::RankingOrder::memory;

    if (arguments.plot)
        write_output(*arguments.plot, [&](std::ostream& out) { report::write_svg(out, comparison); });
    const auto write_summary = [&](std::ostream& out) {
        if (arguments.format == "text") out << format_comparison(comparison, order);
        if (arguments.format == "json") report::write_json(out, comparison);
        if (arguments.format == "csv") report::write_csv(out, comparison);
        if (arguments.format == "latex") report::write_latex(out, comparison, order);
    };
    write_summary_and_page(write_summary, arguments.html,
                           [&](std::ostream& out) { report::write_html(out, comparison); });
    if (arguments.algorithms.empty() && !std::ranges::contains(comparison.provenance.allocators, "vma"))
        std::cerr << "ashlar: " << missing_vma_hint << '\n';
    return ExitCode::success;
}

}  // namespace ashlar::tools::command
