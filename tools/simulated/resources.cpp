// Creating and destroying buffers and images, and the queries about them.
#include "simulated/resources.hpp"

#include "simulated/entry_points.hpp"

namespace ashlar::tools::simulated {
namespace {

template <auto table, class Info, class Handle>
VkResult create_resource(Driver& driver, const Info* info, const VkAllocationCallbacks* callbacks,
                         Handle* handle) {
    auto record = make_resource_record(driver, *info);
    if (!record) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    if (const VkResult failure = driver.inject_failure({.size = record->parts[0].requirements.size})) {
        return failure;
    }
    driver.create_object(driver.*table, handle, callbacks, std::move(*record));
    return VK_SUCCESS;
}

void destroy_buffer(Driver& driver, VkBuffer handle, const VkAllocationCallbacks* callbacks) {
    driver.destroy_object(
        driver.buffers, handle, callbacks,
        {"vkDestroyBuffer-buffer-00922", "vkDestroyBuffer-buffer-00923", "vkDestroyBuffer-buffer-00924"},
        [&](const Buffer& buffer) { unbind_resource(driver, buffer); });
}

void destroy_image(Driver& driver, VkImage handle, const VkAllocationCallbacks* callbacks) {
    driver.destroy_object(
        driver.images, handle, callbacks,
        {"vkDestroyImage-image-01000", "vkDestroyImage-image-01001", "vkDestroyImage-image-01002"},
        [&](const Image& image) { unbind_resource(driver, image); });
}

ResourceRequirements get_requirements(const Buffer* buffer) {
    return buffer ? buffer->parts[0].requirements : ResourceRequirements{};
}

/// Reports `rule` unless `aspect` selects a plane of a disjoint image. Other images ignore `aspect`.
ResourceRequirements get_requirements(Driver& driver, const Image* image, VkImageAspectFlags aspect,
                                      const char* rule) {
    if (!image) return {};
    const std::size_t part = image->disjoint ? image->find_plane(aspect) : 0;
    if (!driver.check(part < image->parts.size(), rule, "a query of a disjoint image must specify a plane")) {
        return {};
    }
    return image->parts[part].requirements;
}

const Image* find_queryable_image(Driver& driver, VkImage handle) {
    const Image* image = driver.find_live(driver.images, handle);
    driver.check(
        !image ||
            !(image->external_types & VK_EXTERNAL_MEMORY_HANDLE_TYPE_ANDROID_HARDWARE_BUFFER_BIT_ANDROID) ||
            image->parts[0].bound.memory != VK_NULL_HANDLE,
        "VkImageMemoryRequirementsInfo2-image-01897", "the Android hardware buffer image is not bound");
    return image;
}

VkMemoryRequirements to_vulkan_requirements(const ResourceRequirements& requirements) {
    return {requirements.size, requirements.alignment, requirements.type_bits};
}

void write_requirements(const ResourceRequirements& requirements, VkMemoryRequirements2* out) {
    out->memoryRequirements = to_vulkan_requirements(requirements);
    if (auto* dedicated = find_in_chain<VkMemoryDedicatedRequirements>(
            *out, VK_STRUCTURE_TYPE_MEMORY_DEDICATED_REQUIREMENTS)) {
        dedicated->prefersDedicatedAllocation = requirements.prefers_dedicated;
        dedicated->requiresDedicatedAllocation = requirements.requires_dedicated;
    }
}

void get_buffer_requirements(Driver& driver, VkBuffer handle, VkMemoryRequirements* out) {
    *out = to_vulkan_requirements(get_requirements(driver.find_live(driver.buffers, handle)));
}

void get_buffer_requirements2(Driver& driver, const VkBufferMemoryRequirementsInfo2* query,
                              VkMemoryRequirements2* out) {
    write_requirements(get_requirements(driver.find_live(driver.buffers, query->buffer)), out);
}

void get_device_buffer_requirements(Driver& driver, const VkDeviceBufferMemoryRequirements* query,
                                    VkMemoryRequirements2* out) {
    const std::optional<Buffer> buffer = make_resource_record(driver, *query->pCreateInfo);
    write_requirements(get_requirements(buffer ? &*buffer : nullptr), out);
}

void get_image_requirements(Driver& driver, VkImage handle, VkMemoryRequirements* out) {
    *out = to_vulkan_requirements(get_requirements(driver, find_queryable_image(driver, handle), 0,
                                                   "vkGetImageMemoryRequirements-image-01588"));
}

void get_image_requirements2(Driver& driver, const VkImageMemoryRequirementsInfo2* query,
                             VkMemoryRequirements2* out) {
    const Image* image = find_queryable_image(driver, query->image);
    const auto* plane = find_in_chain<VkImagePlaneMemoryRequirementsInfo>(
        *query, VK_STRUCTURE_TYPE_IMAGE_PLANE_MEMORY_REQUIREMENTS_INFO);
    driver.check(!plane || !image || image->disjoint, "VkImageMemoryRequirementsInfo2-image-01590",
                 "a plane is specified, but the image is not disjoint");
    write_requirements(get_requirements(driver, image, plane ? static_cast<VkFlags>(plane->planeAspect) : 0,
                                        "VkImageMemoryRequirementsInfo2-image-01589"),
                       out);
}

void get_device_image_requirements(Driver& driver, const VkDeviceImageMemoryRequirements* query,
                                   VkMemoryRequirements2* out) {
    const VkImageCreateInfo& info = *query->pCreateInfo;
    driver.check(!find_in_chain<VkBaseInStructure>(info, VK_STRUCTURE_TYPE_IMAGE_SWAPCHAIN_CREATE_INFO_KHR),
                 "VkDeviceImageMemoryRequirements-pCreateInfo-06416",
                 "pNext has a VkImageSwapchainCreateInfoKHR");
    const auto* format = find_in_chain<ExternalFormat>(info, VK_STRUCTURE_TYPE_EXTERNAL_FORMAT_ANDROID);
    driver.check(!format || format->externalFormat == 0, "VkDeviceImageMemoryRequirements-pNext-06996",
                 "externalFormat is not 0");
    const std::optional<Image> image = make_resource_record(driver, *query->pCreateInfo);
    write_requirements(get_requirements(driver, image ? &*image : nullptr, query->planeAspect,
                                        "VkDeviceImageMemoryRequirements-pCreateInfo-06417"),
                       out);
}

void get_subresource_layout(Driver& driver, VkImage handle, const VkImageSubresource* subresource,
                            VkSubresourceLayout* out) {
    *out = {};
    Image* image = driver.find_live(driver.images, handle);
    if (!image) return;
    const std::size_t plane = image->find_plane(subresource->aspectMask);
    const std::uint32_t level = subresource->mipLevel;
    if (driver.check(image->linear, "vkGetImageSubresourceLayout-image-07790", "the image is not linear") &&
        driver.check(plane < image->planes.size() && level < image->info.mipLevels &&
                         subresource->arrayLayer < image->info.arrayLayers,
                     "invalid-subresource", "the image has no such aspect, level or layer")) {
        const Subresource& found = image->get_subresource(plane, level, subresource->arrayLayer);
        *out = {found.offset, found.size, image->get_row_pitch(plane, level), found.size,
                image->get_depth_pitch(plane, level)};
    }
}

VkDeviceAddress get_buffer_address(Driver& driver, const VkBufferDeviceAddressInfo* query) {
    driver.check(driver.features.buffer_device_address, "vkGetBufferDeviceAddress-bufferDeviceAddress-03324",
                 "bufferDeviceAddress is not enabled");
    const Buffer* buffer = driver.find_live(driver.buffers, query->buffer);
    if (!buffer || !driver.check(buffer->needs_device_address, "VkBufferDeviceAddressInfo-buffer-02601",
                                 "the buffer lacks SHADER_DEVICE_ADDRESS usage")) {
        return 0;
    }
    if (buffer->sparse) return bit(63) | to_id(query->buffer) << 32;
    const BoundRange& bound = buffer->parts[0].bound;
    const Memory* memory = find_record(driver.memories, bound.memory);
    driver.check(memory != nullptr, "VkBufferDeviceAddressInfo-buffer-02600", "the buffer is not bound");
    return memory ? memory->address + bound.offset : 0;
}

}  // namespace

void register_resources(Driver& driver) {
    constexpr auto create_buffer = create_resource<&Driver::buffers, VkBufferCreateInfo, VkBuffer>;
    constexpr auto create_image = create_resource<&Driver::images, VkImageCreateInfo, VkImage>;
    ASHLAR_REGISTER(vkCreateBuffer, create_buffer);
    ASHLAR_REGISTER(vkCreateImage, create_image);
    ASHLAR_REGISTER(vkDestroyBuffer, destroy_buffer);
    ASHLAR_REGISTER(vkDestroyImage, destroy_image);
    ASHLAR_REGISTER(vkGetBufferMemoryRequirements, get_buffer_requirements);
    ASHLAR_REGISTER(vkGetImageMemoryRequirements, get_image_requirements);
    ASHLAR_REGISTER(vkGetImageSubresourceLayout, get_subresource_layout);

    const Availability version_1_1{VK_API_VERSION_1_1, driver.features.dedicated_allocation};
    ASHLAR_REGISTER_IF(vkGetBufferMemoryRequirements2, get_buffer_requirements2, version_1_1);
    ASHLAR_REGISTER_IF(vkGetImageMemoryRequirements2, get_image_requirements2, version_1_1);
    const Availability address{VK_API_VERSION_1_2, driver.features.buffer_device_address};
    ASHLAR_REGISTER_IF(vkGetBufferDeviceAddress, get_buffer_address, address);
    const Availability maintenance4{VK_API_VERSION_1_3, driver.features.maintenance4};
    ASHLAR_REGISTER_IF(vkGetDeviceBufferMemoryRequirements, get_device_buffer_requirements, maintenance4);
    ASHLAR_REGISTER_IF(vkGetDeviceImageMemoryRequirements, get_device_image_requirements, maintenance4);
}

}  // namespace ashlar::tools::simulated
