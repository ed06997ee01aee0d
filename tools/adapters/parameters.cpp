#include "adapters/parameters.hpp"

#include "support/join.hpp"
#include "support/units.hpp"

#include <algorithm>
#include <charconv>
#include <format>
#include <functional>
#include <stdexcept>

namespace ashlar::tools {
namespace {

constexpr std::size_t max_configuration_count = 10'000;

struct ParsedValue {
    std::uint64_t number = 0;
    std::string text;
};

/// Such as "16MiB".
std::string format_exact_size(std::uint64_t size) {
    constexpr std::array units{"B", "KiB", "MiB", "GiB"};
    std::size_t unit = 0;
    for (; size % 1024 == 0 && unit + 1 < units.size(); ++unit) size /= 1024;
    return std::to_string(size) + units[unit];
}

template <std::uint64_t max_size>
ParsedValue parse_size(std::string_view text) {
    const std::optional<std::uint64_t> size = parse_bytes(text);
    if (!size || *size < 64 * kib || *size > max_size)
        throw std::invalid_argument("a size from 64KiB to " + format_exact_size(max_size));
    return {*size, format_exact_size(*size)};
}

ParsedValue parse_count(std::string_view text) {
    std::uint32_t count = 0;
    if (std::from_chars(text.data(), text.data() + text.size(), count).ptr != text.data() + text.size() ||
        count == 0)
        throw std::invalid_argument(std::format("a whole number from 1 to {}", UINT32_MAX));
    return {count, std::to_string(count)};
}

template <const auto& names>
ParsedValue parse_name(std::string_view text) {
    const auto found = std::ranges::find(names, text);
    if (found == names.end()) throw std::invalid_argument("one of " + join_strings(names, ", "));
    return {static_cast<std::uint64_t>(found - names.begin()), *found};
}

// In the order of their enumerators.
constexpr std::array boolean_names{"false", "true"};
constexpr std::array footprint_names{"balanced", "minimal"};
constexpr std::array search_names{"quick", "thorough", "lowest"};
constexpr std::array dedicated_names{"automatic", "if_required"};

struct Parameter {
    std::string_view key;
    /// Throws `std::invalid_argument` with a description of the valid values.
    ParsedValue (*parse)(std::string_view text);
    void (*apply)(AdapterOptions& options, std::uint64_t value);
    bool is_size_limit = false;

    bool applies_to(const AllocatorConfiguration& configuration) const {
        const plugin::PeerFactory* peer = configuration.options.peer;
        return peer ? is_size_limit && peer->has_size_limits : !configuration.is_baseline();
    }
};

// clang-format off
#define ASHLAR_SET(...) [](AdapterOptions& options, std::uint64_t value) { options.__VA_ARGS__; }
constexpr Parameter all_parameters[] = {
    {"max_block_size", parse_size<64 * gib>, ASHLAR_SET(block_size = value), true},
    {"heap_limit", parse_size<1024 * gib>, ASHLAR_SET(device_heap_limit = value), true},
    {"max_memory_objects", parse_count, ASHLAR_SET(policy.max_memory_objects = static_cast<std::uint32_t>(value))},
    {"footprint", parse_name<footprint_names>, ASHLAR_SET(policy.footprint = static_cast<Footprint>(value))},
    {"cache_small_ranges", parse_name<boolean_names>, ASHLAR_SET(policy.cache_small_ranges = value != 0)},
    {"priority_blocks", parse_name<boolean_names>, ASHLAR_SET(policy.priority_blocks = value != 0)},
    {"capture_mode", parse_name<boolean_names>, ASHLAR_SET(policy.capture_mode = value != 0)},
    {"search", parse_name<search_names>, ASHLAR_SET(search = static_cast<Search>(value))},
    {"dedicated", parse_name<dedicated_names>, ASHLAR_SET(dedicated = value == 0 ? Dedicated::automatic : Dedicated::if_required)},
};
#undef ASHLAR_SET
// clang-format on

const Parameter& find_parameter(std::string_view key) {
    const Parameter* found = std::ranges::find(all_parameters, key, &Parameter::key);
    if (found != std::end(all_parameters)) return *found;
    throw std::invalid_argument(std::format("--set: unknown parameter '{}': choose from {}", key,
                                            join_strings(list_parameter_keys(), ", ")));
}

void add_values(Setting& setting, std::string_view list) {
    const Parameter& parameter = find_parameter(setting.key);
    for (const auto& item : std::views::split(list, ',')) {
        const std::string_view text(item);
        try {
            const std::string value = parameter.parse(text).text;
            if (!std::ranges::contains(setting.values, value)) setting.values.push_back(value);
        } catch (const std::invalid_argument& expected) {
            throw std::invalid_argument(
                std::format("{}: '{}' is not {}", setting.key, text, expected.what()));
        }
    }
}

AllocatorConfiguration with_value(AllocatorConfiguration configuration, const Parameter& parameter,
                                  const std::string& value) {
    const std::string key(parameter.key);
    parameter.apply(configuration.options, parameter.parse(value).number);
    configuration.name += configuration.parameters.empty() ? '@' : ',';
    configuration.name += key == "max_block_size" ? value : key + '=' + value;
    configuration.parameters[key] = value;
    return configuration;
}

}  // namespace

std::vector<std::string_view> list_parameter_keys() {
    std::vector<std::string_view> keys;
    for (const Parameter& parameter : all_parameters) keys.push_back(parameter.key);
    return keys;
}

std::vector<Setting> parse_settings(std::span<const std::string> texts) {
    std::vector<Setting> settings;
    for (const std::string_view text : texts) {
        const std::string key(text.substr(0, text.find('=')));
        if (key.size() + 1 >= text.size())
            throw std::invalid_argument(std::format("--set: '{}' is not of the form KEY=VALUE,VALUE", text));
        const auto found = std::ranges::find(settings, key, &Setting::key);
        add_values(found != settings.end() ? *found : settings.emplace_back(key),
                   text.substr(key.size() + 1));
    }
    return settings;
}

std::vector<AllocatorConfiguration> apply_settings(std::vector<AllocatorConfiguration> configurations,
                                                   std::span<const Setting> settings) {
    for (const Setting& setting : settings) {
        const Parameter& parameter = find_parameter(setting.key);
        if (std::ranges::none_of(configurations, std::bind_front(&Parameter::applies_to, &parameter)))
            throw std::invalid_argument(setting.key + ": none of the selected allocators has this parameter");
        std::vector<AllocatorConfiguration> product;
        for (const AllocatorConfiguration& configuration : configurations) {
            if (!parameter.applies_to(configuration)) {
                product.push_back(configuration);
                continue;
            }
            for (const std::string& value : setting.values)
                product.push_back(with_value(configuration, parameter, value));
            if (product.size() > max_configuration_count)
                throw std::invalid_argument(std::format("--set: the product has more than {} configurations",
                                                        max_configuration_count));
        }
        configurations = std::move(product);
    }
    return configurations;
}

}  // namespace ashlar::tools
