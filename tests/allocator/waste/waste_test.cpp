// Driver time and waste in the NVIDIA model are deterministic, so they are tested as ratios to VMA 3.3.0's
// values in the benchmark's model-replay/ cases.
#include "adapters/ashlar_adapter.hpp"
#include "harness/end_to_end.hpp"
#include "support/catch.hpp"
#include "trace/reader.hpp"
#include "trace/workloads.hpp"

#include <cmath>

namespace ashlar::bench {
namespace {

struct Costs {
    double driver_ms = 1;
    double mean_waste_mib = 1;
    double peak_waste_mib = 1;
};

struct Workload {
    std::string name;
    Costs vma;
};

Metrics replay_in_model(const Trace& trace) {
    return measure_end_to_end<AshlarAdapter>(trace, ZeroCostDevice(make_nvidia_options()),
                                             TimeSource::cost_model);
}

/// The geometric mean of each ratio.
Costs compute_ratios_to_vma(const std::vector<Workload>& workloads, Trace (*load_trace)(const std::string&)) {
    Costs ratios;
    const double weight = 1 / static_cast<double>(workloads.size());
    for (const auto& [name, vma] : workloads) {
        const Metrics metrics = replay_in_model(load_trace(name));
        ratios.driver_ms *= std::pow(metrics.at("driver_ms") / vma.driver_ms, weight);
        ratios.mean_waste_mib *= std::pow(metrics.at("mean_waste_mib") / vma.mean_waste_mib, weight);
        ratios.peak_waste_mib *= std::pow(metrics.at("peak_waste_mib") / vma.peak_waste_mib, weight);
    }
    return ratios;
}

Trace load_recorded_trace(const std::string& name) {
    return trace::load(std::filesystem::path(ASHLAR_SOURCE_DIR "/data/traces/" + name + ".trace"));
}

Trace generate_trace(const std::string& name) { return trace::generate(name); }

}  // namespace

TEST_CASE("the games take 0.3 of VMA's driver time, 0.7 of its mean waste and 0.3 of its peak waste") {
    const Costs ratios = compute_ratios_to_vma({{"chromium-angle", {12.524, 108.01, 90.575}},
                                                {"minetest-zink", {310.81, 334.68, 286.91}},
                                                {"mpv-vulkan", {247.43, 86.834, 158.69}},
                                                {"openarena-zink", {227.96, 193.74, 93.184}},
                                                {"supertuxkart-vulkan", {15.28, 192.79, 97.163}}},
                                               load_recorded_trace);
    CHECK(ratios.driver_ms <= 0.3);
    CHECK(ratios.mean_waste_mib <= 0.7);
    CHECK(ratios.peak_waste_mib <= 0.3);
}

TEST_CASE("generated workloads take at most VMA's driver time, and 0.7 of its mean waste") {
    const Costs ratios = compute_ratios_to_vma({{"small-20000", {3.585, 44.612, 41.262}},
                                                {"assets-500", {21.85, 201.88, 353.99}},
                                                {"assets-5000", {119.71, 1435.8, 1290.1}},
                                                {"frames", {0.555, 18.532, 17.018}},
                                                {"streaming-400", {36.855, 499.24, 300.47}},
                                                {"streaming", {184.94, 2385.3, 533.98}}},
                                               generate_trace);
    CHECK(ratios.driver_ms <= 1);
    CHECK(ratios.mean_waste_mib <= 0.7);
}

TEST_CASE("PyTorch traces take a third of VMA's driver time, and commit 0.95 of what PyTorch reserves") {
    const auto [name, vma_driver_ms, pytorch_reserved_mib] = GENERATE(table<std::string, double, double>(
        {{"pytorch-gpt2-train", 956.2, 11968}, {"pytorch-llama-generate", 411.9, 2750}}));
    const Metrics metrics = replay_in_model(load_recorded_trace("ml/" + name));
    CHECK(metrics.at("driver_ms") <= vma_driver_ms / 3);
    CHECK(metrics.at("peak_committed_mib") <= 0.95 * pytorch_reserved_mib);
}

}  // namespace ashlar::bench
