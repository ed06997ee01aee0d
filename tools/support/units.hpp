// Formats and parses quantities with units.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace ashlar::tools {

inline constexpr double mebibyte = 1 << 20;

/// Such as "640 B", "1.50 KiB" or "193 MiB".
std::string format_bytes(double bytes);
inline std::string format_bytes(std::uint64_t bytes) { return format_bytes(static_cast<double>(bytes)); }

/// Such as "91,021".
std::string format_count(std::uint64_t count);

/// Such as "1 frame" or "1,846 frames".
std::string format_counted_noun(std::uint64_t count, std::string_view noun);

/// Such as "85 ns", "1.50 us" or "193 ms".
std::string format_duration(double nanoseconds);

/// Parses "4096", "64K", "64MiB" or "1 GiB". Rejects the ambiguous "MB", which CLI::AsSizeValue accepts.
std::optional<std::uint64_t> parse_bytes(std::string_view text);

}  // namespace ashlar::tools
