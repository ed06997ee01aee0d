#include "command/trace_directory.hpp"

#include "layer/names.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <format>
#include <fstream>

namespace ashlar::tools::command {
namespace {

namespace fs = std::filesystem;

bool ends_with_newline(const fs::path& file) {
    return std::ifstream(file, std::ios::binary).seekg(-1, std::ios::end).get() == '\n';
}

}  // namespace

TraceDirectory::TraceDirectory(const std::string& output) {
    if (output == "-" || fs::is_directory(output))
        throw std::runtime_error(output + ": a recording needs the name of a file");
    std::string name = fs::absolute(output).string() + ".XXXXXX";
    if (mkdtemp(name.data())) path_ = name;
    if (path_.empty() || !std::ofstream(path_ / layer::status_file_name)) {
        const std::string message = std::format("{}: can't be written: {}", output, std::strerror(errno));
        rmdir(path_.c_str());
        throw std::runtime_error(message);
    }
}

TraceDirectory::~TraceDirectory() {
    unlink(find_status_file().c_str());
    rmdir(path_.c_str());
}

std::vector<fs::path> TraceDirectory::collect_traces() const {
    std::vector<fs::path> traces(fs::directory_iterator(path_), {});
    std::erase_if(traces, [](const fs::path& file) {
        return file.extension() != ".trace" || (fs::is_empty(file) && fs::remove(file));
    });
    return traces;
}

std::vector<std::string> TraceDirectory::list_incomplete_causes(const std::vector<fs::path>& traces) const {
    std::vector<std::string> causes;
    const std::string status = find_status_file().filename();
    if (status.empty()) {
        causes.push_back(std::format("files were deleted from {}", path_.string()));
    } else if (status != layer::status_file_name) {
        const auto error =
            static_cast<int>(std::strtol(status.c_str() + std::strlen(layer::status_file_name), nullptr, 10));
        causes.push_back(std::format("a trace could not be written: {}", std::strerror(error)));
    }
    for (const fs::path& trace : traces) {
        const std::string name = trace.filename();
        if (is_trace_in_use(trace))
            causes.push_back(trace.string() + " is still being written");
        else if (!ends_with_newline(trace))
            causes.push_back(name + " is truncated");
    }
    return causes;
}

fs::path TraceDirectory::find_status_file() const {
    std::error_code ignored;
    for (const fs::path& file : fs::directory_iterator(path_, ignored)) {
        if (file.stem().native().starts_with(layer::status_file_name) && !file.has_extension()) return file;
    }
    return {};
}

bool is_trace_in_use(const fs::path& trace) {
    const int descriptor = open(trace.c_str(), O_RDONLY | O_CLOEXEC);
    const bool is_locked = flock(descriptor, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    close(descriptor);
    return is_locked;
}

}  // namespace ashlar::tools::command
