#include "report/targets.hpp"

namespace ashlar::bench {
namespace {

using enum Measure;
using enum Aggregation;

constexpr std::uint32_t nvidia = 0x10DE;

std::string select_cases_if(bool applies, const char* cases) { return applies ? cases : "no case"; }

Section make_speed_targets() {
    return {"Speed",
            {
                {"create and destroy, generated workloads", "create/", "pair_ns", speedup, 6, mean},
                {"create and destroy, generated workloads", "create/", "pair_ns", speedup, 4},
                {"create and destroy, recorded traces, cold", "cold/", "pair_ns", speedup, 4, mean},
                {"create and destroy, recorded traces, cold", "cold/", "pair_ns", speedup, 3},
                {"`vmaAllocateMemory` and free", "raw/", "pair_ns", speedup, 10, mean},
                {"virtual block (native: `Tlsf`)", "virtual/", "pair_ns", speedup, 3},
                {"a frame that uses each of many pools", "many-pools/", "frame_us"},
            }};
}

Section make_aliasing_targets() {
    return {"Aliasing",
            {
                {"fitting MiniMalloc's hard instances", "aliasing/files/", "fit_ms", absolute, 500, mean},
                {"the same, mirrored and shuffled", "aliasing/files/", "transformed_ms", absolute, 500, mean},
                {"the slowest of 100 render graphs", "aliasing/render-graphs/", "worst_us", absolute, 1000},
                {"render graphs, mean height above the lower bound", "aliasing/render-graphs/",
                 "excess_percent", absolute, 2},
                {"20,000 buffers", "aliasing/20000/", "total_ms", absolute, 1000},
                {"20,000 buffers, height over greedy", "aliasing/20000/", "greedy_ratio", absolute, 1},
            }};
}

Section make_thread_and_driver_targets(std::uint32_t vendor) {
    return {"Threads and real drivers",
            {
                {"2 threads, zero-cost device", "threads/2$", "pair_ns", speedup, 15},
                {"2 threads against our own 1", "threads/2$", "pair_ns", speedup, 1, each, "", "threads/1"},
                {"one thread frees what another allocates", "threads/hand-over", "pair_ns"},
                {"a small buffer on Lavapipe",
                 select_cases_if(vendor == VK_VENDOR_ID_MESA, "real-threads/1$"), "pair_ns", speedup, 2},
                {"20,000 buffers and then their frees", "real-fill/", "pair_ns", speedup, 2},
                {"a small buffer on NVIDIA, 1 thread", select_cases_if(vendor == nvidia, "real-threads/1$"),
                 "pair_ns", speedup, 3},
                {"the same, 16 threads", select_cases_if(vendor == nvidia, "real-threads/16$"), "pair_ns",
                 speedup, 25},
                {"worst call loading 1 GiB on NVIDIA",
                 select_cases_if(vendor == nvidia, "real-load/on-demand/"), "worst_us", share, 0.125},
                {"the same, with `reserve()` ahead", select_cases_if(vendor == nvidia, "real-load/reserved/"),
                 "worst_us", absolute, 100},
            }};
}

Section make_size_targets() {
    return {"Host memory and growth",
            {
                {"host memory per live allocation", "host-memory/", "per_allocation_bytes", share, 1},
                {"1,000,000 live against 1,000", "growth/calls/1000000$", "pair_instructions", share, 1.2,
                 each, "", "growth/calls/1000"},
                {"objects for 100 GiB", "growth/100-gib", "memory_objects", absolute, 1023},
            }};
}

Section make_other_call_targets() {
    return {"Other calls",
            {
                {"every other call, mean", "call/", "call_ns"},
                {"every other call, p50", "call/", "p50_ns"},
                {"every other call, p99.9", "call/", "p99.9_ns"},
                {"every other call, maximum", "call/", "worst_ns"},
                {"pools: general, linear and buddy", "pool/", "pair_ns"},
                {"create, p50", "latency/", "create_p50_ns"},
                {"create, p99.9", "latency/", "create_p99.9_ns"},
                {"create, maximum", "latency/", "create_worst_ns"},
                {"destroy, p50", "latency/", "destroy_p50_ns"},
                {"destroy, p99.9", "latency/", "destroy_p99.9_ns"},
                {"destroy, maximum", "latency/", "destroy_worst_ns"},
            }};
}

Section make_drop_in_targets() {
    return {"The drop-in header against the native API",
            {
                {"create and destroy", "create/", "pair_ns", share, 1.1, mean, native_adapter_name},
                {"recorded traces, cold", "cold/", "pair_ns", share, 1.1, mean, native_adapter_name},
                {"raw memory", "raw/", "pair_ns", share, 1.1, mean, native_adapter_name},
                {"virtual block", "virtual/", "pair_ns", share, 1.1, mean, native_adapter_name},
            }};
}

Section make_defragmentation_targets(std::uint32_t vendor) {
    return {"Defragmentation",
            {
                {"planning, assets", "defragment/assets-", "planning_ms", speedup, 5},
                {"planning, small buffers", "defragment/small-", "planning_ms", speedup, 100},
                {"waste left", "defragment/", "waste_left_mib", share, 0.5, mean},
                {"bytes moved per byte released", "defragment/", "moved_per_released", absolute, 0.55, mean},
                {"the first step of 64 moves", "defragment-step/", "first_us", absolute, 100},
                {"the median step", "defragment-step/", "median_us", absolute, 100},
                {"the worst step", "defragment-step/", "worst_us", absolute, 100},
                {"the worst step of 16 MiB among 1,000,000 buffers", "defragmenter-step/", "worst_us",
                 absolute, 1000},
                {"planning, 1,000,000 against 10,000", "growth/planning/1000000$", "per_n_log_n_instructions",
                 share, 1, each, "", "growth/planning/10000"},
                {"copies on NVIDIA against a command each, random frees",
                 select_cases_if(vendor == nvidia, "real-copies/random"), "gpu_us", share, 0.75, each,
                 per_move_copy_adapter_name},
                {"the same, freed in runs of 100", select_cases_if(vendor == nvidia, "real-copies/runs"),
                 "gpu_us", share, 0.1, each, per_move_copy_adapter_name},
            }};
}

Section make_residency_targets(std::uint32_t vendor) {
    return {"Residency",
            {
                {"used bytes that were not device-local", "residency/trace/", "miss_ratio", absolute, 0.05},
                {"bytes moved against an ideal LRU", "residency/trace/", "moved_per_lru", absolute, 1.5},
                {"steps after the budget halves, against the byte limit", "residency/budget-halves/",
                 "steps_per_implied", absolute, 2},
                {"a step with nothing to do among 100,000 resources", "residency/idle-step", "mean_us",
                 absolute, 5},
                {"a compute pass over the working set on NVIDIA",
                 select_cases_if(vendor == nvidia, "real-residency/"), "pass_gpu_us", speedup, 5},
            }};
}

Section make_streaming_targets(std::uint32_t vendor) {
    return {
        "Uploads and frames",
        {
            {"a slice against `vmaCreateBuffer`", "real-streaming/slice", "pair_ns", speedup, 10},
            {"a ring allocation against the same", "real-streaming/ring", "pair_ns", speedup, 50},
            {"10,000 adjacent uploads of 1 KiB against a staging buffer each",
             "real-streaming/small-uploads/adjacent", "host_ms", share, 0.2},
            {"the same, scattered over one buffer", "real-streaming/small-uploads/scattered", "host_ms",
             share, 0.2},
            {"the same, to 10,000 buffers", "real-streaming/small-uploads/separate", "host_ms", share, 0.2},
            {"GPU time on NVIDIA of the scattered uploads against copy regions",
             select_cases_if(vendor == nvidia, "real-uploads/scattered-1-kib"), "gpu_us", speedup, 3, each,
             copy_regions_adapter_name},
            {"256 MiB against a memcpy and a copy", "real-streaming/large-upload", "upload_ms", speedup, 0.9,
             each, bare_copy_adapter_name},
            {"driver allocations in 200 steady frames", "real-streaming/steady-state", "driver_allocations",
             absolute, 0},
            {"host allocations in 200 steady frames", "real-streaming/steady-state", "host_allocations",
             absolute, 0},
        }};
}

}  // namespace

std::vector<Target> make_end_to_end_targets(const std::string& prefix) {
    const std::string games = prefix + "games/";
    const std::string ml = prefix + "ml/";
    const std::string generated = prefix + "generated/";
    // The peak of the bytes that PyTorch 2.11's own allocator reserved for the same runs.
    constexpr double pytorch_gpt2_mib = 11'968;
    constexpr double pytorch_llama_mib = 2'750;
    std::vector<Target> targets{
        {"games, total time", games, "total_ms", speedup, 2, mean},
        {"games, total time", games, "total_ms", speedup, 1},
        {"games, slow frames", games, "slow_frames", share, 0.75, mean, vma_adapter_name, "", 1},
        {"games, worst frame", games, "worst_frame_ms", share, 0.5, mean},
        {"games, modelled driver time", games, "driver_ms", share, 0.3, mean},
        {"games, peak waste", games, "peak_waste_mib", share, 0.3, mean},
        {"games, mean waste", games, "mean_waste_mib", share, 0.7, mean},
        {"PyTorch, total time", ml, "total_ms", speedup, 3, mean},
        {"GPT-2, 0.95 of PyTorch's own peak", ml + "pytorch-gpt2-train$", "peak_committed_mib", absolute,
         0.95 * pytorch_gpt2_mib},
        {"Llama, 0.95 of PyTorch's own peak", ml + "pytorch-llama-generate$", "peak_committed_mib", absolute,
         0.95 * pytorch_llama_mib},
    };
    if (prefix == model_replay_prefix) {
        targets.push_back({"generated, modelled driver time", generated, "driver_ms", share, 1, mean});
        targets.push_back({"generated, mean waste", generated, "mean_waste_mib", share, 0.7, mean});
    }
    return targets;
}

std::vector<Section> make_target_sections(std::uint32_t vendor) {
    return {
        {"End to end on NVIDIA",
         make_end_to_end_targets(select_cases_if(vendor == nvidia, real_replay_prefix))},
        {"End to end in the model", make_end_to_end_targets(model_replay_prefix)},
        make_speed_targets(),
        make_thread_and_driver_targets(vendor),

        make_size_targets(),
        make_defragmentation_targets(vendor),
        make_residency_targets(vendor),
        make_streaming_targets(vendor),
        make_aliasing_targets(),
        make_other_call_targets(),
        make_drop_in_targets(),
    };
}

}  // namespace ashlar::bench
