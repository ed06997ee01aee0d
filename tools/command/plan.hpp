#pragma once

#include "command/exit_code.hpp"

#include <optional>
#include <string>

namespace ashlar::tools::command {

struct PlanArguments {
    std::string input;
    std::optional<std::string> capacity;
    std::optional<double> time_limit;  ///< In seconds.
    std::optional<std::string> output;
    std::optional<std::string> html;
};

ExitCode run_plan(const PlanArguments& arguments);

}  // namespace ashlar::tools::command
