// Memory requirements of resources that do not exist yet.
#include <ashlar/allocator.hpp>

#include "vulkan_backend/resources/resources.hpp"

namespace ashlar {

VkMemoryRequirements Allocator::merged(const VkMemoryRequirements& lhs, const VkMemoryRequirements& rhs) {
    return {(std::max)(lhs.size, rhs.size), (std::max)(lhs.alignment, rhs.alignment),
            lhs.memoryTypeBits & rhs.memoryTypeBits};
}

Result<VkMemoryRequirements> Allocator::buffer_requirements(const VkBufferCreateInfo& info) {
    const detail::Driver& driver = context_->driver;
    ASHLAR_TRY(driver.check_buffer_size(info.size));
    if (driver.features.maintenance4 && driver.vk.vkGetDeviceBufferMemoryRequirements) {
        const VkDeviceBufferMemoryRequirements query{VK_STRUCTURE_TYPE_DEVICE_BUFFER_MEMORY_REQUIREMENTS,
                                                     nullptr, &info};
        VkMemoryRequirements2 requirements{VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2};
        driver.vk.vkGetDeviceBufferMemoryRequirements(driver.device, &query, &requirements);
        return requirements.memoryRequirements;
    }
    const Result<VkBuffer> buffer = driver.create(info);
    ASHLAR_TRY(buffer);
    const detail::ResourceGuard probe(driver, ResourceKind::buffer, detail::wrap_buffer(*buffer));
    return driver.get_buffer_requirements(*buffer).memory;
}

Result<VkMemoryRequirements> Allocator::image_requirements(const VkImageCreateInfo& info) {
    const detail::Driver& driver = context_->driver;
    if (const Status checked = detail::check_create_info(driver, info);
        checked.error() != Error::sparse_resource)
        ASHLAR_TRY(checked);
    if (detail::allows_object_free_query(info) && driver.features.maintenance4 &&
        driver.vk.vkGetDeviceImageMemoryRequirements) {
        const VkDeviceImageMemoryRequirements query{VK_STRUCTURE_TYPE_DEVICE_IMAGE_MEMORY_REQUIREMENTS,
                                                    nullptr, &info};
        VkMemoryRequirements2 requirements{VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2};
        driver.vk.vkGetDeviceImageMemoryRequirements(driver.device, &query, &requirements);
        return requirements.memoryRequirements;
    }
    const Result<VkImage> image = driver.create(info);
    ASHLAR_TRY(image);
    const detail::ResourceGuard probe(driver, detail::get_resource_kind(info), detail::wrap_image(*image));
    const detail::Planes planes = detail::query_planes(driver, *image, info);
    if (planes.count != 0) context_->last_disjoint_image_size = planes.whole.memory.size;
    return planes.whole.memory;
}

}  // namespace ashlar
