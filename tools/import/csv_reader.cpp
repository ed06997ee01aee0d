#include "import/csv_reader.hpp"

#include <algorithm>
#include <charconv>
#include <format>
#include <regex>

namespace ashlar::tools::csv {
namespace {

constexpr std::size_t max_record_bytes = 65536;

std::string trim_spaces(std::string_view text) {
    for (const std::string_view space : {" ", "\t", "\xC2\xA0", " "}) {
        while (text.starts_with(space)) text.remove_prefix(space.size());
        while (text.ends_with(space)) text.remove_suffix(space.size());
    }
    return std::string(text);
}

/// Appends `line` to the last field of `row`. Returns whether the line ends inside quotes.
bool append_fields(Row& row, std::string_view line, char delimiter, bool is_quoted) {
    for (std::size_t index = 0; index < line.size(); ++index) {
        const char character = line[index];
        if (character == '"' && is_quoted && line.substr(index + 1).starts_with('"')) {
            row.back() += line[++index];
        } else if (character == '"' && (is_quoted || trim_spaces(row.back()).empty())) {
            is_quoted = !is_quoted;
        } else if (character == delimiter && !is_quoted) {
            row.emplace_back();
        } else {
            row.back() += character;
        }
    }
    if (!is_quoted) std::ranges::transform(row, row.begin(), trim_spaces);
    return is_quoted;
}

std::optional<std::int64_t> parse_digits(std::string_view text) {
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    return error == std::errc{} && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

/// "1.048576e+06", but not "1.05e+06", whose omitted digits may not have been zeros.
std::optional<std::int64_t> parse_scientific_notation(std::string_view text) {
    static const std::regex pattern(R"((-?\d)(?:\.(\d{1,30}))?[eE]\+?(\d\d?))");
    std::match_results<std::string_view::const_iterator> match;
    if (!std::regex_match(text.begin(), text.end(), match, pattern)) return std::nullopt;
    const std::string fraction = match[2];
    const std::size_t exponent = std::stoul(match[3]);
    if (fraction.size() < exponent || fraction.find_first_not_of('0', exponent) != std::string::npos)
        return std::nullopt;
    return parse_digits(match[1].str() + fraction.substr(0, exponent));
}

}  // namespace

Row split_line(std::string_view line, char delimiter) {
    Row row(1);
    append_fields(row, line, delimiter, false);
    return row;
}

std::optional<Row> read_row(trace::LineReader& lines, char delimiter) {
    std::optional<std::string_view> line = lines.next();
    if (!line) return std::nullopt;
    const std::uint64_t first_line_number = lines.line_number();
    const std::uint64_t max_bytes_read = lines.bytes_read() + max_record_bytes;
    Row row(1);
    for (bool is_quoted = false; append_fields(row, *line, delimiter, is_quoted); is_quoted = true) {
        row.back() += '\n';
        line = lines.next();
        if (!line || lines.bytes_read() > max_bytes_read)
            lines.fail(std::format("the row at line {} has an unterminated quote", first_line_number));
    }
    return row;
}

std::string format_row(std::span<const std::string> fields) {
    std::string text;
    for (const std::string& field : fields) {
        const std::string_view quote = field.find_first_of(",\"\n") != std::string::npos ? "\"" : "";
        text += quote;
        for (const char character : field) text.append(character == '"' ? 2 : 1, character);
        text += quote;
        text += &field == &fields.back() ? '\n' : ',';
    }
    return text;
}

std::optional<std::int64_t> parse_integer(std::string_view text, char delimiter) {
    if (const std::optional<std::int64_t> value = parse_digits(text)) return value;
    if (text.find_first_of("eE") != std::string_view::npos) return parse_scientific_notation(text);
    // Group 1 is the integer part, and group 2 its separator. Three decimals would look like a digit group.
    static const std::regex pattern(
        "\\+?(-?(?:\\d{1,19}|[1-9]\\d{0,2}([,.' "
        "_]|\xC2\xA0|\xE2\x80\xAF|\xE2\x80\x99)\\d{3}(?:\\2\\d{3}){0,5}))"
        "([.,](?:00?|0{4,20}))?");
    std::match_results<std::string_view::const_iterator> match;
    if (!std::regex_match(text.begin(), text.end(), match, pattern)) return std::nullopt;
    std::string digits = match[1];
    const bool may_be_decimal_mark = match[2] == "." || (match[2] == "," && delimiter != ',');
    if (may_be_decimal_mark && !match[3].matched && std::ranges::count(digits, *match[2].first) == 1)
        return std::nullopt;
    std::erase_if(digits,
                  [](char character) { return character != '-' && (character < '0' || character > '9'); });
    return parse_digits(digits);
}

}  // namespace ashlar::tools::csv
