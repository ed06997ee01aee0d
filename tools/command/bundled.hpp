// The bundled data: in ../share/ashlar if the command is installed, else in the source tree.
#pragma once

#include <filesystem>
#include <set>
#include <string>

namespace ashlar::tools::command {

std::filesystem::path get_layouts_directory();
/// The directory of the Vulkan layers and their manifests. Throws if it is missing.
std::filesystem::path find_layer_directory();

/// Such as vma.so, if VMA was installed when the command was built.
std::set<std::filesystem::path> list_bundled_plugins();

std::filesystem::path get_snapshot_script();

/// The graphics traces. Those in ml/ need up to 10 GiB, so they are only selected by name.
std::set<std::filesystem::path> list_bundled_traces();

/// The file at that path, or else the bundled trace of that name. Throws, with the names, if there is
/// neither.
std::filesystem::path find_trace(const std::string& name_or_file);

}  // namespace ashlar::tools::command
