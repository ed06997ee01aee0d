#include "compare/runs.hpp"
#include "support/catch.hpp"
#include "trace/reader.hpp"

#include <format>

namespace ashlar::tools {
namespace {

MemoryCounters run_pytorch_model(const trace::Trace& trace, const ZeroCostOptions& device = {}) {
    const compare::MemoryRun run =
        compare::measure_memory(trace, {}, find_allocator(list_builtin_allocators(), "pytorch"), device);
    CHECK(run.count_failures() == 0);
    return run.driver;
}

}  // namespace

TEST_CASE("The PyTorch model is within 5% of the reserved bytes and the segments of PyTorch 2.11") {
    // torch.cuda.memory_stats() of the runs that these traces were recorded from.
    const auto [name, reserved_mib, segment_count] = GENERATE(table<std::string, double, double>(
        {{"pytorch-gpt2-train", 11'968, 146}, {"pytorch-llama-generate", 2'750, 67}}));
    const MemoryCounters counters =
        run_pytorch_model(trace::load(ASHLAR_SOURCE_DIR "/data/traces/ml/" + name + ".trace"));
    CHECK(std::abs(static_cast<double>(counters.peak_committed_bytes) / mib / reserved_mib - 1) <= 0.05);
    CHECK(std::abs(static_cast<double>(counters.allocations) / segment_count - 1) <= 0.05);
}

TEST_CASE("The PyTorch model sizes a segment by its first request") {
    const auto [size, segment_size] =
        GENERATE(table<std::uint64_t, std::uint64_t>({{1, 2 * mib},
                                                      {mib, 2 * mib},
                                                      {mib + 1, 20 * mib},
                                                      {10 * mib - 512, 20 * mib},
                                                      {10 * mib, 10 * mib},
                                                      {11 * mib, 12 * mib}}));
    const trace::Trace trace =
        trace::load(trace::Reader(std::format("a 0 buffer {} 256 gpu\n", size), "test"));
    CHECK(run_pytorch_model(trace).peak_committed_bytes == segment_size);
}

TEST_CASE("The PyTorch model frees its cached segments only when the driver fails") {
    const trace::Trace trace =
        trace::load(trace::Reader("a 0 buffer 20971520 256 gpu\nf 0\na 0 buffer 31457280 256 gpu\n", "test"));
    CHECK(run_pytorch_model(trace).committed_bytes == 50 * mib);
    CHECK(run_pytorch_model(trace, {.device_heap = 40 * mib}).committed_bytes == 30 * mib);
}

}  // namespace ashlar::tools
