#pragma once

#include <ashlar/allocator_options.hpp>

#include "allocator/common/allocation_request.hpp"
#include "vulkan_backend/device/image_layouts.hpp"

namespace ashlar::detail {

ASHLAR_COLD Failure make_driver_failure(VkResult result, const char* function_name);

ASHLAR_INLINE Status to_status(VkResult result, const char* function_name) {
    return ASHLAR_UNLIKELY(result != VK_SUCCESS) ? make_driver_failure(result, function_name) : Failure{};
}

/// `member_name` is that of a member of `Features`.
ASHLAR_COLD Failure make_feature_failure(const char* member_name, const char* needed_by);
ASHLAR_COLD Failure make_function_failure(const char* function_name);
/// Returns `missing_function` from the enclosing function if the table `vk` lacks the function.
#define ASHLAR_REQUIRE_FUNCTION(vk, name) \
    ASHLAR_TRY((vk).name ? ::ashlar::Status{} : ::ashlar::detail::make_function_failure(#name))

/// The first structure of that type in a pNext chain, or null.
template <class Structure = VkBaseInStructure>
const Structure* find_in_chain(const void* chain, VkStructureType type) {
    const auto* link = static_cast<const VkBaseInStructure*>(chain);
    while (link && link->sType != type) link = link->pNext;
    return reinterpret_cast<const Structure*>(link);
}

/// Returns `fallback` if `callbacks` is null. The callbacks must outlive the result.
HostMemory to_host_memory(const VkAllocationCallbacks* callbacks, const HostMemory& fallback = {});

struct Requirements {
    VkMemoryRequirements memory{};
    bool prefers_dedicated = false;
    bool requires_dedicated = false;
};

/// Loads the null entries of `options.functions`, and clears those that the version and features do not
/// provide. Lowers `api_version` to the device's.
Result<Functions> load_functions(const AllocatorOptions& options, std::uint32_t& api_version);

/// One device's function table, and the buffer and image calls that need no allocator state.
struct Driver {
    Result<VkBuffer> create(const VkBufferCreateInfo& info) const {
        VkBuffer buffer = VK_NULL_HANDLE;
        ASHLAR_TRY(to_status(vk.vkCreateBuffer(device, &info, callbacks, &buffer), "vkCreateBuffer"));
        return buffer;
    }
    Result<VkImage> create(const VkImageCreateInfo& info) const {
        VkImage image = VK_NULL_HANDLE;
        ASHLAR_TRY(to_status(vk.vkCreateImage(device, &info, callbacks, &image), "vkCreateImage"));
        return image;
    }

    /// VkBufferCreateInfo-size-00912, VkBufferCreateInfo-size-06409
    Status check_buffer_size(std::uint64_t size) const {
        if (!ASHLAR_UNLIKELY(size - 1 >= max_buffer_size)) return {};
        ASHLAR_TRY(check_extent(size, 1, "VkBufferCreateInfo::size"));
        // Drivers return the same error.
        return make_failure(Error::out_of_device_memory,
                            "VkBufferCreateInfo::size is {}, and maxBufferSize is {}", size, max_buffer_size);
    }

    /// The resource may be null.
    void destroy(ResourceKind kind, AllocationRecord::Resource resource) const {
        if (kind == ResourceKind::buffer) {
            if (resource.buffer) vk.vkDestroyBuffer(device, resource.buffer, callbacks);
        } else if (resource.image) {
            vk.vkDestroyImage(device, resource.image, callbacks);
        }
    }

    Requirements get_buffer_requirements(VkBuffer buffer) const;
    /// `plane` is one plane of a disjoint image, or 0.
    Requirements get_image_requirements(VkImage image, VkImageAspectFlags plane = 0) const;
    ASHLAR_INLINE Requirements get_requirements(ResourceKind kind,
                                                AllocationRecord::Resource resource) const {
        return kind == ResourceKind::buffer ? get_buffer_requirements(resource.buffer)
                                            : get_image_requirements(resource.image);
    }

    /// A structure of VkPhysicalDeviceProperties2's chain. Its members are 0 without that function.
    template <class Properties>
    Properties get_properties(VkStructureType type) const {
        Properties extension{type};
        VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &extension};
        if (vk.vkGetPhysicalDeviceProperties2)
            vk.vkGetPhysicalDeviceProperties2(physical_device, &properties);
        return extension;
    }

    /// Names the record's resource, and its memory if dedicated, through VK_EXT_debug_utils.
    void set_debug_name(const AllocationRecord& record, const char* name) const;

    Functions vk;
    VkPhysicalDevice physical_device = VK_NULL_HANDLE;
    VkDevice device = VK_NULL_HANDLE;
    const VkAllocationCallbacks* callbacks = nullptr;
    std::uint32_t api_version = VK_API_VERSION_1_0;
    Features features;
    std::uint64_t max_buffer_size = max_span_size;
};

// Two names, since on 32-bit targets both handles are one type.
inline AllocationRecord::Resource wrap_buffer(VkBuffer buffer) { return {buffer}; }
inline AllocationRecord::Resource wrap_image(VkImage image) {
    AllocationRecord::Resource resource{};
    resource.image = image;
    return resource;
}

ASHLAR_INLINE Requirements to_requirements(const VkMemoryRequirements& memory,
                                           const VkMemoryDedicatedRequirements& dedicated) {
    // Copied by field: a wide load after the driver's narrow stores would stall store forwarding.
    return {{memory.size, memory.alignment, memory.memoryTypeBits},
            dedicated.prefersDedicatedAllocation != VK_FALSE,
            dedicated.requiresDedicatedAllocation != VK_FALSE};
}

ASHLAR_INLINE Requirements Driver::get_buffer_requirements(VkBuffer buffer) const {
    VkMemoryDedicatedRequirements dedicated{VK_STRUCTURE_TYPE_MEMORY_DEDICATED_REQUIREMENTS};
    VkMemoryRequirements2 requirements{VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2, &dedicated};
    if (vk.vkGetBufferMemoryRequirements2) {
        const VkBufferMemoryRequirementsInfo2 info{VK_STRUCTURE_TYPE_BUFFER_MEMORY_REQUIREMENTS_INFO_2,
                                                   nullptr, buffer};
        vk.vkGetBufferMemoryRequirements2(device, &info, &requirements);
    } else {
        vk.vkGetBufferMemoryRequirements(device, buffer, &requirements.memoryRequirements);
    }
    return to_requirements(requirements.memoryRequirements, dedicated);
}

ASHLAR_INLINE Requirements Driver::get_image_requirements(VkImage image, VkImageAspectFlags plane) const {
    VkMemoryDedicatedRequirements dedicated{VK_STRUCTURE_TYPE_MEMORY_DEDICATED_REQUIREMENTS};
    VkMemoryRequirements2 requirements{VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2, &dedicated};
    if (vk.vkGetImageMemoryRequirements2) {
        const VkImagePlaneMemoryRequirementsInfo plane_info{
            VK_STRUCTURE_TYPE_IMAGE_PLANE_MEMORY_REQUIREMENTS_INFO, nullptr,
            static_cast<VkImageAspectFlagBits>(plane)};
        const VkImageMemoryRequirementsInfo2 info{VK_STRUCTURE_TYPE_IMAGE_MEMORY_REQUIREMENTS_INFO_2,
                                                  plane != 0 ? &plane_info : nullptr, image};
        vk.vkGetImageMemoryRequirements2(device, &info, &requirements);
    } else {
        vk.vkGetImageMemoryRequirements(device, image, &requirements.memoryRequirements);
    }
    return to_requirements(requirements.memoryRequirements, dedicated);
}

}  // namespace ashlar::detail
