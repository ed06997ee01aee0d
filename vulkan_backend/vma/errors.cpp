#include "vulkan_backend/vma/state.hpp"

namespace ashlar::vma_compat {

VkResult to_vk_error(detail::Failure failure) {
    if (failure.get_driver_result() != 0) return static_cast<VkResult>(failure.get_driver_result());
    switch (failure.get_error()) {
        case Error::no_space:
        case Error::pool_full:
        case Error::fragmented:
        case Error::over_budget:
        case Error::out_of_device_memory:
        case Error::size_overflow:
            return VK_ERROR_OUT_OF_DEVICE_MEMORY;
        case Error::no_memory_type:
        case Error::wrong_memory_type:
        case Error::needs_dedicated_memory:
        case Error::unsupported:
            return VK_ERROR_FEATURE_NOT_PRESENT;
        case Error::not_mappable:
        case Error::too_many_users:
            return VK_ERROR_MEMORY_MAP_FAILED;
        case Error::margin_overwritten:
            return VK_ERROR_UNKNOWN;
        case Error::out_of_host_memory:
            return VK_ERROR_OUT_OF_HOST_MEMORY;
        case Error::too_many_objects:
            return VK_ERROR_TOO_MANY_OBJECTS;
        default:  // the call's arguments are wrong
            return VK_ERROR_INITIALIZATION_FAILED;
    }
}

}  // namespace ashlar::vma_compat
