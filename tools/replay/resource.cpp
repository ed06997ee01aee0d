#include "replay/resource.hpp"

#include <algorithm>
#include <bit>

namespace ashlar::tools {
namespace {

constexpr VkFormat texel_format = VK_FORMAT_R8G8B8A8_UNORM;
constexpr VkImageUsageFlags texture_usage =
    VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;

/// Zeros if the device has no such images.
VkImageFormatProperties query_image_limits(const Device& device, VkImageTiling tiling) {
    VkImageFormatProperties limits{};
    device.instance_function<PFN_vkGetPhysicalDeviceImageFormatProperties>(
        "vkGetPhysicalDeviceImageFormatProperties")(device.physical_device, texel_format, VK_IMAGE_TYPE_2D,
                                                    tiling, texture_usage, 0, &limits);
    return limits;
}

/// A power-of-two width minimises the driver's padding.
VkExtent3D compute_image_extent(std::uint64_t size) {
    const std::uint64_t texels = (size + texel_bytes - 1) / texel_bytes;
    const std::uint64_t width = std::uint64_t{1} << std::bit_width(texels) / 2;
    return {static_cast<std::uint32_t>(width), static_cast<std::uint32_t>((texels + width - 1) / width), 1};
}

}  // namespace

Intent to_library_intent(trace::Intent intent) {
    constexpr std::array intents{Intent::gpu, Intent::upload, Intent::readback, Intent::dynamic,
                                 Intent::target};
    static_assert(intents.size() == trace::intent_names.size());
    return intents[static_cast<std::size_t>(intent)];
}

VkBufferCreateInfo make_plain_buffer_info(std::uint64_t size) {
    return {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
            .size = size,
            .usage = VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                     VK_BUFFER_USAGE_TRANSFER_DST_BIT};
}

VkImageCreateInfo make_plain_image_info(VkExtent3D extent, VkImageTiling tiling, Intent intent) {
    const bool is_attachment = intent == Intent::target && tiling == VK_IMAGE_TILING_OPTIMAL;
    return {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
            .imageType = VK_IMAGE_TYPE_2D,
            .format = texel_format,
            .extent = extent,
            .mipLevels = 1,
            .arrayLayers = 1,
            .samples = VK_SAMPLE_COUNT_1_BIT,
            .tiling = tiling,
            .usage = is_attachment ? texture_usage | VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT : texture_usage};
}

VkImageCreateInfo make_plain_image_info(const trace::Event& event) {
    const VkImageTiling tiling =
        event.kind == trace::Kind::linear_image ? VK_IMAGE_TILING_LINEAR : VK_IMAGE_TILING_OPTIMAL;
    return make_plain_image_info(compute_image_extent(event.size), tiling, to_library_intent(event.intent));
}

ImageLimits::ImageLimits(const Device& device)
    : optimal_limits_(query_image_limits(device, VK_IMAGE_TILING_OPTIMAL)),
      linear_limits_(query_image_limits(device, VK_IMAGE_TILING_LINEAR)) {}

bool ImageLimits::allows_resource(const trace::Event& event) const {
    if (event.kind == trace::Kind::buffer) return true;
    const auto& limits = event.kind == trace::Kind::linear_image ? linear_limits_ : optimal_limits_;
    const VkExtent3D extent = compute_image_extent(event.size);
    return extent.width <= limits.maxExtent.width && extent.height <= limits.maxExtent.height &&
           event.size <= limits.maxResourceSize;
}

Resource make_resource(Allocation allocation, const trace::Event& event, std::uint64_t line) {
    if (event.kind == trace::Kind::buffer) return {std::move(allocation), line, event.size};
    const VkExtent3D extent = compute_image_extent(event.size);
    return {std::move(allocation), line, extent.height, extent.width * texel_bytes};
}

ResourceFactory::ResourceFactory(const Device& device, Allocator& allocator, bool movable)
    : allocator_(allocator), movable_(movable), image_limits_(device) {}

Result<Resource> ResourceFactory::create(const trace::Event& event, std::uint64_t line) {
    // A replay keeps no pointers, so mapped resources may move too.
    const AllocationOptions options{.intent = to_library_intent(event.intent),
                                    .movable = movable_,
                                    .move_despite = {.mapping = true},
                                    .min_alignment = event.alignment};
    if (event.kind == trace::Kind::buffer) {
        Result<Buffer> buffer = allocator_.create_buffer(make_plain_buffer_info(event.size), options);
        ASHLAR_TRY(buffer);
        return make_resource(std::move(*buffer), event, line);
    }
    if (!image_limits_.allows_resource(event)) return Error::out_of_device_memory;
    Result<Image> image = allocator_.create_image(make_plain_image_info(event), options);
    ASHLAR_TRY(image);
    ASHLAR_TRY(image->set_layout(steady_layout));
    return make_resource(std::move(*image), event, line);
}

void change_layout(const Device& device, VkCommandBuffer commands, VkImage image, VkImageLayout from,
                   VkImageLayout to) {
    const VkImageMemoryBarrier barrier{
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
        .oldLayout = from,
        .newLayout = to,
        .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .image = image,
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    device.vk.vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                   VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, nullptr, 0, nullptr, 1,
                                   &barrier);
}

}  // namespace ashlar::tools
