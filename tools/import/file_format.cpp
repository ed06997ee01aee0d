#include "import/file_format.hpp"

#include "import/minimalloc_csv.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>

namespace ashlar::tools {
namespace {

/// A title may precede the header.
bool has_minimalloc_header(std::string text) {
    std::ranges::replace(text, '\r', '\n');
    std::istringstream lines(text);
    std::string line;
    for (int count = 0; count < 100 && std::getline(lines, line); ++count) {
        if (minimalloc::parse_header(line)) return true;
    }
    return false;
}

}  // namespace

FileFormat detect_file_format(const std::filesystem::path& file) {
    std::error_code ignored;
    if (!is_regular_file(file, ignored)) return FileFormat::other;
    std::string head(1 << 20, '\0');
    head.resize(static_cast<std::size_t>(
        std::ifstream(file, std::ios::binary).read(head.data(), std::ssize(head)).gcount()));
    if (head.starts_with("\xEF\xBB\xBF")) head.erase(0, 3);

    // The PROTO opcode, with protocol 2 or later.
    if (head.size() >= 2 && head[0] == '\x80' && head[1] >= 2 && head[1] <= 9)
        return FileFormat::pytorch_snapshot;
    if (head.find_first_not_of(" \t\r\n") == head.find('{')) {
        if (head.contains("\"reportversion\"")) return FileFormat::gpuinfo_report;
        return head.contains("\"VkPhysicalDeviceProperties\"") ? FileFormat::vulkaninfo_report
                                                               : FileFormat::other;
    }
    return has_minimalloc_header(std::move(head)) ? FileFormat::minimalloc_csv : FileFormat::other;
}

}  // namespace ashlar::tools
