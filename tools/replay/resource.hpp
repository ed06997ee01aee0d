// The Vulkan resources that represent a trace's allocations.
#pragma once

#include "device/device.hpp"
#include "trace/trace.hpp"

#include <ashlar/allocator.hpp>

namespace ashlar::tools {

inline constexpr std::uint32_t texel_bytes = 4;
/// An image's layout between commands, if the device uses it at all.
inline constexpr VkImageLayout steady_layout = VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;

Intent to_library_intent(trace::Intent intent);
VkBufferCreateInfo make_plain_buffer_info(std::uint64_t size);
/// A 2D image of RGBA8 texels, with one level. A target with optimal tiling is a colour attachment.
VkImageCreateInfo make_plain_image_info(VkExtent3D extent, VkImageTiling tiling, Intent intent);
/// A trace gives an image only a size, so it becomes a plain image that is nearly square.
VkImageCreateInfo make_plain_image_info(const trace::Event& event);

/// The largest plain images of a device.
class ImageLimits {
public:
    explicit ImageLimits(const Device& device);

    /// Always true for a buffer.
    bool allows_resource(const trace::Event& event) const;

private:
    VkImageFormatProperties optimal_limits_;
    VkImageFormatProperties linear_limits_;
};

struct Resource {
    Allocation allocation;   ///< Empty if it could not be made.
    std::uint64_t line = 0;  ///< The line number of its allocation in the trace, which is unique.
    /// The contents are rows, which a copy does not split. A buffer's rows are its bytes.
    std::uint64_t rows = 0;
    std::uint32_t row_bytes = 1;
    /// One of these is set instead of `allocation` if another allocator owns the resource.
    VkBuffer peer_buffer = VK_NULL_HANDLE;
    VkImage peer_image = VK_NULL_HANDLE;

    VkBuffer get_buffer() const { return allocation ? allocation.buffer() : peer_buffer; }
    VkImage get_image() const { return allocation ? allocation.image() : peer_image; }
    std::uint64_t get_content_bytes() const { return rows * row_bytes; }
};

Resource make_resource(Allocation allocation, const trace::Event& event, std::uint64_t line);

class ResourceFactory {
public:
    ResourceFactory(const Device& device, Allocator& allocator, bool movable);

    /// Fails with `out_of_device_memory` also if the device has no image that large.
    Result<Resource> create(const trace::Event& event, std::uint64_t line);

private:
    Allocator& allocator_;
    bool movable_;
    ImageLimits image_limits_;
};

/// Records a layout transition with a full pipeline barrier.
void change_layout(const Device& device, VkCommandBuffer commands, VkImage image, VkImageLayout from,
                   VkImageLayout to);

}  // namespace ashlar::tools
