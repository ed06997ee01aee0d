#include "layer/next_layer.hpp"

#include "layer/chain.hpp"

namespace ashlar::tools::layer {

VkMemoryRequirements NextDevice::get_requirements(const VkBindBufferMemoryInfo& bind) const {
    VkMemoryRequirements requirements{};
    GetBufferMemoryRequirements(handle, bind.buffer, &requirements);
    return requirements;
}

VkMemoryRequirements NextDevice::get_requirements(const VkBindImageMemoryInfo& bind, bool is_disjoint) const {
    VkMemoryRequirements2 result{.sType = VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2};
    const auto* plane =
        find_in_chain<VkBindImagePlaneMemoryInfo>(bind.pNext, VK_STRUCTURE_TYPE_BIND_IMAGE_PLANE_MEMORY_INFO);
    if (!is_disjoint || !plane) {
        GetImageMemoryRequirements(handle, bind.image, &result.memoryRequirements);
        return result.memoryRequirements;
    }
    const VkImagePlaneMemoryRequirementsInfo plane_info{
        .sType = VK_STRUCTURE_TYPE_IMAGE_PLANE_MEMORY_REQUIREMENTS_INFO, .planeAspect = plane->planeAspect};
    const VkImageMemoryRequirementsInfo2 info{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_REQUIREMENTS_INFO_2,
                                              .pNext = &plane_info,
                                              .image = bind.image};
    const auto query =
        GetImageMemoryRequirements2KHR ? GetImageMemoryRequirements2KHR : GetImageMemoryRequirements2;
    query(handle, &info, &result);
    return result.memoryRequirements;
}

}  // namespace ashlar::tools::layer
