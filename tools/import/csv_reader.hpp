#pragma once

#include "trace/line_reader.hpp"

#include <span>

namespace ashlar::tools::csv {

using Row = std::vector<std::string>;

/// Splits one line into fields without surrounding spaces and quotes. A quote may be unterminated.
Row split_line(std::string_view line, char delimiter);

/// Reads the next RFC 4180 record, which may span lines. Returns `std::nullopt` at the end of the file.
std::optional<Row> read_row(trace::LineReader& lines, char delimiter);

/// One comma-separated record with its newline. Fields are quoted where RFC 4180 requires it.
std::string format_row(std::span<const std::string> fields);

/// Parses "1048576", "1048576.00", "1.048576e+06", and digit groups such as "1,048,576" or "1 048 576".
/// Rejects a fraction, and forms that may have been rounded or are ambiguous: "1.05E+06", "1.024", and
/// "1,024" unless `delimiter` is a comma.
std::optional<std::int64_t> parse_integer(std::string_view text, char delimiter);

}  // namespace ashlar::tools::csv
