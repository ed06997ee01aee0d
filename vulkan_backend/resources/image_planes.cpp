// Checks, requirements and binding for images with flags, of which disjoint ones have several planes.
#include "vulkan_backend/resources/resources.hpp"

#include <ashlar/allocator.hpp>

namespace ashlar::detail {

Status check_image_flags(const Driver& driver, const VkImageCreateInfo& info) {
    ASHLAR_TRY(check_external_handle_types(info));
    const std::uint64_t flags = get_create_flags(info);
    if ((flags & VK_IMAGE_CREATE_SPARSE_BINDING_BIT) != 0)
        return make_failure(Error::sparse_resource, "flags has VK_IMAGE_CREATE_SPARSE_BINDING_BIT");
    if ((flags & VK_IMAGE_CREATE_PROTECTED_BIT) != 0 && !driver.features.protected_memory)
        return make_feature_failure("protected_memory", "VK_IMAGE_CREATE_PROTECTED_BIT");
    if ((flags & VK_IMAGE_CREATE_DISJOINT_BIT) == 0) return {};
    if (!driver.vk.vkGetImageMemoryRequirements2)
        return make_feature_failure("dedicated_allocation", "VK_IMAGE_CREATE_DISJOINT_BIT on Vulkan 1.0");
    if (!driver.vk.vkBindImageMemory2)
        return make_feature_failure("bind_memory2", "VK_IMAGE_CREATE_DISJOINT_BIT on Vulkan 1.0");
    // The memory planes of a DRM modifier are not the format's, and only that extension can count them.
    if (get_resource_kind(info) != ResourceKind::other_image) return {};
    return make_failure(Error::feature_not_enabled,
                        "VK_IMAGE_CREATE_DISJOINT_BIT is not supported with tiling {}", info.tiling);
}

Planes query_planes(const Driver& driver, VkImage image, const VkImageCreateInfo& info) {
    if ((get_create_flags(info) & VK_IMAGE_CREATE_DISJOINT_BIT) == 0 || get_plane_count(info.format) == 1)
        return {driver.get_image_requirements(image)};

    Planes planes{{{0, 1, UINT32_MAX}}, get_plane_count(info.format)};
    VkMemoryRequirements& whole = planes.whole.memory;
    for (std::uint32_t index = 0; index < planes.count; ++index) {
        const VkMemoryRequirements plane =
            driver.get_image_requirements(image, VkImageAspectFlags{VK_IMAGE_ASPECT_PLANE_0_BIT} << index)
                .memory;
        planes.offsets[index] = align_up(whole.size, plane.alignment);
        whole = Allocator::merged(whole, plane);
        whole.size = planes.offsets[index] + plane.size;
    }
    return planes;
}

Status bind_planes(Context& context, VkImage image, const Planes& planes, const AllocationRecord& record,
                   std::uint64_t offset) {
    if (planes.count == 0)
        return context.memory.bind(ResourceKind::optimal_image, wrap_image(image), record, offset);

    // All in one call: vkBindImageMemory2-pBindInfos-02858.
    std::array<VkBindImagePlaneMemoryInfo, 3> aspects{};
    std::array<VkBindImageMemoryInfo, 3> binds{};
    for (std::uint32_t index = 0; index < planes.count; ++index) {
        aspects[index] = {VK_STRUCTURE_TYPE_BIND_IMAGE_PLANE_MEMORY_INFO, nullptr,
                          static_cast<VkImageAspectFlagBits>(VK_IMAGE_ASPECT_PLANE_0_BIT << index)};
        binds[index] = {VK_STRUCTURE_TYPE_BIND_IMAGE_MEMORY_INFO, &aspects[index], image,
                        record.block->memory, offset + planes.offsets[index]};
    }
    const Driver& driver = context.driver;
    return DeviceMemory::call_synchronized(record, "vkBindImageMemory2", [&](VkDeviceMemory) {
        return driver.vk.vkBindImageMemory2(driver.device, planes.count, binds.data());
    });
}

ASHLAR_NOINLINE Result<AllocationRecord*> allocate_for_planes(Context& context, const VkImageCreateInfo& info,
                                                              VkImage image, const AllocationOptions& options,
                                                              bool is_movable, ResourceOwner resource_owner) {
    const Planes planes = query_planes(context.driver, image, info);
    return allocate_and_bind(context, info, get_create_flags(info), wrap_image(image),
                             make_request(options, planes.whole, get_resource_kind(info), is_movable),
                             resource_owner, [&](const AllocationRecord& new_record) {
                                 return bind_planes(context, image, planes, new_record, new_record.offset);
                             });
}

}  // namespace ashlar::detail
