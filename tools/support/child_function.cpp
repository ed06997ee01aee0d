#include "support/child_function.hpp"

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstring>
#include <format>
#include <system_error>

namespace ashlar::tools {
namespace {

template <class Value>
Value check_system_call(Value result, const char* function) {
    if (result < 0) throw std::system_error(errno, std::generic_category(), function);
    return result;
}

/// Unlike a pipe, it never blocks the writer.
struct MemoryFile {
    MemoryFile() = default;
    MemoryFile(const MemoryFile&) = delete;
    MemoryFile& operator=(const MemoryFile&) = delete;
    ~MemoryFile() { close(descriptor); }

    std::string read_text() const {
        std::string text(static_cast<std::size_t>(check_system_call(lseek(descriptor, 0, SEEK_END), "lseek")),
                         '\0');
        check_system_call(pread(descriptor, text.data(), text.size(), 0), "pread");
        return text;
    }

    const int descriptor = check_system_call(memfd_create("child output", MFD_CLOEXEC), "memfd_create");
};

/// An exception terminates the child, instead of unwinding into its copy of the caller.
[[noreturn]] void run_and_exit(const std::function<void()>& function) noexcept {
    const rlimit no_core_dump{};
    setrlimit(RLIMIT_CORE, &no_core_dump);
    function();
    std::fflush(stdout);
    _exit(0);
}

}  // namespace

std::string ChildResult::describe_exit() const {
    return signal != 0 ? std::format("ended on signal {} ({})", signal, strsignal(signal))
                       : std::format("exited with status {}", exit_code);
}

ChildResult run_in_child(const std::function<void()>& function) {
    const MemoryFile output, error_output;
    std::signal(SIGCHLD, SIG_DFL);  // An inherited SIG_IGN would discard the status.
    std::fflush(stdout);
    const pid_t child = check_system_call(fork(), "fork");
    if (child == 0) {
        dup2(output.descriptor, STDOUT_FILENO);
        dup2(error_output.descriptor, STDERR_FILENO);
        run_and_exit(function);
    }
    int status = 0;
    check_system_call(waitpid(child, &status, 0), "waitpid");
    return {WIFEXITED(status) ? WEXITSTATUS(status) : 0, WIFSIGNALED(status) ? WTERMSIG(status) : 0,
            output.read_text(), error_output.read_text()};
}

}  // namespace ashlar::tools
