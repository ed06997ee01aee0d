// Strict reading of JSON. Every error names the key path.
#pragma once

#include "json/json_file.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <format>
#include <functional>
#include <optional>
#include <span>

namespace ashlar::tools {

using Json = nlohmann::json;

/// A JSON value, with the path of keys that leads to it.
struct JsonField {
    const Json& value;
    std::string path;

    [[noreturn]] void reject(std::string_view cause) const {
        throw JsonError(std::format("{}: {}", path.empty() ? "top level" : path, cause));
    }

    void expect(bool condition, std::string_view expected) const {
        if (condition) return;
        const std::string found = value.is_structured() ? std::string("an ") + value.type_name()
                                                        : value.dump(-1, ' ', true).substr(0, 80);
        reject(std::format("must be {}, not {}", expected, found));
    }

    std::string get_member_path(std::string_view key) const {
        return std::format("{}{}{}", path, path.empty() ? "" : ".", key);
    }

    std::optional<JsonField> find(const char* key) const {
        expect(value.is_object(), "an object");
        if (!value.contains(key)) return std::nullopt;
        return JsonField{value.at(key), get_member_path(key)};
    }

    JsonField at(const char* key) const {
        if (auto field = find(key)) return *field;
        throw JsonError(get_member_path(key) + ": missing");
    }

    /// Without this check, a misspelt key would silently select the default.
    void reject_unknown_keys(const std::vector<std::string_view>& known_keys) const {
        expect(value.is_object(), "an object");
        for (const auto& member : value.items()) {
            if (std::ranges::contains(known_keys, member.key())) continue;
            std::string message = get_member_path(member.key()) + ": unknown key. Known here:";
            for (const std::string_view key : known_keys) message += std::format(" {}", key);
            throw JsonError(message);
        }
    }

    std::vector<JsonField> get_elements() const {
        expect(value.is_array(), "an array");
        std::vector<JsonField> fields;
        for (const Json& element : value)
            fields.push_back({element, std::format("{}[{}]", path, fields.size())});
        return fields;
    }

    /// With their keys, sorted by key.
    std::vector<std::pair<std::string, JsonField>> get_members() const {
        expect(value.is_object(), "an object");
        std::vector<std::pair<std::string, JsonField>> fields;
        for (const auto& member : value.items())
            fields.emplace_back(member.key(), JsonField{member.value(), get_member_path(member.key())});
        return fields;
    }

    /// The index of this string among `names`.
    unsigned get_name_index(std::span<const std::string_view> names) const {
        const auto found = std::ranges::find(names, get_string());
        if (found == names.end()) {
            std::string expected = "one of";
            for (const std::string_view name : names)
                expected.append(name == names[0] ? " " : ", ").append(name);
            expect(false, expected);
        }
        return static_cast<unsigned>(found - names.begin());
    }

    std::string get_string() const {
        expect(value.is_string(), "a string");
        return value.get<std::string>();
    }

    std::uint64_t get_number(std::uint64_t max_value = UINT64_MAX) const {
        if (!value.is_number_unsigned() || value.get<std::uint64_t>() > max_value)
            expect(false, std::format("a whole number in plain digits, from 0 to {}", max_value));
        return value.get<std::uint64_t>();
    }
};

/// A value takes up to about 160 bytes in the DOM, however short its text is.
inline constexpr std::size_t max_json_values = 1'000'000;

/// Keeps long arrays out of the DOM. Each element of an array member whose path satisfies `is_streamed` is
/// replaced, as soon as it is parsed, by the scalar that `reduce_element` returns. It then does not count
/// toward `max_json_values`.
struct JsonArrayStream {
    std::function<bool(std::string_view path)> is_streamed;
    std::function<Json(std::string_view key, const JsonField& element)> reduce_element;
};

/// Parses UTF-8 JSON of limited size, depth and value count, in which no object repeats a key. Throws a
/// `JsonError`.
Json parse_limited_json(std::string_view text, std::size_t max_bytes, std::size_t max_depth,
                        const JsonArrayStream& stream = {});

}  // namespace ashlar::tools
