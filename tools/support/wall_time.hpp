#pragma once

#include <chrono>

namespace ashlar::tools {

/// Not CPU time, which excludes blocking, and which some sandboxes count in ticks of 10 ms.
template <class Work>
double measure_wall_ns(Work&& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace ashlar::tools
