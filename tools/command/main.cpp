// The ashlar command's arguments. Only this file includes CLI11, which is slow to compile.
// To add a subcommand: write `run_NAME(const NAMEArguments&)` in a file of its own, and an `add_NAME` here.
#include "command/check.hpp"
#include "command/check_algorithm.hpp"
#include "command/compare.hpp"
#include "command/devices.hpp"
#include "command/explain.hpp"
#include "command/generate.hpp"
#include "command/import.hpp"
#include "command/plan.hpp"
#include "command/record.hpp"
#include "command/replay.hpp"
#include "command/run.hpp"
#include "command/view.hpp"
#include "support/text_table.hpp"
#include "trace/workloads.hpp"

#include <CLI/CLI.hpp>

#include <charconv>
#include <iostream>
#include <limits>

namespace ashlar::tools::command {
namespace {

struct Command {
    /// A subcommand, and the arguments that it will run with once they are parsed.
    template <class Arguments>
    std::pair<CLI::App&, Arguments&> add(const char* name, const char* help,
                                         ExitCode (*run)(const Arguments&)) {
        const auto arguments = std::make_shared<Arguments>();
        CLI::App& subcommand = *app.add_subcommand(name, help);
        subcommand.callback([this, arguments, run] { exit_code = run(*arguments); });
        return {subcommand, *arguments};
    }

