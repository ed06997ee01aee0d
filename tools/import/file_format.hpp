#pragma once

#include <cstdint>
#include <filesystem>

namespace ashlar::tools {

/// The formats of other programs that users pass to the command.
enum class FileFormat : std::uint8_t {
    other,
    pytorch_snapshot,
    minimalloc_csv,
    gpuinfo_report,
    vulkaninfo_report
};

/// Recognises a regular file by its first MiB.
FileFormat detect_file_format(const std::filesystem::path& file);

}  // namespace ashlar::tools
