#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace ashlar::tools {

using TableRow = std::vector<std::string>;

enum class TableStyle : std::uint8_t {
    plain,     ///< The first column is left-aligned, and the others are right-aligned.
    markdown,  ///< The first row is the header. All columns are left-aligned.
};

/// Pads the cells of each column to equal width. Rows may differ in length.
std::string format_table(std::vector<TableRow> rows, TableStyle style = TableStyle::plain);

/// Replaces each control character, which a terminal might interpret, with '?'.
std::string escape_control_characters(std::string text);

}  // namespace ashlar::tools
