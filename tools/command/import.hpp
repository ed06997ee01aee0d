#pragma once

#include "command/exit_code.hpp"

#include <cstdint>
#include <string>

namespace ashlar::tools::command {

struct ImportArguments {
    std::string input;
    std::string output;
    std::uint32_t gpu_index = UINT32_MAX;  ///< `UINT32_MAX` if it is not given.
};

ExitCode run_import(const ImportArguments& arguments);

/// If `message` is an error about a file, "FILE: cause", whose format `subcommand` does not read, returns one
/// that names the format and the command that helps. Otherwise returns `message`.
std::string explain_foreign_format(std::string_view subcommand, const std::string& message);

}  // namespace ashlar::tools::command
