#include "device/zero_cost_driver.hpp"

#include <ashlar/bits.hpp>

#include <algorithm>
#include <bit>

namespace ashlar::tools {
namespace zero_cost {
namespace {

// Handle layout, from the most significant bit: 56 bits of size, 1 bit for the preference for dedicated
// memory, 1 bit for optimal tiling, and 6 bits of log2(alignment).
constexpr unsigned size_shift = 8;
constexpr std::uint64_t dedicated_bit = 128;
constexpr std::uint64_t optimal_bit = 64;
constexpr std::uint64_t exponent_mask = 63;
// Tags `queueFamilyIndexCount` as holding log2(alignment), set by make_buffer_info() or make_image_info().
constexpr std::uint32_t exact_size_tag = 0x1000;
// For an image with an exact size, size - 1 is split into bit fields of its width and height.
constexpr unsigned width_bits = 24;

std::uint32_t encode_alignment(VkDeviceSize alignment) {
    return exact_size_tag | static_cast<std::uint32_t>(std::countr_zero(alignment));
}

bool is_exact(std::uint32_t tag) { return (tag & ~exponent_mask) == exact_size_tag; }

std::uint64_t encode(const DedicatedThresholds& thresholds, const VkBufferCreateInfo& info) {
    const std::uint32_t tag = info.queueFamilyIndexCount;
    return info.size << size_shift | (info.size >= thresholds.buffer ? dedicated_bit : 0) |
           (is_exact(tag) ? tag & exponent_mask : 8);
}

/// As on NVIDIA's driver, an optimal image is padded to whole tiles of 16 texels by 8 to 128 rows.
std::uint64_t compute_image_size(const VkImageCreateInfo& info) {
    std::uint64_t width = info.extent.width;
    std::uint64_t height = info.extent.height;
    if (info.tiling == VK_IMAGE_TILING_OPTIMAL) {
        width = align_up(width, 16);
        height = align_up(height, std::clamp<std::uint64_t>(std::bit_ceil(height), 8, 128));
    }
    const std::uint64_t level = 4 * width * height * info.extent.depth * info.arrayLayers * info.samples;
    return info.mipLevels > 1 ? level + level / 3 : level;
}

std::uint64_t encode(const DedicatedThresholds& thresholds, const VkImageCreateInfo& info) {
    constexpr VkImageUsageFlags attachment_usage =
        VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
    const std::uint32_t tag = info.queueFamilyIndexCount;
    const bool is_optimal = info.tiling == VK_IMAGE_TILING_OPTIMAL;
    const std::uint64_t height = info.extent.height;
    const std::uint64_t size =
        is_exact(tag) ? ((height - 1) << width_bits) + info.extent.width : compute_image_size(info);
    const VkDeviceSize threshold = info.usage & attachment_usage ? thresholds.attachment : thresholds.image;
    return size << size_shift | (size >= threshold ? dedicated_bit : 0) | (is_optimal ? optimal_bit : 0) |
           (is_exact(tag) ? tag & exponent_mask : 10);
}

template <class Info>
std::uint64_t encode(VkDevice device, const Info& info) {
    return encode(get_driver(device).options.profile.dedicated_thresholds, info);
}

template <class Handle>
VkMemoryRequirements decode(VkDevice device, Handle handle) {
    const auto bits = std::bit_cast<std::uint64_t>(handle);
    const DeviceProfile& profile = get_driver(device).options.profile;
    return {bits >> size_shift, VkDeviceSize{1} << (bits & exponent_mask),
            bits & optimal_bit ? profile.optimal_types : profile.linear_types};
}

template <class Handle>
void report_requirements(VkDevice device, Handle handle, VkMemoryRequirements2* out) {
    out->memoryRequirements = decode(device, handle);
    if (auto* dedicated = find_in_chain<VkMemoryDedicatedRequirements>(
            out->pNext, VK_STRUCTURE_TYPE_MEMORY_DEDICATED_REQUIREMENTS)) {
        dedicated->prefersDedicatedAllocation = (std::bit_cast<std::uint64_t>(handle) & dedicated_bit) != 0;
        dedicated->requiresDedicatedAllocation = VK_FALSE;
    }
}

template <class Info, class Handle>
VKAPI_ATTR VkResult VKAPI_CALL create_resource(VkDevice device, const Info* info,
                                               const VkAllocationCallbacks*, Handle* handle) {
    *handle = std::bit_cast<Handle>(encode(device, *info));
    return VK_SUCCESS;
}

}  // namespace

void add_resource_functions(Functions& functions) {
    const auto get_requirements = [](VkDevice device, auto handle, VkMemoryRequirements* out) {
        *out = decode(device, handle);
    };
    const auto get_requirements_from_info = [](VkDevice device, auto* info, VkMemoryRequirements2* out) {
        report_requirements(device, encode(device, *info->pCreateInfo), out);
    };

    ASHLAR_ZERO_COST(vkCreateBuffer, create_resource);
    ASHLAR_ZERO_COST(vkDestroyBuffer, do_nothing);
    ASHLAR_ZERO_COST(vkGetBufferMemoryRequirements, get_requirements);
    ASHLAR_ZERO_COST(vkGetBufferMemoryRequirements2, [](VkDevice device, auto* info, auto* out) {
        report_requirements(device, info->buffer, out);
    });
    ASHLAR_ZERO_COST(vkGetDeviceBufferMemoryRequirements, get_requirements_from_info);
    ASHLAR_ZERO_COST(vkBindBufferMemory, do_nothing);
    ASHLAR_ZERO_COST(vkBindBufferMemory2, do_nothing);

    ASHLAR_ZERO_COST(vkCreateImage, create_resource);
    ASHLAR_ZERO_COST(vkDestroyImage, do_nothing);
    ASHLAR_ZERO_COST(vkGetImageMemoryRequirements, get_requirements);
    ASHLAR_ZERO_COST(vkGetImageMemoryRequirements2, [](VkDevice device, auto* info, auto* out) {
        report_requirements(device, info->image, out);
    });
    ASHLAR_ZERO_COST(vkGetDeviceImageMemoryRequirements, get_requirements_from_info);
    ASHLAR_ZERO_COST(vkBindImageMemory, do_nothing);
    ASHLAR_ZERO_COST(vkBindImageMemory2, do_nothing);
}

}  // namespace zero_cost

VkBufferCreateInfo ZeroCostDevice::make_buffer_info(VkDeviceSize size, VkDeviceSize alignment) {
    return {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
            .size = size,
            .usage = VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                     VK_BUFFER_USAGE_TRANSFER_DST_BIT,
            .queueFamilyIndexCount = zero_cost::encode_alignment(alignment)};
}

VkImageCreateInfo ZeroCostDevice::make_image_info(VkDeviceSize size, VkDeviceSize alignment,
                                                  VkImageTiling tiling) {
    const VkDeviceSize full_rows = (size - 1) >> zero_cost::width_bits;
    return {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
            .imageType = VK_IMAGE_TYPE_2D,
            .format = VK_FORMAT_R8_UNORM,
            .extent = {static_cast<std::uint32_t>(size - (full_rows << zero_cost::width_bits)),
                       static_cast<std::uint32_t>(full_rows + 1), 1},
            .mipLevels = 1,
            .arrayLayers = 1,
            .samples = VK_SAMPLE_COUNT_1_BIT,
            .tiling = tiling,
            .usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                     VK_IMAGE_USAGE_TRANSFER_DST_BIT,
            .queueFamilyIndexCount = zero_cost::encode_alignment(alignment)};
}

}  // namespace ashlar::tools
