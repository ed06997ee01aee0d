#include "cases/cases.hpp"
#include "harness/run.hpp"
#include "report/report.hpp"

#include <CLI/CLI.hpp>

#include <fstream>
#include <iostream>
#include <thread>

namespace ashlar::bench {
namespace {

struct Command {
    Settings settings{.traces = ASHLAR_TRACES_DIR};
    std::string filter;
    std::string json;
    std::string plots;
    bool list = false;
    bool summary = false;
};

std::string read_processor_name() {
    std::ifstream in("/proc/cpuinfo");
    for (std::string line; std::getline(in, line);) {
        if (line.starts_with("model name")) return line.substr(line.find(':') + 2);
    }
    return "an unnamed processor";
}

void register_cases(Suite& suite) {
    register_native_cases({suite, native_adapter_name});
    register_drop_in_cases({suite, drop_in_adapter_name});
#ifdef ASHLAR_HAS_REAL_VMA
    register_vma_cases({suite, vma_adapter_name});
#endif
    register_defragmenter_step_cases(suite);
    register_aliasing_cases(suite);
    register_gpu_copy_cases(suite);
    register_streaming_cases(suite);
    register_residency_cases(suite);
    register_real_residency_cases(suite);
#ifdef ASHLAR_HAS_REAL_VMA
    register_vma_streaming_cases({suite, vma_adapter_name});
    register_vma_residency_cases({suite, vma_adapter_name});
#endif
}

int run_benchmarks(const Command& command) {
    Suite suite(command.settings);
    register_cases(suite);
    if (command.list) {
        for (const Case& work : suite.get_cases()) std::cout << work.name << '\n';
        return 0;
    }

    const Results results = run_cases(suite, command.filter, command.json);
    if (!command.summary)
        std::cout << "# Benchmark results\n\nWritten by `ashlar-bench`. [Performance](performance.md) has "
                     "the method.\n\n";
    std::cout << "Ashlar beside VMA on " << read_processor_name() << " with "
              << std::thread::hardware_concurrency()
              << " threads, built by compiler version " __VERSION__ ".\nSeed " << suite.settings.seed
              << (suite.settings.quick ? ", a quick run" : "") << ". Means are geometric.\n";
    const Device* device = suite.has_opened_device() ? &suite.get_real_device() : nullptr;
    if (device) std::cout << "The real driver: " << device->name << ".\n";
    write_end_to_end_tables(std::cout, results);
    if (!command.summary)
        write_markdown(std::cout, make_target_sections(device ? device->properties.vendorID : 0), results);
    if (!command.plots.empty()) write_plots(command.plots, results);

    int status = 0;
    for (const CaseResult& case_result : results) {
        if (case_result.error.empty()) continue;
        std::cerr << case_result.name << " failed: " << case_result.error << '\n';
        status = 1;
    }
    return status;
}

}  // namespace
}  // namespace ashlar::bench

int main(int argc, char** argv) try {
    ashlar::bench::Command command;
    CLI::App app("Measures Ashlar beside VMA, and prints the results as Markdown.");
    app.add_option("trace_files", command.settings.trace_files, "More traces for the end-to-end cases")
        ->check(CLI::ExistingFile);
    app.add_flag("--summary", command.summary, "Print only the tables of the end-to-end cases");
    app.add_option("--filter", command.filter, "Run only the cases that match this regular expression");
    app.add_flag("--list", command.list, "Name the cases");
    app.add_flag("--quick", command.settings.quick,
                 "Do a third of the rounds, and leave out the slowest cases");
    app.add_flag("--instructions", command.settings.instructions,
                 "Add the cases instructions/..., which count under Callgrind what others time");
    app.add_option("--json", command.json,
                   "Also write the metrics to this file, in Google Benchmark's format");
    app.add_option("--plots", command.plots, "Also write plots as SVG to this directory");
    app.add_option("--side", command.settings.adapter_name,
                   "Run one adapter alone, as for a profiler: native, drop-in or VMA");
    app.add_option("--seed", command.settings.seed, "The seed of the generated workloads");
    app.add_option("--traces", command.settings.traces, "The directory of recorded traces");
    app.add_option("--aliasing-problems", command.settings.aliasing_problems,
                   "A directory of MiniMalloc's files, named NAME.CAPACITY.csv")
        ->check(CLI::ExistingDirectory);
    app.add_option("--device", command.settings.device, "The real device: an index, or part of its name");
    CLI11_PARSE(app, argc, argv);
    return ashlar::bench::run_benchmarks(command);
} catch (const std::exception& error) {
    std::cerr << "ashlar-bench: " << error.what() << '\n';
    return 1;
}
