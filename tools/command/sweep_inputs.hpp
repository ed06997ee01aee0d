// Resolves the traces and devices that `compare` and `check` name.
#pragma once

#include "compare/sweep.hpp"

namespace ashlar::tools::command {

/// A trace file, or a generated workload.
struct TraceSource {
    std::string name;
    std::optional<std::filesystem::path> file;
};

/// Each of `arguments` is a file, a bundled trace or a workload. Duplicates are removed.
std::vector<TraceSource> resolve_trace_sources(const std::vector<std::string>& arguments);
compare::SweepTrace load_sweep_trace(const TraceSource& source, bool desktop_alignments);

/// `arguments` has devices, or lists of them with commas. With none, the result is the default device. Adds
/// each to `inputs`.
std::vector<compare::SweepDevice> load_sweep_devices(const std::vector<std::string>& arguments,
                                                     std::vector<compare::Input>& inputs);

/// In hexadecimal digits. Returns nullopt for a pipe, which can't be read again.
std::optional<std::string> compute_file_sha256(const std::filesystem::path& file);

}  // namespace ashlar::tools::command
