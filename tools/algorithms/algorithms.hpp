// The registry of placement algorithms for the command, the tests and the benchmarks.
#pragma once

#include "algorithms/best_fit.hpp"
#include "algorithms/first_fit.hpp"
#include "algorithms/segregated_fit.hpp"

#include <ashlar/buddy.hpp>
#include <ashlar/linear.hpp>
#include <ashlar/tlsf.hpp>

#include <array>
#include <span>
#include <string_view>

namespace ashlar::tools {

/// The default comes first. To register an algorithm, add its line here.
inline std::span<const Algorithm> get_algorithms() {
    // clang-format off
    static constexpr std::array list{
        tlsf_algorithm,
        buddy_algorithm,
        plain_buddy_algorithm,
        linear_algorithm,
        Algorithm::of<BestFit>("best-fit"),
        Algorithm::of<FirstFit>("first-fit"),
        Algorithm::of<SegregatedFit>("segregated-fit"),
    };
    // clang-format on
    return list;
}

/// Throws std::invalid_argument, with the known names, if there is none of that name.
const Algorithm& find_algorithm(std::string_view name);

}  // namespace ashlar::tools
