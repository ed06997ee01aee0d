#include "layer/trace_file.hpp"

#include "layer/names.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <format>
#include <fstream>
#include <random>
#include <sstream>
#include <system_error>
#include <utility>

namespace ashlar::tools::layer {
namespace {

namespace fs = std::filesystem;

std::string read_first_line(const char* path) {
    std::ifstream in(path);
    std::string line;
    std::getline(in, line);
    return line;
}

/// Distinguishes processes that have the same pid, by boot, pid namespace and start time. `exec` keeps it.
std::size_t compute_process_hash() {
    const std::string status = read_first_line("/proc/self/stat");
    if (status.empty()) return std::random_device()();
    // The start time is field 22. Field 2 is the program's name in parentheses, and may contain spaces.
    std::istringstream fields(status.substr(status.rfind(')') + 1));
    std::string start_time;
    for (int index = 3; index <= 22; ++index) fields >> start_time;
    std::error_code ignored;
    return std::hash<std::string>()(read_first_line("/proc/sys/kernel/random/boot_id") +
                                    fs::read_symlink("/proc/self/ns/pid", ignored).string() + start_time);
}

fs::path find_trace_path(const fs::path& directory) {
    const std::string suffix = std::format("{}{:x}.trace", format_pid_tag(getpid()), compute_process_hash());
    for (const fs::path& path : fs::directory_iterator(directory)) {
        if (path.native().ends_with(suffix)) return path;
    }
    // A program may overwrite its name with its whole command line.
    std::string program = std::string(program_invocation_short_name).substr(0, 64);
    std::ranges::replace(program, '/', '_');
    return directory / (program + suffix);
}

/// Returns `errno`, or 0.
int write_all(int descriptor, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t written_bytes = write(descriptor, bytes.data(), bytes.size());
        if (written_bytes < 0 && errno != EINTR) return errno;
        if (written_bytes > 0) bytes.remove_prefix(static_cast<std::size_t>(written_bytes));
    }
    return 0;
}

bool exceeds_file_size_limit(std::size_t file_size) {
    rlimit limit{};
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && file_size > limit.rlim_cur;
}

}  // namespace

TraceFile::TraceFile(const fs::path& directory) : path_(find_trace_path(directory)) { open_file(O_CREAT); }

TraceFile::~TraceFile() {
    if (validate_descriptor()) close(descriptor_);
}

void TraceFile::append(std::string_view lines) {
    if (!validate_descriptor()) open_file(0);
    // A write beyond RLIMIT_FSIZE would kill the program with SIGXFSZ.
    const std::size_t new_size = static_cast<std::size_t>(status_.st_size) + lines.size();
    const int error = exceeds_file_size_limit(new_size) ? EFBIG : write_all(descriptor_, lines);
    if (error == 0) return;
    // The trace stays valid, and the missing line ending marks it as incomplete.
    [[maybe_unused]] const int result = ftruncate(descriptor_, std::max<off_t>(status_.st_size - 1, 0));
    throw std::system_error(error, std::generic_category());
}

void TraceFile::open_file(int extra_flags) {
    descriptor_ = open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC | O_NOFOLLOW | extra_flags, 0600);
    if (descriptor_ >= 0 && descriptor_ <= STDERR_FILENO) {
        // The program has closed a standard stream, whose output must not go into the trace.
        close(std::exchange(descriptor_, fcntl(descriptor_, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)));
    }
    if (descriptor_ < 0 || fstat(descriptor_, &status_) != 0)
        throw std::system_error(errno, std::generic_category());
    flock(descriptor_, LOCK_EX | LOCK_NB);
}

bool TraceFile::validate_descriptor() {
    struct stat status{};
    if (fstat(descriptor_, &status) != 0 || status.st_nlink == 0) return false;
    if (status.st_dev != status_.st_dev || status.st_ino != status_.st_ino) return false;
    status_ = status;
    return true;
}

}  // namespace ashlar::tools::layer
