// Runs the product of traces, seeds, devices and configurations.
#pragma once

#include "compare/compare.hpp"
#include "layout/layout.hpp"

#include <functional>

namespace ashlar::tools::compare {

struct SweepTrace {
    std::string name;
    std::shared_ptr<const trace::Trace> trace;  ///< With seed 1, if it is generated.
    /// Empty for a recorded trace. Later seeds are generated when they are needed, to bound the memory.
    std::function<trace::Trace(std::uint64_t seed)> generate;
};

struct SweepDevice {
    std::string name = "a discrete card with 16 GiB";
    ZeroCostOptions options;
};

struct Sweep {
    std::vector<SweepTrace> traces;
    std::vector<AllocatorConfiguration> configurations;
    std::vector<SweepDevice> devices{SweepDevice{}};
    unsigned seed_count = 1;
    unsigned repeats = 5;
    bool with_maps = false;
    const Device* real_device = nullptr;  ///< If set, each repeat also times the whole trace on it.
    unsigned thread_count = 1;            ///< For the measurements that are not timed.
};

/// A zero-cost device with the layout's heaps, types and limits.
ZeroCostOptions to_zero_cost_options(const DeviceLayout& layout);

/// `on_progress` receives the completed fraction and the events played, on one thread at a time. Throws
/// `std::invalid_argument` if a trace has no allocation, or if the product is too large.
Comparison run_sweep(const Sweep& sweep, const std::function<void(double, std::uint64_t)>& on_progress);

}  // namespace ashlar::tools::compare
