#pragma once

#include "harness/suite.hpp"
#include "support/quantile.hpp"
#include "support/wall_time.hpp"

#include <vector>

namespace ashlar::bench {

/// The time per call, from a batch long enough to amortise reading the clock. `repeat(n)` makes n calls.
template <class Repeat>
double measure_ns_per_repeat(const Repeat& repeat) {
    repeat(1);  // Warms the CPU caches.
    for (int batch = 1;; batch *= 4) {
        const double ns = measure_wall_ns([&] { repeat(batch); });
        if (ns > 300'000) return ns / batch;
    }
}

template <class Work>
double measure_ns_per_call(Work work) {
    return measure_ns_per_repeat([&](int times) {
        for (; times > 0; --times) work();
    });
}

/// The metrics p50, p99.9 and worst, each named between `prefix` and `unit`.
inline Metrics compute_percentiles(const std::string& prefix, const std::vector<double>& samples,
                                   const std::string& unit) {
    return {{prefix + "p50" + unit, compute_quantile(samples, 0.5)},
            {prefix + "p99.9" + unit, compute_quantile(samples, 0.999)},
            {prefix + "worst" + unit, compute_quantile(samples, 1)}};
}

}  // namespace ashlar::bench
