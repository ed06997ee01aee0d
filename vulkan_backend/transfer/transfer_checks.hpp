// Argument checks that uploads and readbacks share.
#pragma once

#include "vulkan_backend/context/context.hpp"

namespace ashlar::detail {

inline Status check_transfer_functions(const Functions& vk) {
    ASHLAR_REQUIRE_FUNCTION(vk, vkCmdPipelineBarrier);
    ASHLAR_REQUIRE_FUNCTION(vk, vkCmdCopyBuffer);
    ASHLAR_REQUIRE_FUNCTION(vk, vkCmdCopyBufferToImage);
    ASHLAR_REQUIRE_FUNCTION(vk, vkCmdCopyImageToBuffer);
    return {};
}

/// Checks that `resource` is live, belongs to `context` and has `usage`.
inline Status check_resource(const Context& context, const AllocationView& resource, VkFlags usage) {
    if (!resource) return Error::not_allocated;
    if (resource.context() != &context) return Error::wrong_allocator;
    if ((resource.record()->usage & usage) != 0) return {};
    return make_failure(Error::missing_usage, "the resource has usage {}, without {}",
                        resource.record()->usage,
                        usage == VK_BUFFER_USAGE_TRANSFER_SRC_BIT ? "TRANSFER_SRC" : "TRANSFER_DST");
}

}  // namespace ashlar::detail
