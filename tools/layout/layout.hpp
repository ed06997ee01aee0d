// A GPU's heaps, memory types and limits, and the file format of docs/devices.md.
#pragma once

#include "device/device.hpp"

#include <cstdint>
#include <filesystem>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace ashlar::tools {

/// The defaults are the worst values that the specification allows.
struct DeviceLimits {
    std::uint64_t buffer_image_granularity = 131072;
    std::uint64_t non_coherent_atom_size = 256;
    std::uint64_t max_memory_allocation_count = 4096;
    std::uint64_t max_memory_allocation_size = std::uint64_t{1} << 30;
    std::uint64_t min_memory_map_alignment = 64;
    std::uint64_t min_uniform_buffer_offset_alignment = 256;
    std::uint64_t min_storage_buffer_offset_alignment = 256;

    bool operator==(const DeviceLimits&) const = default;
};

struct DeviceLayout {
    std::string name;
    std::string source;  ///< The origin of the data.
    VkPhysicalDeviceType device_type = VK_PHYSICAL_DEVICE_TYPE_OTHER;
    std::vector<VkMemoryHeap> heaps;  ///< {size, flags}
    std::vector<VkMemoryType> types;  ///< {propertyFlags, heapIndex}
    DeviceLimits limits;
    /// A bit for each type that accepts optimal images. Absent: all but the lazily allocated ones.
    std::optional<std::uint32_t> optimal_image_types;
    /// A bit for each type that accepts transient attachments. Absent: the above, and the lazily allocated
    /// ones.
    std::optional<std::uint32_t> transient_types;

    VkPhysicalDeviceMemoryProperties get_memory_properties() const;
    /// A bit for each type that has all of `flags`.
    std::uint32_t get_types_with_flags(VkMemoryPropertyFlags flags) const;
    /// The types that accept unprotected buffers and linear images.
    std::uint32_t get_linear_types() const;
    /// The types that accept unprotected optimal images, unless they are transient.
    std::uint32_t get_optimal_types() const;
};

/// Its message names the file (if there is one), the key and the cause.
class LayoutError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

inline constexpr std::uint64_t layout_format_version = 1;
inline constexpr std::size_t max_layout_bytes = std::size_t{64} * 1024;

/// Throws a `LayoutError` unless the layout is consistent.
void validate_layout(const DeviceLayout& layout);

/// `file_name` is only for messages.
DeviceLayout parse_layout(std::string_view json, std::string_view file_name);
DeviceLayout read_layout(const std::filesystem::path& file);
std::string serialize_layout(const DeviceLayout& layout);

/// The value of `deviceType` in a layout file, such as "discrete".
std::string_view get_device_type_name(VkPhysicalDeviceType type);

/// Such as "host-visible, coherent", or "no flags".
std::string format_memory_flags(VkMemoryPropertyFlags flags);

/// Queries the layout of an open device.
DeviceLayout query_layout(const Device& device);

/// The sorted names of the layouts in `directory`: their file names without ".json".
std::vector<std::string> list_bundled_layouts(const std::filesystem::path& directory);

/// Reads the layout of that name in `directory`, or else the file at that path.
DeviceLayout find_layout(const std::string& name_or_file, const std::filesystem::path& directory);

}  // namespace ashlar::tools
