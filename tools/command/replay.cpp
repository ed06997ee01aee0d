#include "command/replay.hpp"

#include "command/allocators.hpp"
#include "command/bundled.hpp"
#include "command/heap_limit.hpp"
#include "command/output_file.hpp"
#include "command/progress.hpp"
#include "command/replay_summary.hpp"
#include "compare/peer_replay.hpp"
#include "plugin/plugin_scope.hpp"
#include "support/unwrap.hpp"

#include <ashlar/chrome_trace.hpp>

#include <algorithm>
#include <ostream>

namespace ashlar::tools::command {
namespace {

ReplayReport replay_with_progress(const Device& device, trace::Reader& reader,
                                  const AllocatorConfiguration& allocator, const ReplayOptions& options) {
    const auto share = [](std::uint64_t part, std::uint64_t whole) {
        return whole == 0 || whole == UINT64_MAX ? 0 : static_cast<double>(part) / static_cast<double>(whole);
    };
    Progress progress;
    const auto show_progress = [&](std::uint64_t events) {
        progress.show(
            std::max(share(reader.bytes_read(), reader.total_bytes()), share(events, options.max_events)),
            events);
    };
    ReplayReport report;
    run_in_plugin_scope(allocator.plugin.get(), [&] {
        report = allocator.options.peer
                     ? compare::replay_with_peer(device, reader, allocator, options, show_progress)
                     : replay(device, reader, options, show_progress);
    });
    return report;
}

/// Checks the output file before the replay, which may take long.
ChromeTraceRecorder create_recorder(const std::filesystem::path& file,
                                    const std::filesystem::path& trace_file) {
    check_output_file(file, {trace_file});
    if (file.extension() == ".trace")
        throw std::invalid_argument(file.string() + ": is named like an input; --chrome-trace writes JSON");
    // A replay runs far faster than the recorded program did.
    return unwrap_result(ChromeTraceRecorder::create({.sample_interval_nanoseconds = 50'000}),
                         "creating the Chrome trace recorder");
}

}  // namespace

ExitCode run_replay(const ReplayArguments& arguments) {
    const AllocatorConfiguration allocator = select_allocator(arguments.algorithm, arguments.plugin);
    if (allocator.is_baseline())
        throw std::runtime_error(allocator.name + ": only compare and check run the baseline");
    if (allocator.options.peer &&
        (arguments.defragment || arguments.residency || arguments.heap_limit || arguments.chrome_trace))
        throw std::runtime_error(
            allocator.name +
            " is not Ashlar, so --defragment, --residency, --heap-limit and --chrome-trace do not apply");
    ReplayOptions options{.policy = {.algorithm = allocator.get_checked_options().algorithm,
                                     .max_memory_objects = arguments.device.max_objects},
                          .verify = arguments.verify,
                          .defragment = arguments.defragment,
                          .max_events = arguments.max_events,
                          .residency = arguments.residency,
                          .heap_limit = arguments.heap_limit.transform(parse_heap_limit)};
    const std::filesystem::path trace_file = find_trace(arguments.trace);
    trace::Reader reader(trace_file);
    ChromeTraceRecorder recorder;
    if (arguments.chrome_trace) recorder = create_recorder(*arguments.chrome_trace, trace_file);
    options.listener = recorder.get_listener();
    const std::unique_ptr<Device> device = open_device(arguments.device);

    const auto start = std::chrono::steady_clock::now();
    const ReplayReport report = replay_with_progress(*device, reader, allocator, options);
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;

    const ReplaySummary summary{arguments, device->name, allocator.name, report, elapsed.count()};
    write_summary_and_page(
        [&](std::ostream& out) {
            out << (arguments.format == "json" ? summary.format_json() : summary.format_text());
        },
        arguments.chrome_trace,
        [&](std::ostream& out) {
            out << unwrap_result(recorder.take_json(), "recording the Chrome trace").get() << '\n';
        });
    return report.is_clean() ? ExitCode::success : ExitCode::faults_found;
}

}  // namespace ashlar::tools::command
