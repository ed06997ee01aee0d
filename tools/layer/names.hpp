// Names shared by `ashlar record` and the layer.
#pragma once

#include <string>

namespace ashlar::tools::layer {

inline constexpr const char* layer_name = "VK_LAYER_ASHLAR_record";
inline constexpr const char* manifest_file_name = "ashlar_record.json";
/// The environment variable that names the directory in which each process writes its trace.
inline constexpr const char* directory_variable = "ASHLAR_RECORD_DIR";

/// `ashlar record` creates this file in that directory. The first process that fails to write its trace
/// appends `errno` to the file's name: a rename needs neither disk space nor a file descriptor.
inline constexpr const char* status_file_name = ".status";

/// The part of a trace's file name that identifies the process `pid`.
inline std::string format_pid_tag(int pid) { return "-pid" + std::to_string(pid) + "-"; }

}  // namespace ashlar::tools::layer
