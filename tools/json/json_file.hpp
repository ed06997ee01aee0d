#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>

namespace ashlar::tools {

/// The message has the key path and the cause. The handler adds the file name.
class JsonError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Throws a `JsonError` if the file can't be read or is larger than `max_bytes`.
std::string read_json_text(const std::filesystem::path& file, std::size_t max_bytes);

}  // namespace ashlar::tools
