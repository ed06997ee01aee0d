#include "support/units.hpp"

#include <array>
#include <charconv>
#include <format>
#include <span>

namespace ashlar::tools {
namespace {

/// Formats `value` with three significant digits, if `units` allow.
std::string format_scaled(double value, double step, std::span<const char* const> units) {
    std::size_t unit = 0;
    for (; value >= step - 0.5 && unit + 1 < units.size(); ++unit) value /= step;
    const int decimals = unit == 0 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
    return std::format("{:.{}f} {}", value, decimals, units[unit]);
}

}  // namespace

std::string format_bytes(double bytes) {
    return format_scaled(bytes, 1024, std::array{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"});
}

std::string format_duration(double nanoseconds) {
    return format_scaled(nanoseconds, 1000, std::array{"ns", "us", "ms", "s"});
}

std::optional<std::uint64_t> parse_bytes(std::string_view text) {
    constexpr std::pair<std::string_view, unsigned> shifts[] = {
        {"", 0}, {"B", 0}, {"K", 10}, {"KiB", 10}, {"M", 20}, {"MiB", 20}, {"G", 30}, {"GiB", 30}};
    std::uint64_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    std::string_view unit(end, text.data() + text.size());
    if (unit.starts_with(' ')) unit.remove_prefix(1);
    for (const auto& [name, shift] : shifts) {
        if (error == std::errc() && unit == name && number <= UINT64_MAX >> shift) return number << shift;
    }
    return std::nullopt;
}

std::string format_count(std::uint64_t count) {
    return count < 1000 ? std::to_string(count)
                        : std::format("{},{:03}", format_count(count / 1000), count % 1000);
}

std::string format_counted_noun(std::uint64_t count, std::string_view noun) {
    return std::format("{} {}{}", format_count(count), noun, count == 1 ? "" : "s");
}

}  // namespace ashlar::tools
