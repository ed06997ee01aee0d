#include "report/publication.hpp"

#include "json/json_field.hpp"
#include "support/text_table.hpp"

#include <ranges>

namespace ashlar::tools::report {

std::string escape_text(const std::string& text, const std::map<char, std::string_view>& replacements) {
    // The JSON writer replaces bytes that are not UTF-8, as a file's name may have.
    const std::string valid_text = Json::parse(
        Json(escape_control_characters(text)).dump(-1, ' ', false, Json::error_handler_t::replace));
    const auto is_continuation = [](char, char next) { return (next & 0xC0) == 0x80; };
    std::string escaped;
    for (const auto bytes : valid_text | std::views::chunk_by(is_continuation)) {
        const std::string_view character(bytes);
        // XML forbids U+FFFE and U+FFFF, and LaTeX stops at those and at the C1 controls.
        if ((character >= "\u0080" && character < "\u00A0") || character == "\uFFFE" || character == "\uFFFF")
            escaped += '?';
        else
            escaped += replacements.contains(character[0]) ? replacements.at(character[0]) : character;
    }
    return escaped;
}

}  // namespace ashlar::tools::report
