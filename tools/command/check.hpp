#pragma once

#include "command/exit_code.hpp"

#include <optional>
#include <string>
#include <vector>

namespace ashlar::tools::command {

struct CheckArguments {
    std::string trace;
    std::string baseline;
    std::string tolerance = "2%";
    bool update = false;
    std::optional<std::string> device;
    std::optional<std::string> algorithm;
    std::optional<std::string> plugin;
    std::vector<std::string> settings;
};

ExitCode run_check(const CheckArguments& arguments);

}  // namespace ashlar::tools::command
