// The differences between buffers and images. The traits are keyed by the create info, because both handles
// have the same type on 32-bit targets.
#pragma once

#include <ashlar/detail/block.hpp>

#include "vulkan_backend/device/create_infos.hpp"

namespace ashlar::detail {

/// vkBindBufferMemory-buffer-09201, vkBindImageMemory-image-08113 and -09202
inline constexpr VkMemoryAllocateFlags capture_replay_allocate_flags =
    VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT | VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_CAPTURE_REPLAY_BIT;

template <class Info>
struct ResourceTraits;

template <>
struct ResourceTraits<VkBufferCreateInfo> {
    using Handle = VkBuffer;
    static ResourceKind get_kind(const VkBufferCreateInfo& /*info*/) { return ResourceKind::buffer; }
    static std::uint64_t get_buffer_size(const VkBufferCreateInfo& info) { return info.size; }
    static bool is_zero_initialized(const VkBufferCreateInfo& /*info*/) { return false; }
    static AllocationRecord::Resource to_resource(VkBuffer buffer) { return wrap_buffer(buffer); }
    static ASHLAR_INLINE Requirements get_requirements(const Driver& driver, VkBuffer buffer) {
        return driver.get_buffer_requirements(buffer);
    }

    static constexpr VkFlags protected_flags = VK_BUFFER_CREATE_PROTECTED_BIT;
    static constexpr VkFlags replayable_flags = VK_BUFFER_CREATE_DEVICE_ADDRESS_CAPTURE_REPLAY_BIT |
                                                VK_BUFFER_CREATE_DESCRIPTOR_BUFFER_CAPTURE_REPLAY_BIT_EXT;
    static constexpr VkFlags disjoint_flags = 0;
    /// These flags forbid a dedicated allocation: VkMemoryDedicatedAllocateInfo-buffer-01436.
    static constexpr VkFlags bound_in_parts_flags = VK_BUFFER_CREATE_SPARSE_BINDING_BIT;
};

template <>
struct ResourceTraits<VkImageCreateInfo> {
    using Handle = VkImage;
    static ResourceKind get_kind(const VkImageCreateInfo& info) { return get_resource_kind(info); }
    static std::uint64_t get_buffer_size(const VkImageCreateInfo& /*info*/) { return 0; }
    static bool is_zero_initialized(const VkImageCreateInfo& info) {
        return info.initialLayout == layout_zero_initialized;
    }
    static AllocationRecord::Resource to_resource(VkImage image) { return wrap_image(image); }
    static ASHLAR_INLINE Requirements get_requirements(const Driver& driver, VkImage image) {
        return driver.get_image_requirements(image);
    }

    static constexpr VkFlags protected_flags = VK_IMAGE_CREATE_PROTECTED_BIT;
    static constexpr VkFlags replayable_flags = VK_IMAGE_CREATE_DESCRIPTOR_BUFFER_CAPTURE_REPLAY_BIT_EXT;
    static constexpr VkFlags disjoint_flags = VK_IMAGE_CREATE_DISJOINT_BIT;
    /// VkMemoryDedicatedAllocateInfo-image-01434, VkMemoryDedicatedAllocateInfo-image-01797
    static constexpr VkFlags bound_in_parts_flags = VK_IMAGE_CREATE_SPARSE_BINDING_BIT | disjoint_flags;
};

/// Rejects a resource that needs allocate flags that `block` lacks.
template <class Info>
Status check_allocate_flags(const Block& block, const Info& info) {
    const bool is_replayable = (get_create_flags(info) & ResourceTraits<Info>::replayable_flags) != 0;
    if (is_replayable && (capture_replay_allocate_flags & ~block.allocate_flags) != 0)
        return make_failure(
            Error::missing_allocate_flags,
            "capture and replay needs DEVICE_ADDRESS and DEVICE_ADDRESS_CAPTURE_REPLAY, but the flags are {}",
            block.allocate_flags);
    return {};
}

}  // namespace ashlar::detail
