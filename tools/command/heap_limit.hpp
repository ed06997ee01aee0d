#pragma once

#include "support/units.hpp"

#include <format>
#include <stdexcept>

namespace ashlar::tools::command {

/// Parses the value of `--heap-limit`, a size above 0 such as "256MiB". Throws `std::invalid_argument`.
inline std::uint64_t parse_heap_limit(std::string_view text) {
    const std::uint64_t bytes = parse_bytes(text).value_or(0);
    if (bytes == 0)
        throw std::invalid_argument(std::format("--heap-limit: '{}' is not a size such as 256MiB", text));
    return bytes;
}

}  // namespace ashlar::tools::command
