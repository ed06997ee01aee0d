#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace ashlar::tools::command {

/// The temporary directory beside `record`'s output, in which each process writes its trace.
class TraceDirectory {
public:
    explicit TraceDirectory(const std::string& output);
    TraceDirectory(const TraceDirectory&) = delete;
    TraceDirectory& operator=(const TraceDirectory&) = delete;
    /// Removes the directory, unless it holds a trace.
    ~TraceDirectory();

    const std::filesystem::path& get_path() const { return path_; }
    /// Deletes the empty trace files, and returns the others.
    std::vector<std::filesystem::path> collect_traces() const;
    /// The reasons why events are missing from the recording; none if it is complete.
    std::vector<std::string> list_incomplete_causes(const std::vector<std::filesystem::path>& traces) const;

private:
    /// Empty if the file is gone.
    std::filesystem::path find_status_file() const;

    std::filesystem::path path_;
};

/// Whether a process still has `trace` open for recording.
bool is_trace_in_use(const std::filesystem::path& trace);

}  // namespace ashlar::tools::command
