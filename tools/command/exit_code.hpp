#pragma once

namespace ashlar::tools::command {

enum class ExitCode {
    success = 0,
    faults_found = 1,  ///< The command completed, and found failures, corruption or validation errors.
    error = 2,         ///< Bad usage, bad input, or a device that could not be used.
};

}  // namespace ashlar::tools::command
