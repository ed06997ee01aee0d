#include "layout/layout.hpp"

#include "json/json_file.hpp"

#include <algorithm>
#include <format>

namespace ashlar::tools {

DeviceLayout read_layout(const std::filesystem::path& file) {
    try {
        return parse_layout(read_json_text(file, max_layout_bytes), file.string());
    } catch (const JsonError& error) {
        throw LayoutError(std::format("{}: {}", file.string(), error.what()));
    }
}

std::vector<std::string> list_bundled_layouts(const std::filesystem::path& directory) {
    std::vector<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(directory)) {
        if (entry.path().extension() == ".json") names.push_back(entry.path().stem().string());
    }
    std::ranges::sort(names);
    return names;
}

DeviceLayout find_layout(const std::string& name_or_file, const std::filesystem::path& directory) {
    std::error_code ignored;
    const std::filesystem::path path = name_or_file;
    const std::filesystem::path bundled = directory / (name_or_file + ".json");
    if (!path.has_parent_path() && exists(bundled, ignored)) return read_layout(bundled);
    if (path.has_parent_path() || exists(path, ignored)) return read_layout(path);

    std::string message =
        std::format("{}: neither a file nor a bundled layout. The bundled ones:", name_or_file);
    for (const std::string& name : list_bundled_layouts(directory)) message += "\n  " + name;
    throw LayoutError(message);
}

}  // namespace ashlar::tools
