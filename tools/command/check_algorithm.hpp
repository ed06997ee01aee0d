#pragma once

#include "command/exit_code.hpp"

#include <cstdint>
#include <optional>
#include <string>

namespace ashlar::tools::command {

struct CheckAlgorithmArguments {
    /// A plug-in file, or the name of a registered algorithm.
    std::optional<std::string> algorithm;
    std::optional<std::string> plugin;
    std::uint16_t seed_count = 8;
};

ExitCode run_check_algorithm(const CheckAlgorithmArguments& arguments);

}  // namespace ashlar::tools::command
