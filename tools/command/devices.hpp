#pragma once

#include "command/exit_code.hpp"

#include <optional>
#include <string>

namespace ashlar::tools::command {

struct DevicesArguments {
    /// The only device to list, or the one to export.
    std::optional<std::string> device;
    /// If set, the layout is written to this file and no list is printed.
    std::optional<std::string> export_file;
};

ExitCode run_devices(const DevicesArguments& arguments);

}  // namespace ashlar::tools::command
