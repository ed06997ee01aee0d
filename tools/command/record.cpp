#include "command/record.hpp"

#include "command/bundled.hpp"
#include "command/child_process.hpp"
#include "command/layer_environment.hpp"
#include "command/output_file.hpp"
#include "command/trace_directory.hpp"
#include "layer/names.hpp"
#include "support/units.hpp"
#include "trace/reader.hpp"

#include <algorithm>
#include <cstdlib>
#include <format>
#include <fstream>
#include <iostream>

namespace ashlar::tools::command {
namespace {

namespace fs = std::filesystem;

std::string summarize_trace_file(const fs::path& file) {
    std::uint64_t allocations = 0, frames = 0, live = 0, peak = 0;
    trace::Reader reader(file);
    while (const auto event = reader.next()) {
        allocations += event->op == trace::Op::allocate;
        frames += event->op == trace::Op::frame;
        live = event->op == trace::Op::free ? live - event->size : live + event->size;
        peak = std::max(peak, live);
    }
    return std::format("{} in {}, peak {} live", format_counted_noun(allocations, "allocation"),
                       format_counted_noun(frames, "frame"), format_bytes(peak));
}

/// Omits an unterminated last line, which a kill or a full disk has truncated.
void copy_whole_lines(const fs::path& trace, std::ostream& out) {
    std::ifstream in(trace, std::ios::binary);
    for (std::string line; std::getline(in, line) && !in.eof();) out << line << '\n';
    if (!in.eof()) throw std::runtime_error(trace.string() + ": can't be read");
}

/// An orphan that wrote no trace, such as a display server, does not count.
std::vector<std::string> list_process_failures(const ProcessTreeResult& result,
                                               const std::vector<fs::path>& traces) {
    std::vector<std::string> failures;
    if (!result.program_status) failures.push_back(result.program_status.error());
    for (const auto& [pid, failure] : result.orphan_failures) {
        const auto has_tag = [tag = layer::format_pid_tag(pid)](const fs::path& trace) {
            return trace.filename().native().find(tag) != std::string::npos;
        };
        if (std::ranges::any_of(traces, has_tag)) failures.push_back(failure);
    }
    return failures;
}

/// Moves `trace` to `output`. On failure, prints the cause, keeps `trace` and returns false.
bool save_trace(const fs::path& trace, const std::string& output) {
    const bool is_in_use = is_trace_in_use(trace);
    try {
        write_output(output, [&](std::ostream& out) { copy_whole_lines(trace, out); });
    } catch (const std::runtime_error& error) {
        std::cerr << std::format("ashlar: {}. The recording is in {}\n", error.what(), trace.string());
        return false;
    }
    if (!is_in_use) fs::remove(trace);
    if (fs::is_regular_file(output))
        std::cerr << std::format("{}: {}\n", output, summarize_trace_file(output));
    return true;
}

}  // namespace

ExitCode run_record(const RecordArguments& arguments) {
    if (arguments.program.empty()) throw std::runtime_error("a program is required after -- (see --help)");
    const TraceDirectory directory(arguments.output);
    enable_layer(layer::layer_name, layer::manifest_file_name, LayerPosition::near_program);
    setenv(layer::directory_variable, directory.get_path().c_str(), 1);
    const ProcessTreeResult result = run_process_tree(arguments.program);

    const std::vector<fs::path> traces = directory.collect_traces();
    std::vector<std::string> incomplete_causes = directory.list_incomplete_causes(traces);
    for (const pid_t pid : result.running_pids)
        incomplete_causes.push_back(std::format("process {} is still running", pid));
    if (traces.empty() && incomplete_causes.empty()) {
        throw std::runtime_error("nothing was recorded: " +
                                 (result.program_status
                                      ? arguments.program[0] + " bound no Vulkan buffer or image"
                                      : result.program_status.error()));
    }

    // Standard output is the program's.
    const std::vector<std::string> failures = list_process_failures(result, traces);
    for (const std::string& failure : failures) std::cerr << failure << '\n';
    for (const std::string& cause : incomplete_causes)
        std::cerr << "ashlar: the recording is incomplete: " << cause << '\n';
    if (traces.empty()) return ExitCode::faults_found;

    const auto get_size = [](const fs::path& trace) { return file_size(trace); };
    const bool is_saved = save_trace(std::ranges::max(traces, {}, get_size), arguments.output);
    if (traces.size() > 1)
        std::cerr << "The shorter traces of other processes are in " << directory.get_path().string() << '\n';
    return is_saved && failures.empty() && incomplete_causes.empty() ? ExitCode::success
                                                                     : ExitCode::faults_found;
}

}  // namespace ashlar::tools::command