    CLI::App app{"Ashlar's workbench for GPU memory allocation.", "ashlar"};
    ExitCode exit_code = ExitCode::success;
    /// The arguments after `record ... --` or `run ... --`. They bypass CLI11, which would split "[a,b]" and
    /// parse "replay".
    std::vector<std::string> program;
};

/// CLI11's own conversion would parse -1 as the maximum value, and 010 as octal.
template <class Number>
void add_number(CLI::App& app, const std::string& name, Number& number, Number min_value, const char* help) {
    const auto parse = [name, min_value, &number](const std::string& text) {
        const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
        if (error == std::errc() && end == text.data() + text.size() && number >= min_value) return;
        throw CLI::ValidationError(name, "'" + text + "' is not a whole number from " +
                                             std::to_string(min_value) + " to " +
                                             std::to_string(std::numeric_limits<Number>::max()));
    };
    app.add_option_function<std::string>(name, parse, help)->type_name("N");
}

template <class Name>
void add_device(CLI::App& app, Name& name) {
    app.add_option("--device", name,
                   "vulkan (the default), vulkan:INDEX, vulkan:NAME, a bundled layout or a layout file")
        ->type_name("DEVICE");
}

void add_record(Command& command) {
    const auto [app, arguments] =
        command.add("record", "Run a Vulkan program and trace its allocations", run_record);
    app.add_option("-o,--output", arguments.output, "The trace to write")->type_name("FILE")->required();
    app.footer("Then come --, the program and its arguments: ashlar record -o cube.trace -- vkcube --c 100");
    arguments.program = command.program;
}

void add_replay(Command& command) {
    const auto [app, arguments] = command.add("replay", "Create a trace's resources on a device", run_replay);
    app.add_option("trace", arguments.trace, "A trace file, or a bundled trace such as supertuxkart-vulkan")
        ->required();
    add_device(app, arguments.device.name);
    app.add_option("--algorithm", arguments.algorithm, "Such as tlsf (the default), buddy or vma")
        ->type_name("NAME");
    app.add_option("--plugin", arguments.plugin, "Use this placement algorithm or allocator")
        ->type_name("FILE.so");
    app.add_flag("--verify", arguments.verify, "Fill every resource, and check it before it is freed");
    app.add_flag("--defragment", arguments.defragment, "Compact memory as frames pass");
    app.add_flag("--residency", arguments.residency, "Keep the used resources in device-local memory");
    app.add_option("--heap-limit", arguments.heap_limit,
                   "Limit the largest device-local heap, such as to 256MiB")
        ->type_name("SIZE");
    app.add_flag("--validate", arguments.device.validate, "Run under the validation layer");
    add_number<std::uint32_t>(app, "--max-objects", arguments.device.max_objects, 1,
                              "Lower the limit on memory objects");
    add_number<std::uint64_t>(app, "--max-events", arguments.max_events, 1, "Replay only the beginning");
    app.add_option("--chrome-trace", arguments.chrome_trace, "Also write memory over time, for Perfetto")
        ->type_name("FILE");
    app.add_option("--format", arguments.format, "Of the summary")->check(CLI::IsMember({"text", "json"}));
}

template <class Arguments>
void add_reports(CLI::App& app, Arguments& arguments, const std::vector<std::string>& formats) {
    app.add_option("--format", arguments.format, "Of standard output")->check(CLI::IsMember(formats));
    app.add_option("--html", arguments.html, "Also write a report for the browser")->type_name("FILE");
}

void add_list(CLI::App& app, const char* name, std::vector<std::string>& list, const char* type,
              const char* help) {
    app.add_option(name, list, help)->delimiter(',')->allow_extra_args(false)->type_name(type);
}

void add_run(Command& command) {
    const auto [app, arguments] =
        command.add("run", "Run a Vulkan program on another GPU's memory system", run_program);
    add_device(app, arguments.device);
    app.add_option("--heap-limit", arguments.heap_limit, "Limit each device-local heap, such as to 256MiB")
        ->type_name("SIZE");
    add_list(app, "--budget", arguments.budget_steps, "AMOUNT@FRAME,...",
             "The device-local budget over time, such as 50%@300,1GiB@600");
    add_number<std::uint64_t>(app, "--fail-allocation", arguments.failing_allocation, 1,
                              "Fail the Nth vkAllocateMemory");
    app.add_option("--format", arguments.format, "Of the report")->check(CLI::IsMember({"text", "json"}));
    app.add_option("-o,--output", arguments.output, "For the report. Standard error by default")
        ->type_name("FILE");
    app.footer(
        "Then come --, the program and its arguments: ashlar run --device arm-mali-g68 -- vkcube --c 100");
    arguments.program = command.program;
}

void add_repeatable(CLI::App& app, const char* name, std::vector<std::string>& values, const char* type,
                    const char* help) {
    app.add_option(name, values, help)->allow_extra_args(false)->type_name(type);
}

void add_compare(Command& command) {
    const auto [app, arguments] =
        command.add("compare", "Compare allocators on the same traces", run_compare);
    app.add_option("traces", arguments.traces,
                   "Trace files, bundled traces, or workloads such as streaming-400");
    app.add_flag("--bundled", arguments.bundled, "Add all the bundled traces");
    add_list(app, "--algorithms", arguments.algorithms, "NAME,NAME",
             "Such as tlsf,buddy,vma. All by default");
    add_list(app, "--block-size", arguments.block_sizes, "SIZE,SIZE",
             "The largest shared block, such as 64MiB");
    add_repeatable(app, "--plugin", arguments.plugins, "FILE.so",
                   "Add a placement algorithm or a whole allocator");
    add_repeatable(app, "--set", arguments.settings, "KEY=VALUE,VALUE",
                   "Run each value, such as footprint=balanced,minimal");
    add_repeatable(app, "--device", arguments.devices, "DEVICE,DEVICE",
                   "The devices to model: layouts, or vulkan for the real one");
    add_number<std::uint16_t>(app, "--seeds", arguments.seed_count, 1,
                              "Run each workload with the seeds 1 to N");
    add_number<std::uint32_t>(app, "--max-objects", arguments.max_objects, 1,
                              "Lower the limit on memory objects");
    app.add_flag("--desktop-alignments", arguments.desktop_alignments,
                 "Raise alignments to a desktop card's");
    add_number<std::uint16_t>(app, "--repeats", arguments.repeats, 0, "Timed runs: 5 by default, 0 for none");
    app.add_flag("--real-time", arguments.real_time, "Also time each whole trace on the real driver");
    add_number<std::uint16_t>(app, "--jobs", arguments.job_count, 1,
                              "Threads for the untimed runs: one for each core by default");
    app.add_option("--sort", arguments.sort, "The order of the ranking")
        ->check(CLI::IsMember({"memory", "time"}));
    add_reports(app, arguments, {"text", "json", "csv", "latex"});
    app.add_option("--plot", arguments.plot, "Also write the Pareto plot of memory and driver time")
        ->type_name("FILE.svg");
}

void add_check(Command& command) {
    const auto [app, arguments] =
        command.add("check", "Fail if a trace's memory, driver calls or spills have grown", run_check);
    app.add_option("trace", arguments.trace, "A trace file, a bundled trace or a workload")->required();
    app.add_option("--baseline", arguments.baseline, "The accepted metrics")->type_name("FILE")->required();
    app.add_option("--tolerance", arguments.tolerance, "The accepted growth: 2% by default")
        ->type_name("PERCENT");
    app.add_flag("--update", arguments.update, "Write the baseline instead");
    app.add_option("--device", arguments.device, "The device to model: a layout, or vulkan for the real one")
        ->type_name("DEVICE");
    app.add_option("--algorithm", arguments.algorithm, "Such as tlsf (the default) or vma")
        ->type_name("NAME");
    app.add_option("--plugin", arguments.plugin, "Use this placement algorithm or allocator")
        ->type_name("FILE.so");
    add_repeatable(app, "--set", arguments.settings, "KEY=VALUE", "Such as footprint=minimal");
}

void add_check_algorithm(Command& command) {
    const auto [app, arguments] = command.add(
        "check-algorithm", "Test a placement algorithm against the contract", run_check_algorithm);
    app.add_option("algorithm", arguments.algorithm, "A plug-in's FILE.so, or a name such as tlsf");
    app.add_option("--plugin", arguments.plugin, "The same as naming the file")->type_name("FILE.so");
    add_number<std::uint16_t>(app, "--seeds", arguments.seed_count, 1,
                              "Each gives four random sequences: 8 by default");
}

void add_import(Command& command) {
    const auto [app, arguments] =
        command.add("import", "Convert another program's file to a trace or a device layout", run_import);
    app.add_option("file", arguments.input,
                   "A PyTorch memory snapshot, a MiniMalloc CSV file or a vulkan.gpuinfo.org report")
        ->required();
    app.add_option("-o,--output", arguments.output, "The trace or layout to write")
        ->type_name("FILE")
        ->required();
    add_number<std::uint32_t>(app, "--gpu", arguments.gpu_index, 0,
                              "The GPU to take from a snapshot of several");
}

void add_view(Command& command) {
    const auto [app, arguments] =
        command.add("view", "Show what uses and what wastes the memory in a JSON dump", run_view);
    app.add_option("dump", arguments.dump, "A dump by Ashlar, VMA 3 or VMA 2")->required();
    app.add_option("--diff", arguments.newer_dump, "Show what changed from the dump to this later one")
        ->type_name("NEW.json");
    add_number(app, "--top", arguments.max_row_count, 1U, "Rows of each total in the text: 10 by default");
    add_reports(app, arguments, {"text", "json"});
}

void add_plan(Command& command) {
    const auto [app, arguments] =
        command.add("plan", "Assign offsets to buffers with known lifetimes", run_plan);
    app.add_option("input", arguments.input, "A CSV file with the columns id,lower,upper,size, or a trace")
        ->required();
    app.add_option("--capacity", arguments.capacity, "Stop at a layout within this size, such as 1MiB")
        ->type_name("BYTES");
    app.add_option("--time-limit", arguments.time_limit,
                   "Search this long, instead of for a fixed amount of work")
        ->type_name("SECONDS");
    app.add_option("-o,--output", arguments.output, "The rows, with an offset column")->type_name("FILE");
    app.add_option("--html", arguments.html, "Also draw time against offset")->type_name("FILE");
}

void add_devices(Command& command) {
    const auto [app, arguments] =
        command.add("devices", "List the real and the simulated devices", run_devices);
    add_device(app, arguments.device);
    app.add_option("--export", arguments.export_file,
                   "Write a device's layout to FILE, or to standard output")
        ->expected(0, 1)
        ->default_str("-")
        ->type_name("[FILE]");
}

void add_explain(Command& command) {
    const auto [app, arguments] =
        command.add("explain", "Show which memory type each intent gets, and why", run_explain);
    add_device(app, arguments.device.name);
}

void add_generate(Command& command) {
    const auto [app, arguments] =
        command.add("generate", "Write a benchmark workload as a trace", run_generate);
    app.add_option("workload", arguments.workload, std::string(trace::workload_names))->required();
    add_number<std::uint64_t>(app, "--seed", arguments.seed, 0, "1 by default");
    app.add_option("-o,--output", arguments.output, "Standard output by default")->type_name("FILE");
}

ExitCode run(int argc, char** argv) {
    Command command;
    if (argc > 1 && (std::string_view(argv[1]) == "record" || std::string_view(argv[1]) == "run")) {
        char** const dashes = std::find(argv, argv + argc, std::string_view("--"));
        if (dashes != argv + argc) command.program.assign(dashes + 1, argv + argc);
        argc = static_cast<int>(dashes - argv);
    }
    if (char** const empty = std::find(argv + 1, argv + argc, std::string_view()); empty < argv + argc)
        throw std::runtime_error("the argument after '" + std::string(empty[-1]) + "' is empty");
    command.app.set_version_flag("--version", "ashlar " ASHLAR_VERSION_TEXT);
    command.app.require_subcommand(0, 1);
    add_record(command);
    add_run(command);
    add_replay(command);
    add_compare(command);
    add_check(command);
    add_check_algorithm(command);
    add_import(command);
    add_view(command);
    add_plan(command);
    add_devices(command);
    add_explain(command);
    add_generate(command);
    try {
        command.app.parse(argc, argv);
        if (command.app.get_subcommands().empty()) throw CLI::RequiredError("A subcommand");
    } catch (const CLI::Success& help) {
        command.app.exit(help);
    } catch (const CLI::ParseError& error) {
        throw std::runtime_error(std::string(error.what()) + " (see --help)");
    }
    if (!std::cout.flush()) throw std::runtime_error("standard output can't be written");
    return command.exit_code;
}

/// Some messages list the choices, one a line.
std::string join_lines(std::string text) {
    for (std::size_t at = 0; (at = text.find('\n', at)) != std::string::npos;)
        text.replace(at, text.find_first_not_of("\n ", at) - at, at > 0 && text[at - 1] == ':' ? " " : ", ");
    return text;
}

}  // namespace
}  // namespace ashlar::tools::command

int main(int argc, char** argv) {
    using namespace ashlar::tools::command;
    try {
        return static_cast<int>(run(argc, argv));
    } catch (const std::exception& error) {
        const std::string message = explain_foreign_format(argc > 1 ? argv[1] : "", error.what());
        std::cerr << "ashlar: " << ashlar::tools::escape_control_characters(join_lines(message)) << '\n';
        return static_cast<int>(ExitCode::error);
    }
}
