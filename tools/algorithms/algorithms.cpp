#include "algorithms/algorithms.hpp"

#include <format>
#include <stdexcept>
#include <string>

namespace ashlar::tools {

const Algorithm& find_algorithm(std::string_view name) {
    std::string known;
    for (const Algorithm& algorithm : get_algorithms()) {
        if (algorithm.name == name) return algorithm;
        known.append(known.empty() ? "" : ", ").append(algorithm.name);
    }
    throw std::invalid_argument(std::format("unknown algorithm '{}': choose from {}", name, known));
}

}  // namespace ashlar::tools
