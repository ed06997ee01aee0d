#pragma once

#include <sys/stat.h>

#include <filesystem>
#include <string_view>

namespace ashlar::tools::layer {

/// This process's trace file, unbuffered. Its path is the same after `exec`, which closes the descriptor.
/// An exclusive `flock` tells `ashlar record` that the file is in use. Errors throw `std::system_error`.
class TraceFile {
public:
    /// Opens the file in `directory` that this process wrote before `exec`, or creates one.
    explicit TraceFile(const std::filesystem::path& directory);
    TraceFile(const TraceFile&) = delete;
    TraceFile& operator=(const TraceFile&) = delete;
    ~TraceFile();

    const std::filesystem::path& get_path() const { return path_; }

    /// After a failure, the file ends with its last whole line, without the line ending.
    void append(std::string_view lines);

private:
    void open_file(int extra_flags);
    /// Also refreshes `status_`. A program may close the descriptor, and reuse its number.
    bool validate_descriptor();

    std::filesystem::path path_;
    int descriptor_ = -1;
    struct stat status_{};
};

}  // namespace ashlar::tools::layer
