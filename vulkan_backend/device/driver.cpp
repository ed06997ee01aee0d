#include "vulkan_backend/device/driver.hpp"

#include <ashlar/detail/block.hpp>

namespace ashlar::detail {

namespace {

Error to_error(VkResult result) {
    // clang-format off
    switch (result) {
        case VK_ERROR_OUT_OF_HOST_MEMORY: return Error::out_of_host_memory;
        case VK_ERROR_OUT_OF_DEVICE_MEMORY: return Error::out_of_device_memory;
        case VK_ERROR_TOO_MANY_OBJECTS: return Error::too_many_objects;
        case VK_ERROR_MEMORY_MAP_FAILED: return Error::map_failed;
        case VK_ERROR_INVALID_EXTERNAL_HANDLE: return Error::invalid_external_handle;
        case VK_ERROR_INVALID_OPAQUE_CAPTURE_ADDRESS: return Error::invalid_capture_address;
        case VK_ERROR_DEVICE_LOST: return Error::device_lost;
        default: return Error::driver_failure;
    }
    // clang-format on
}

}  // namespace

Failure make_driver_failure(VkResult result, const char* function_name) {
    return make_failure(to_error(result), "{} returned VkResult {}", function_name, result)
        .with_driver_result(result);
}

Failure make_feature_failure(const char* member_name, const char* needed_by) {
    return make_failure(Error::feature_not_enabled, "{} needs Features::{}", needed_by, member_name);
}

Failure make_function_failure(const char* function_name) {
    return make_failure(Error::missing_function, "{}", function_name);
}

HostMemory to_host_memory(const VkAllocationCallbacks* callbacks, const HostMemory& fallback) {
    if (!callbacks) return fallback;
    return {const_cast<VkAllocationCallbacks*>(callbacks),
            [](void* context, std::size_t size) {
                const auto& vulkan_callbacks = *static_cast<const VkAllocationCallbacks*>(context);
                return vulkan_callbacks.pfnAllocation(vulkan_callbacks.pUserData, size,
                                                      alignof(std::max_align_t),
                                                      VK_SYSTEM_ALLOCATION_SCOPE_OBJECT);
            },
            [](void* context, void* memory) {
                const auto& vulkan_callbacks = *static_cast<const VkAllocationCallbacks*>(context);
                vulkan_callbacks.pfnFree(vulkan_callbacks.pUserData, memory);
            }};
}

void Driver::set_debug_name(const AllocationRecord& record, const char* name) const {
    if (!vk.vkSetDebugUtilsObjectNameEXT) return;
    const auto label_object = [&](VkObjectType type, auto handle) {
        if (!handle) return;
        const VkDebugUtilsObjectNameInfoEXT info{VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT, nullptr,
                                                 type, reinterpret_cast<std::uint64_t>(handle), name};
        vk.vkSetDebugUtilsObjectNameEXT(device, &info);  // a failure is ignored
    };
    if (record.kind == ResourceKind::buffer) {
        label_object(VK_OBJECT_TYPE_BUFFER, record.resource.buffer);
    } else {
        label_object(VK_OBJECT_TYPE_IMAGE, record.resource.image);
    }
    if (record.block && record.block->is_dedicated)
        label_object(VK_OBJECT_TYPE_DEVICE_MEMORY, record.block->memory);
}

}  // namespace ashlar::detail
