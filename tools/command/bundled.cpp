#include "command/bundled.hpp"

#include "support/join.hpp"

#include <format>
#include <set>

namespace ashlar::tools::command {
namespace {

std::filesystem::path get_executable_directory() {
    std::error_code ignored;
    return std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path();
}

std::filesystem::path get_data_directory() {
    const auto installed = get_executable_directory().parent_path() / "share" / "ashlar";
    return is_directory(installed) ? installed : ASHLAR_DATA_DIR;
}

/// Beside the executable in the build tree, and in ../lib/ashlar if the command is installed.
std::filesystem::path get_built_directory(const char* name) {
    const auto installed = get_executable_directory().parent_path() / "lib" / "ashlar";
    return (is_directory(installed) ? installed : get_executable_directory()) / name;
}

std::set<std::filesystem::path> list_files(const std::filesystem::path& directory,
                                           const char* extension = ".trace") {
    std::error_code ignored;
    std::set<std::filesystem::path> files;
    for (const auto& entry : std::filesystem::directory_iterator(directory, ignored)) {
        if (entry.path().extension() == extension) files.insert(entry.path());
    }
    return files;
}

}  // namespace

std::filesystem::path get_layouts_directory() { return get_data_directory() / "devices"; }

std::filesystem::path find_layer_directory() {
    auto built = get_executable_directory() / "layer";
    auto installed = get_executable_directory().parent_path() / "lib" / "ashlar";
    if (is_directory(built)) return built;
    if (is_directory(installed)) return installed;
    throw std::runtime_error(
        std::format("the Vulkan layers are in neither {} nor {}", built.string(), installed.string()));
}

std::set<std::filesystem::path> list_bundled_plugins() {
    return list_files(get_built_directory("plugins"), ".so");
}

std::filesystem::path get_snapshot_script() { return get_built_directory("scripts") / "pytorch_snapshot.py"; }

std::set<std::filesystem::path> list_bundled_traces() { return list_files(get_data_directory() / "traces"); }

std::filesystem::path find_trace(const std::string& name_or_file) {
    std::error_code ignored;
    std::filesystem::path given = name_or_file;
    if (given.has_parent_path() || exists(given, ignored)) return given;

    std::set<std::filesystem::path> files = list_bundled_traces();
    files.merge(list_files(get_data_directory() / "traces" / "ml"));
    std::set<std::string> names;
    for (const std::filesystem::path& file : files) {
        if (file.stem() == given || file.filename() == given) return file;
        names.insert(file.stem().string());
    }
    throw std::runtime_error(std::format("{}: neither a file nor a bundled trace. The bundled ones: {}",
                                         name_or_file, join_strings(names, ", ")));
}

}  // namespace ashlar::tools::command
