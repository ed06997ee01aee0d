#pragma once

#include <functional>
#include <string>

namespace ashlar::tools {

struct ChildResult {
    int exit_code = 0;
    int signal = 0;  ///< That ended the child, or 0.
    std::string output;
    std::string error_output;

    bool has_succeeded() const { return exit_code == 0 && signal == 0; }
    /// Such as "ended on signal 11 (Segmentation fault)".
    std::string describe_exit() const;
};

/// Runs `function` in a forked process without core dumps, and captures its standard output and error. The
/// calling process must have one thread.
ChildResult run_in_child(const std::function<void()>& function);

}  // namespace ashlar::tools
