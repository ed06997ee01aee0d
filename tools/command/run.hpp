#pragma once

#include "command/exit_code.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace ashlar::tools::command {

struct RunArguments {
    std::string device = "vulkan";
    std::optional<std::string> heap_limit;
    std::vector<std::string> budget_steps;
    std::uint64_t failing_allocation = 0;
    std::string format = "text";
    std::optional<std::string> output;  ///< Absent: standard error.
    std::vector<std::string> program;   ///< With its arguments.
};

ExitCode run_program(const RunArguments& arguments);

}  // namespace ashlar::tools::command
