#include "command/child_process.hpp"

#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <filesystem>
#include <format>
#include <fstream>
#include <iostream>
#include <stdexcept>

namespace ashlar::tools::command {
namespace {

pid_t spawn(std::vector<std::string>& arguments, const sigset_t& blocked) {
    std::vector<char*> pointers;
    pointers.reserve(arguments.size() + 1);
    for (std::string& argument : arguments) pointers.push_back(argument.data());
    pointers.push_back(nullptr);

    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &blocked);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    pid_t child = 0;
    const int error = posix_spawnp(&child, pointers[0], nullptr, &attributes, pointers.data(), environ);
    posix_spawnattr_destroy(&attributes);
    if (error != 0)
        throw std::runtime_error(std::format("{}: can't be run: {}", arguments[0], std::strerror(error)));
    return child;
}

std::set<pid_t> list_child_pids(const std::set<pid_t>& excluded_pids = {}) {
    // Not every kernel has /proc/self/task/TID/children.
    const std::string parent_line = std::format("PPid:\t{}", getpid());
    std::set<pid_t> pids;
    std::error_code ignored;
    for (const std::filesystem::path& process : std::filesystem::directory_iterator("/proc", ignored)) {
        const auto pid = static_cast<pid_t>(std::strtol(process.filename().c_str(), nullptr, 10));
        if (pid <= 0 || excluded_pids.contains(pid)) continue;
        std::ifstream status(process / "status");
        for (std::string line; std::getline(status, line);) {
            if (line == parent_line) pids.insert(pid);
        }
    }
    return pids;
}

std::string describe_failure(const std::string& name, int status) {
    if (WIFEXITED(status)) return std::format("{} exited with status {}", name, WEXITSTATUS(status));
    return std::format("{} ended on signal {} ({})", name, WTERMSIG(status), strsignal(WTERMSIG(status)));
}

}  // namespace

ProcessTreeResult run_process_tree(std::vector<std::string> arguments) {
    // These signals stay blocked afterwards, so that a second Ctrl+C cannot interrupt saving the results.
    sigset_t handled_signals, before;
    sigemptyset(&handled_signals);
    for (const int number : {SIGCHLD, SIGHUP, SIGINT, SIGTERM}) sigaddset(&handled_signals, number);
    std::signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &handled_signals, &before);
    // A descendant whose parent exits becomes a child of this process.
    prctl(PR_SET_CHILD_SUBREAPER, 1);

    // In bash, `ashlar record ... > >(tee log)` makes `tee` a child that runs until this process exits.
    std::set<pid_t> inherited_pids = list_child_pids();
    pid_t program = spawn(arguments, before);  // 0 once it has ended.
    ProcessTreeResult result;
    std::set<pid_t> terminated_pids;
    bool is_stopping = false;
    for (;;) {
        siginfo_t received{};
        const bool is_stop_request =
            sigwaitinfo(&handled_signals, &received) > 0 && received.si_signo != SIGCHLD;
        is_stopping |= is_stop_request;
        // The terminal sends its Ctrl+C to the program too.
        const bool is_from_terminal = received.si_signo == SIGINT && received.si_code == SI_KERNEL;
        if (is_stop_request && program && !is_from_terminal) kill(program, received.si_signo);

        const bool was_running = program != 0;
        int status = 0;
        pid_t pid = 0;
        while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
            if (inherited_pids.erase(pid)) continue;
            if (status != 0 && !is_stopping) {
                if (pid == program)
                    result.program_status = std::unexpected(describe_failure(arguments[0], status));
                else
                    result.orphan_failures[pid] = describe_failure(std::format("process {}", pid), status);
            }
            if (pid == program) program = 0;
        }
        if (pid < 0) return result;  // No child is left.
        if (program) continue;
        const std::set<pid_t> orphan_pids = list_child_pids(inherited_pids);
        if (orphan_pids.empty() && !inherited_pids.empty()) return result;

        if (is_stop_request && !terminated_pids.empty()) {
            result.running_pids = orphan_pids;
            return result;
        }
        if (is_stopping) {
            // Not SIGINT, which a shell's background jobs ignore.
            for (const pid_t orphan : orphan_pids) {
                if (terminated_pids.insert(orphan).second) kill(orphan, SIGTERM);
            }
        } else if (was_running) {
            std::cerr << arguments[0]
                      << " has ended. Waiting for the processes that it started; Ctrl+C stops them.\n";
        }
    }
}

}  // namespace ashlar::tools::command
