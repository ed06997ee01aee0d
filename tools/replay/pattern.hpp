// The contents that a verified replay writes to its resources. They depend on the key and the position, so
// bytes from another resource or another offset are detected.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

namespace ashlar::tools {

/// Fills `bytes` with the pattern of `key`, from `position` on.
void write_pattern(std::uint64_t key, std::uint64_t position, std::span<std::byte> bytes);

/// The position of the first of `bytes` that is not what `write_pattern` writes.
std::optional<std::uint64_t> find_mismatch(std::uint64_t key, std::uint64_t position,
                                           std::span<const std::byte> bytes);

}  // namespace ashlar::tools
