#include "json/json_field.hpp"
#include "layout/layout.hpp"
#include "layout/limit_keys.hpp"

namespace ashlar::tools {
namespace {

constexpr std::size_t max_layout_depth = 8;

using OrderedJson = nlohmann::ordered_json;
using Names = std::span<const std::string_view>;

// In the order of Vulkan's values and bits.
constexpr std::string_view device_type_names[] = {"other", "integrated", "discrete", "virtual", "cpu"};
constexpr std::string_view heap_flag_names[] = {"DEVICE_LOCAL", "MULTI_INSTANCE", "SEU_SAFE",
                                                "TILE_MEMORY_QCOM"};
constexpr std::string_view type_flag_names[] = {
    "DEVICE_LOCAL", "HOST_VISIBLE",        "HOST_COHERENT",       "HOST_CACHED",    "LAZILY_ALLOCATED",
    "PROTECTED",    "DEVICE_COHERENT_AMD", "DEVICE_UNCACHED_AMD", "RDMA_CAPABLE_NV"};

/// A number stands for bits that have no name.
std::uint32_t read_flags(const JsonField& list, Names names) {
    std::uint32_t flags = 0;
    for (const JsonField& flag : list.get_elements()) {
        flags |= flag.value.is_number() ? static_cast<std::uint32_t>(flag.get_number(UINT32_MAX))
                                        : 1U << flag.get_name_index(names);
    }
    return flags;
}

OrderedJson write_flags(std::uint32_t flags, Names names) {
    OrderedJson list = OrderedJson::array();
    for (unsigned i = 0; i < 32; ++i) {
        if (flags >> i & 1) list.push_back(i < names.size() ? OrderedJson(names[i]) : OrderedJson(1U << i));
    }
    return list;
}

std::uint32_t read_type_list(const JsonField& list) {
    std::uint32_t bits = 0;
    for (const JsonField& index : list.get_elements())
        bits |= 1U << index.get_number(VK_MAX_MEMORY_TYPES - 1);
    return bits;
}

OrderedJson write_type_list(std::uint32_t bits) {
    OrderedJson list = OrderedJson::array();
    for (unsigned i = 0; i < VK_MAX_MEMORY_TYPES; ++i) {
        if (bits >> i & 1) list.push_back(i);
    }
    return list;
}

DeviceLimits read_limits(const JsonField& object) {
    DeviceLimits limits;
    std::vector<std::string_view> known_keys;
    for (const LimitKey& key : limit_keys) {
        known_keys.emplace_back(key.name);
        if (const auto field = object.find(key.name)) limits.*key.member = field->get_number();
    }
    object.reject_unknown_keys(known_keys);
    return limits;
}

DeviceLayout read_root(const JsonField& root) {
    // Checked first, since a newer format may violate any other rule.
    if (const auto version = root.find("version")) {
        if (version->get_number() > layout_format_version) {
            version->reject(std::format("{} is newer than this program's {}; update Ashlar",
                                        version->get_number(), layout_format_version));
        }
        version->expect(version->get_number() != 0, "at least 1");
    }
    root.reject_unknown_keys({"version", "name", "source", "deviceType", "heaps", "types", "limits",
                              "optimalImageTypes", "transientTypes"});

    DeviceLayout layout;
    layout.name = root.at("name").get_string();
    if (const auto source = root.find("source")) layout.source = source->get_string();
    if (const auto type = root.find("deviceType")) {
        layout.device_type = static_cast<VkPhysicalDeviceType>(type->get_name_index(device_type_names));
    }
    for (const JsonField& heap : root.at("heaps").get_elements()) {
        heap.reject_unknown_keys({"size", "flags"});
        layout.heaps.push_back({heap.at("size").get_number(), read_flags(heap.at("flags"), heap_flag_names)});
    }
    for (const JsonField& type : root.at("types").get_elements()) {
        type.reject_unknown_keys({"heap", "flags"});
        layout.types.push_back(
            {read_flags(type.at("flags"), type_flag_names),
             static_cast<std::uint32_t>(type.at("heap").get_number(VK_MAX_MEMORY_HEAPS - 1))});
    }
    if (const auto limits = root.find("limits")) layout.limits = read_limits(*limits);
    if (const auto list = root.find("optimalImageTypes")) layout.optimal_image_types = read_type_list(*list);
    if (const auto list = root.find("transientTypes")) layout.transient_types = read_type_list(*list);
    validate_layout(layout);
    return layout;
}

}  // namespace

std::string_view get_device_type_name(VkPhysicalDeviceType type) {
    const auto index = static_cast<std::size_t>(type);
    return device_type_names[index < std::size(device_type_names) ? index : 0];
}

DeviceLayout parse_layout(std::string_view json, std::string_view file_name) {
    try {
        const Json root = parse_limited_json(json, max_layout_bytes, max_layout_depth);
        return read_root({root, ""});
    } catch (const std::runtime_error& error) {
        throw LayoutError(std::format("{}: {}", file_name, error.what()));
    }
}

std::string serialize_layout(const DeviceLayout& layout) {
    OrderedJson root = {{"version", layout_format_version},
                        {"name", layout.name},
                        {"source", layout.source},
                        {"deviceType", get_device_type_name(layout.device_type)}};
    for (const VkMemoryHeap& heap : layout.heaps) {
        root["heaps"].push_back({{"size", heap.size}, {"flags", write_flags(heap.flags, heap_flag_names)}});
    }
    for (const VkMemoryType& type : layout.types) {
        root["types"].push_back(
            {{"heap", type.heapIndex}, {"flags", write_flags(type.propertyFlags, type_flag_names)}});
    }
    for (const LimitKey& key : limit_keys) root["limits"][key.name] = layout.limits.*key.member;
    if (layout.optimal_image_types) root["optimalImageTypes"] = write_type_list(*layout.optimal_image_types);
    if (layout.transient_types) root["transientTypes"] = write_type_list(*layout.transient_types);
    return root.dump(2, ' ', false, OrderedJson::error_handler_t::replace) + "\n";
}

}  // namespace ashlar::tools
