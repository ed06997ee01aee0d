#include "command/run.hpp"

#include "command/budget_schedule.hpp"
#include "command/child_process.hpp"
#include "command/heap_limit.hpp"
#include "command/layer_environment.hpp"
#include "command/open_device.hpp"
#include "command/output_file.hpp"
#include "command/run_report.hpp"

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <iostream>

namespace ashlar::tools::command {
namespace {

namespace fs = std::filesystem;

/// The temporary directory of emulation/protocol.hpp.
struct RunDirectory {
    RunDirectory() {
        std::string name = fs::absolute(fs::temp_directory_path() / "ashlar-run-XXXXXX");
        if (!mkdtemp(name.data()))
            throw std::system_error(errno, std::generic_category(), name + ": can't be created");
        path = name;
    }
    RunDirectory(const RunDirectory&) = delete;
    RunDirectory& operator=(const RunDirectory&) = delete;
    ~RunDirectory() {
        std::error_code ignored;
        remove_all(path, ignored);
    }

    fs::path path;
};

DeviceLayout load_limited_layout(const RunArguments& arguments) {
    const std::uint64_t limit = arguments.heap_limit.transform(parse_heap_limit).value_or(UINT64_MAX);
    DeviceLayout layout = load_device_layout(arguments.device);
    for (VkMemoryHeap& heap : layout.heaps) {
        if (heap.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) heap.size = std::min(heap.size, limit);
    }
    return layout;
}

emulation::Settings make_emulation_settings(const RunArguments& arguments) {
    const std::vector<emulation::BudgetStep> steps = parse_budget_schedule(arguments.budget_steps);
    emulation::Settings settings{arguments.failing_allocation, steps.size()};
    std::ranges::copy(steps, settings.budget_steps.begin());
    return settings;
}

/// Adds each process that used a device to `report`, with its failure if it was an orphan.
void read_process_statistics(const fs::path& directory, const ProcessTreeResult& result, RunReport& report) {
    for (const fs::path& file : std::set<fs::path>(fs::directory_iterator(directory), {})) {
        if (file.extension() != emulation::statistics_extension) continue;
        emulation::ProcessStatistics statistics{};
        if (!std::ifstream(file, std::ios::binary)
                 .read(reinterpret_cast<char*>(&statistics), sizeof statistics)) {
            report.process_failures.push_back(file.string() + " is truncated");
            continue;
        }
        if (const std::string_view reason = statistics.rejection.get_view(); !reason.empty()) {
            throw std::runtime_error(std::format("{} can't emulate {}: {}",
                                                 statistics.real_device_name.get_view(), report.layout.name,
                                                 reason));
        }
        report.add_process(statistics);
        const auto pid = static_cast<pid_t>(std::strtol(file.filename().c_str(), nullptr, 10));
        if (result.orphan_failures.contains(pid))
            report.process_failures.push_back(result.orphan_failures.at(pid));
    }
}

}  // namespace

ExitCode run_program(const RunArguments& arguments) {
    if (arguments.program.empty()) throw std::runtime_error("a program is required after -- (see --help)");
    const emulation::Settings settings = make_emulation_settings(arguments);
    RunReport report{
        .program = arguments.program[0], .layout = load_limited_layout(arguments), .settings = settings};
    if (arguments.output) check_output_file(*arguments.output, {arguments.device, arguments.program[0]});

    const RunDirectory directory;
    write_output(directory.path / emulation::layout_file_name,
                 [&](std::ostream& out) { out << serialize_layout(report.layout); });
    write_output(directory.path / emulation::settings_file_name, [&](std::ostream& out) {
        out.write(reinterpret_cast<const char*>(&settings), sizeof settings);
    });
    // `record` and the layers that the user has enabled see the emulated device.
    enable_layer(emulation::layer_name, emulation::manifest_file_name, LayerPosition::near_driver);
    setenv(emulation::directory_variable, directory.path.c_str(), 1);

    const ProcessTreeResult result = run_process_tree(arguments.program);
    if (!result.program_status) report.process_failures.push_back(result.program_status.error());
    for (const pid_t pid : result.running_pids)
        report.process_failures.push_back(std::format("process {} is still running", pid));
    read_process_statistics(directory.path, result, report);
    if (report.process_count == 0 && report.has_passed())
        throw std::runtime_error(
            "nothing was emulated: " + report.program +
            " created no Vulkan device, or its environment lacked the layer in VK_INSTANCE_LAYERS");

    const std::string text = arguments.format == "json" ? report.format_json() : report.format_text();
    if (arguments.output)
        write_output(*arguments.output, [&](std::ostream& out) { out << text; });
    else
        std::cerr << text;  // Standard output is the program's.
    return report.has_passed() ? ExitCode::success : ExitCode::faults_found;
}

}  // namespace ashlar::tools::command
