#include "layer/intent.hpp"

#include "layer/chain.hpp"

namespace ashlar::tools::layer {
namespace {

std::uint64_t get_buffer_usage(const VkBufferCreateInfo& info) {
#ifdef VK_KHR_maintenance5
    if (const auto* usage2 = find_in_chain<VkBufferUsageFlags2CreateInfoKHR>(
            info.pNext, VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO_KHR))
        return usage2->usage;
#endif
    return info.usage;
}

bool has_device_only_type(const VkPhysicalDeviceMemoryProperties& memory, std::uint32_t types) {
    constexpr VkMemoryPropertyFlags excluded_flags =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_PROTECTED_BIT;
    for (std::uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
        if ((types >> type & 1) != 0 && (memory.memoryTypes[type].propertyFlags & excluded_flags) == 0)
            return true;
    }
    return false;
}

}  // namespace

ResourceUsage get_resource_usage(const VkBufferCreateInfo& info) {
    constexpr std::uint64_t transfer_usage =
        VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
    const std::uint64_t usage = get_buffer_usage(info);
    return {.is_transfer_source = (usage & VK_BUFFER_USAGE_TRANSFER_SRC_BIT) != 0,
            .is_transfer_destination = (usage & VK_BUFFER_USAGE_TRANSFER_DST_BIT) != 0,
            .is_transfer_only = usage != 0 && (usage & ~transfer_usage) == 0,
            .is_storage = (usage & (VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                    VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT)) != 0};
}

ResourceUsage get_resource_usage(const VkImageCreateInfo& info) {
    constexpr VkImageUsageFlags transfer_usage =
        VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
    constexpr VkImageUsageFlags attachments =
        VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
    return {.kind = info.tiling == VK_IMAGE_TILING_LINEAR ? trace::Kind::linear_image : trace::Kind::image,
            .is_attachment = (info.usage & attachments) != 0,
            .is_transfer_source = (info.usage & VK_IMAGE_USAGE_TRANSFER_SRC_BIT) != 0,
            .is_transfer_destination = (info.usage & VK_IMAGE_USAGE_TRANSFER_DST_BIT) != 0,
            .is_transfer_only = (info.usage & ~transfer_usage) == 0,
            .is_storage = (info.usage & VK_IMAGE_USAGE_STORAGE_BIT) != 0};
}

trace::Intent infer_intent(const ResourceUsage& usage, const VkPhysicalDeviceMemoryProperties& memory,
                           std::uint32_t allowed_types, std::uint32_t chosen_type) {
    using enum trace::Intent;
    const VkMemoryPropertyFlags flags = memory.memoryTypes[chosen_type].propertyFlags;
    if (usage.is_attachment) return target;
    if (usage.kind == trace::Kind::image || (flags & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT) == 0) return gpu;

    // If every allowed type is host-visible, only the usage indicates the intent.
    const bool is_host_visible_by_choice = has_device_only_type(memory, allowed_types);
    if (usage.is_transfer_only) {
        const bool is_cached_by_choice =
            is_host_visible_by_choice && (flags & VK_MEMORY_PROPERTY_HOST_CACHED_BIT) != 0;
        return usage.is_transfer_destination && (!usage.is_transfer_source || is_cached_by_choice) ? readback
                                                                                                   : upload;
    }
    return !is_host_visible_by_choice && (usage.is_transfer_destination || usage.is_storage) ? gpu : dynamic;
}

}  // namespace ashlar::tools::layer
