#include "support/text_table.hpp"

#include <algorithm>
#include <ranges>

namespace ashlar::tools {
namespace {

std::size_t count_code_points(const std::string& utf8) {
    return static_cast<std::size_t>(
        std::ranges::count_if(utf8, [](char byte) { return (byte & 0xC0) != 0x80; }));
}

}  // namespace

std::string format_table(std::vector<TableRow> rows, TableStyle style) {
    const bool is_markdown = style == TableStyle::markdown;
    std::vector<std::size_t> widths;
    for (const TableRow& row : rows) {
        widths.resize(std::max(widths.size(), row.size()), is_markdown ? 3 : 0);
        for (auto&& [width, cell] : std::views::zip(widths, row))
            width = std::max(width, count_code_points(cell));
    }
    if (is_markdown) {
        TableRow& rule = *rows.emplace(rows.begin() + 1);
        for (const std::size_t width : widths) rule.emplace_back(width, '-');
    }

    std::string text;
    for (const TableRow& row : rows) {
        for (std::size_t column = 0; column < row.size(); ++column) {
            std::string cell = escape_control_characters(row[column]);
            const bool is_left_aligned = is_markdown || column == 0;
            cell.insert(is_left_aligned ? cell.size() : 0, widths[column] - count_code_points(cell), ' ');
            text += is_markdown ? "| " + cell + ' ' : "  " + cell;
        }
        text.erase(is_markdown ? text.size() : text.find_last_not_of(' ') + 1);
        text += is_markdown ? "|\n" : "\n";
    }
    return text;
}

std::string escape_control_characters(std::string text) {
    std::ranges::replace_if(text, [](unsigned char byte) { return byte < ' ' || byte == 0x7F; }, '?');
    return text;
}

}  // namespace ashlar::tools
