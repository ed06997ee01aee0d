#pragma once

#include "command/exit_code.hpp"

#include <cstdint>
#include <string>

namespace ashlar::tools::command {

struct GenerateArguments {
    std::string workload;
    std::uint64_t seed = 1;
    std::string output = "-";
};

ExitCode run_generate(const GenerateArguments& arguments);

}  // namespace ashlar::tools::command
