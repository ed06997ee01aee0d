#pragma once

#include "command/exit_code.hpp"

#include <string>
#include <vector>

namespace ashlar::tools::command {

struct RecordArguments {
    std::string output;
    std::vector<std::string> program;  ///< With its arguments.
};

ExitCode run_record(const RecordArguments& arguments);

}  // namespace ashlar::tools::command
