// MiniMalloc's CSV format: one buffer a row, with its lifetime and size. docs/aliasing.md specifies it.
#pragma once

#include "import/csv_reader.hpp"

namespace ashlar::tools::minimalloc {

inline constexpr std::size_t max_buffer_count = 4'000'000;

/// Live during [lower, upper), which is not empty. `size` is from 1 to `trace::max_bytes`.
struct Buffer {
    std::string id;
    std::int64_t lower = 0;
    std::int64_t upper = 0;
    std::uint64_t size = 0;
    std::uint64_t alignment = 1;  ///< A power of two.
};

struct Table {
    std::vector<Buffer> buffers;
    /// Every column, for writing the file again. The known columns' names and numbers are normalised.
    csv::Row header;
    std::vector<csv::Row> rows;  ///< One for each buffer, with as many fields as `header`.
    bool has_gaps = false;       ///< Some row has a value in the `gaps` column, which `buffers` omits.
};

struct Header {
    csv::Row names;
    char delimiter = ',';
};

/// A header has two known columns, which sets it apart from a title. After '#', as NumPy writes it, it has
/// four, which sets it apart from a comment.
std::optional<Header> parse_header(std::string_view line);

/// Throws a `trace::ReadError` that names the file, the line and the cause.
Table read_table(trace::LineReader lines);
inline Table read_table(const std::filesystem::path& file) { return read_table(trace::LineReader(file)); }

}  // namespace ashlar::tools::minimalloc
