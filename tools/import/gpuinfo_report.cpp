#include "import/gpuinfo_report.hpp"

#include "json/json_field.hpp"
#include "layout/limit_keys.hpp"

#include <charconv>

namespace ashlar::tools {
namespace {

/// A report has a few hundred KiB.
constexpr std::size_t max_report_bytes = 4 << 20;
constexpr std::size_t max_report_depth = 16;

/// A report writes a number as such, or as a decimal or hexadecimal string.
std::uint64_t read_report_number(const JsonField& field, std::uint64_t max_value = UINT64_MAX) {
    if (!field.value.is_string()) return field.get_number(max_value);
    const std::string text = field.get_string();
    const bool is_hexadecimal = text.starts_with("0x");
    const char* const end = text.data() + text.size();
    std::uint64_t value = 0;
    const auto result =
        std::from_chars(text.data() + (is_hexadecimal ? 2 : 0), end, value, is_hexadecimal ? 16 : 10);
    field.expect(result.ec == std::errc() && result.ptr == end && value <= max_value,
                 std::format("a whole number from 0 to {}", max_value));
    return value;
}

std::uint32_t read_report_word(const JsonField& field) {
    return static_cast<std::uint32_t>(read_report_number(field, UINT32_MAX));
}

/// A limit is in the core limits, in Vulkan 1.1's properties, or in those of an extension.
std::optional<JsonField> find_limit(const JsonField& root, const char* name) {
    if (auto field = root.at("properties").at("limits").find(name)) return field;
    if (const auto core = root.find("core11"); core && core->find("properties")) {
        if (auto field = core->at("properties").find(name)) return field;
    }
    if (const auto extended = root.find("extended"); extended && extended->find("deviceproperties2")) {
        for (const JsonField& property : extended->at("deviceproperties2").get_elements()) {
            if (property.at("name").get_string() == name) return property.at("value");
        }
    }
    return std::nullopt;
}

DeviceLayout read_report_root(const JsonField& root) {
    DeviceLayout layout;
    const JsonField properties = root.at("properties");
    layout.name = properties.at("deviceName").get_string();
    layout.device_type = static_cast<VkPhysicalDeviceType>(
        read_report_number(properties.at("deviceType"), VK_PHYSICAL_DEVICE_TYPE_CPU));
    for (const JsonField& heap : root.at("memory").at("memoryHeaps").get_elements())
        layout.heaps.push_back({read_report_number(heap.at("size")), read_report_word(heap.at("flags"))});
    for (const JsonField& type : root.at("memory").at("memoryTypes").get_elements())
        layout.types.push_back(
            {read_report_word(type.at("propertyFlags")), read_report_word(type.at("heapIndex"))});
    for (const LimitKey& key : limit_keys) {
        if (const auto field = find_limit(root, key.name))
            layout.limits.*key.member = read_report_number(*field);
    }
    validate_layout(layout);
    return layout;
}

}  // namespace

DeviceLayout read_gpuinfo_report(const std::filesystem::path& file) {
    try {
        const Json root =
            parse_limited_json(read_json_text(file, max_report_bytes), max_report_bytes, max_report_depth);
        DeviceLayout layout = read_report_root({root, ""});
        layout.source = file.filename().string() +
                        ", a report in the format of vulkan.gpuinfo.org, whose data is under CC BY 4.0";
        return layout;
    } catch (const std::runtime_error& error) {
        throw LayoutError(
            std::format("{}: can't be read as a vulkan.gpuinfo.org report: {}", file.string(), error.what()));
    }
}

}  // namespace ashlar::tools
