#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace ashlar::tools {

/// The nearest-rank quantile for `fraction`, from 0 to 1. `samples` must not be empty.
inline double compute_quantile(std::vector<double> samples, double fraction) {
    const auto rank = static_cast<std::ptrdiff_t>(std::ceil(fraction * static_cast<double>(samples.size())));
    const auto nth = samples.begin() + std::max<std::ptrdiff_t>(rank, 1) - 1;
    std::ranges::nth_element(samples, nth);
    return *nth;
}

}  // namespace ashlar::tools
