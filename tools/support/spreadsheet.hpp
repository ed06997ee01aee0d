#pragma once

#include <string>

namespace ashlar::tools {

/// Returns `text`, with a leading apostrophe if a spreadsheet would evaluate it as a formula.
inline std::string escape_formula(const std::string& text) {
    return text.find_first_of("=+-@\t\r") == 0 ? '\'' + text : text;
}

}  // namespace ashlar::tools
