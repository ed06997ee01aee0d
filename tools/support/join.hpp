#pragma once

#include <ranges>
#include <string>
#include <string_view>
#include <utility>

namespace ashlar::tools {

std::string join_strings(const std::ranges::range auto& strings, std::string_view separator) {
    std::string text;
    for (std::string_view prefix; const auto& string : strings)
        text.append(std::exchange(prefix, separator)).append(string);
    return text;
}

}  // namespace ashlar::tools
