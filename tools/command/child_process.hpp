#pragma once

#include <sys/types.h>

#include <expected>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace ashlar::tools::command {

/// How a program and its descendants ended. A process that was asked to stop has not failed.
struct ProcessTreeResult {
    std::expected<void, std::string> program_status;  ///< The error describes the exit status or the signal.
    std::map<pid_t, std::string> orphan_failures;     ///< Of descendants that outlived their parents.
    std::set<pid_t> running_pids;                     ///< Orphans for which the user chose not to wait.
};

/// Runs a program, and waits for it and all its descendants. A request to stop this process, such as Ctrl+C,
/// stops the program instead, and then its orphans; one more request ends the wait for those.
/// Throws if the program can't be started.
ProcessTreeResult run_process_tree(std::vector<std::string> arguments);

}  // namespace ashlar::tools::command
