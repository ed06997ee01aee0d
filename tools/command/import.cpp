#include "command/import.hpp"

#include "command/bundled.hpp"
#include "command/output_file.hpp"
#include "compare/timeline.hpp"
#include "import/file_format.hpp"
#include "import/gpuinfo_report.hpp"
#include "import/minimalloc_trace.hpp"
#include "support/child_function.hpp"
#include "support/text_table.hpp"
#include "support/units.hpp"
#include "trace/reader.hpp"
#include "trace/writer.hpp"

#include <unistd.h>

#include <cstring>
#include <format>
#include <iostream>
#include <sstream>

namespace ashlar::tools::command {
namespace {

std::string describe_foreign_file(const std::string& file, FileFormat format) {
    if (format == FileFormat::vulkaninfo_report) {
        return std::format(
            "{}: is vulkaninfo's JSON; for a layout, run `ashlar devices --export gpu.json` on that machine, "
            "or `ashlar import` on its report from vulkan.gpuinfo.org",
            file);
    }
    const bool is_report = format == FileFormat::gpuinfo_report;
    const char* const name = is_report                                ? "a vulkan.gpuinfo.org report"
                             : format == FileFormat::pytorch_snapshot ? "a PyTorch memory snapshot"
                                                                      : "a MiniMalloc CSV file";
    return std::format("{0}: is {1}; `ashlar import {0} -o {2}` converts it to a {3}", file, name,
                       is_report ? "gpu.json" : "imported.trace", is_report ? "device layout" : "trace");
}

std::string convert_pytorch_snapshot(const ImportArguments& arguments) {
    const std::string script = get_snapshot_script().string();
    const std::string gpu_option = std::format("--gpu={}", arguments.gpu_index);
    // -I ignores the PYTHON variables and the user's modules.
    std::vector<const char*> command{"python3", "-I", script.c_str(), "--", arguments.input.c_str(), nullptr};
    if (arguments.gpu_index != UINT32_MAX) command.insert(command.begin() + 3, gpu_option.c_str());
    ChildResult child = run_in_child([&] {
        execvp(command[0], const_cast<char* const*>(command.data()));
        std::cerr << "a PyTorch snapshot needs python3, which can't be run: " << std::strerror(errno);
        _exit(1);
    });
    if (child.has_succeeded()) return std::move(child.output);
    child.error_output.erase(child.error_output.find_last_not_of('\n') + 1);
    const std::string cause =
        child.signal == 0 ? child.error_output
                          : "is nested too deeply or expands too far: its reader " + child.describe_exit();
    throw std::runtime_error(arguments.input + ": " + cause);
}

std::string convert_minimalloc_csv(const std::string& file) {
    std::ostringstream out;
    trace::Writer writer(out);
    writer.comment("From a MiniMalloc CSV file.");
    for (const trace::Event& event : minimalloc::to_trace(minimalloc::read_table(file).buffers).events)
        writer.write(event);
    return std::move(out).str();
}

struct ImportResult {
    std::string text;
    std::string summary;
};

ImportResult summarize_imported_trace(std::string text, const std::string& file) {
    const compare::TraceSummary summary =
        compare::summarize_trace(trace::load(trace::Reader(text, file + " as a trace")));
    if (summary.allocations == 0) throw std::runtime_error(file + ": has no allocation to import");
    return {std::move(text),
            std::format("{}, peak {} live", format_counted_noun(summary.allocations, "allocation"),
                        format_bytes(summary.peak_live_bytes))};
}

ImportResult import_file(const ImportArguments& arguments) {
    const std::string& file = arguments.input;
    if (!std::filesystem::is_regular_file(file))
        throw std::runtime_error(
            file + (std::filesystem::exists(file) ? ": is not a regular file" : ": does not exist"));
    const FileFormat format = detect_file_format(file);
    if (format == FileFormat::pytorch_snapshot)
        return summarize_imported_trace(convert_pytorch_snapshot(arguments), file);
    if (format == FileFormat::vulkaninfo_report)
        throw std::runtime_error(describe_foreign_file(file, format));
    if (arguments.gpu_index != UINT32_MAX)
        throw std::runtime_error("--gpu applies only to a PyTorch snapshot");

    // If the contents are not recognised, the reader for the extension names the defect.
    const auto has_format = [&](FileFormat expected, const char* extension) {
        return format == expected || (format == FileFormat::other && file.ends_with(extension));
    };
    if (has_format(FileFormat::minimalloc_csv, ".csv"))
        return summarize_imported_trace(convert_minimalloc_csv(file), file);
    if (!has_format(FileFormat::gpuinfo_report, ".json"))
        throw std::runtime_error(
            file +
            ": is not a PyTorch memory snapshot, a MiniMalloc CSV file or a vulkan.gpuinfo.org report");
    const DeviceLayout layout = read_gpuinfo_report(file);
    return {serialize_layout(layout),
            std::format("{}, with {} and {}", layout.name, format_counted_noun(layout.heaps.size(), "heap"),
                        format_counted_noun(layout.types.size(), "memory type"))};
}

}  // namespace

ExitCode run_import(const ImportArguments& arguments) {
    if (contains_equivalent_path(arguments.output, {arguments.input}))
        throw std::runtime_error(arguments.output + ": is also the input, and would be lost");
    const ImportResult result = import_file(arguments);
    write_output(arguments.output, [&](std::ostream& out) { out << result.text; });
    if (arguments.output != "-")
        std::cerr << escape_control_characters(arguments.output + ": " + result.summary) << '\n';
    return ExitCode::success;
}

std::string explain_foreign_format(std::string_view subcommand, const std::string& message) {
    // The file's name may contain a colon too.
    for (std::size_t end = message.find(':'); end != std::string::npos && subcommand != "import";
         end = message.find(':', end + 1)) {
        const std::string file = message.substr(0, end);
        const FileFormat format = detect_file_format(file);
        const bool is_read_directly = subcommand == "plan" && format == FileFormat::minimalloc_csv;
        if (format != FileFormat::other && !is_read_directly) return describe_foreign_file(file, format);
    }
    return message;
}

}  // namespace ashlar::tools::command
