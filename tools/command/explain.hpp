#pragma once

#include "command/exit_code.hpp"
#include "command/open_device.hpp"

namespace ashlar::tools::command {

struct ExplainArguments {
    DeviceSelection device;
};

ExitCode run_explain(const ExplainArguments& arguments);

}  // namespace ashlar::tools::command
