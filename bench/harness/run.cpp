#include "harness/run.hpp"

#include "harness/timing.hpp"

#include <benchmark/benchmark.h>

#include <iostream>
#include <regex>

namespace ashlar::bench {
namespace {

/// Prints the name and duration of each finished case.
class Progress final : public benchmark::BenchmarkReporter {
public:
    bool ReportContext(const Context&) override { return true; }
    void ReportRuns(const std::vector<Run>& runs) override {
        for (const Run& run : runs)
            std::cerr << run.run_name.function_name << ": " << run.real_accumulated_time << " s\n";
    }
};

void run_rounds(benchmark::State& state, const Case& work, CaseResult& case_result) {
    std::vector<Round> rounds;
    rounds.reserve(work.entries.size());
    for (const Entry& entry : work.entries) rounds.push_back(entry.prepare());

    std::map<std::string, std::map<std::string, std::vector<double>>> samples;
    std::size_t first = 0;  // Rotates, so that no adapter always runs after the same other one.
    for ([[maybe_unused]] const auto iteration : state) {
        for (std::size_t offset = 0; offset < rounds.size(); ++offset) {
            const std::size_t index = (first + offset) % rounds.size();
            for (const auto& [metric, value] : rounds[index]())
                samples[work.entries[index].adapter_name][metric].push_back(value);
        }
        ++first;
    }

    for (const auto& [adapter_name, metrics] : samples) {
        for (const auto& [metric, values] : metrics)
            state.counters[(adapter_name + '.').append(metric)] =
                case_result.metrics_by_adapter[adapter_name][metric] = compute_quantile(values, 0.5);
    }
}

void initialize_benchmark_library(const std::filesystem::path& json) {
    static std::string program = "ashlar-bench";  // Google Benchmark keeps the pointer.
    std::string output = "--benchmark_out=" + json.string();
    char* arguments[] = {program.data(), output.data()};
    int count = 2;
    benchmark::Initialize(&count, arguments);
}

}  // namespace

Results run_cases(const Suite& suite, const std::string& filter, const std::filesystem::path& json) {
    const std::regex pattern(filter);
    Results results;
    results.reserve(suite.get_cases().size());
    bool has_match = false;
    for (const Case& work : suite.get_cases()) {
        CaseResult& case_result = results.emplace_back(CaseResult{work.name});
        for (const Entry& entry : work.entries) case_result.registered_adapters.insert(entry.adapter_name);
        if (!std::regex_search(work.name, pattern)) continue;
        has_match = true;
        benchmark::RegisterBenchmark(work.name.c_str(), [&work, &case_result](benchmark::State& state) {
            try {
                run_rounds(state, work, case_result);
            } catch (const std::exception& error) {
                case_result.error = error.what();
                state.SkipWithError(error.what());
            }
        })->Iterations(work.rounds);
    }
    if (!has_match) throw std::invalid_argument("no case matches '" + filter + "'; --list names them");

    initialize_benchmark_library(json);
    Progress progress;
    benchmark::RunSpecifiedBenchmarks(&progress);
    benchmark::Shutdown();
    return results;
}

}  // namespace ashlar::bench
