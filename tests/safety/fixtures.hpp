#pragma once

#include "specification/fixtures.hpp"
#include "support/fragmentation.hpp"

#include <ashlar/vma.hpp>

namespace ashlar::test {

inline tools::DeviceLayout make_single_type_layout() {
    tools::DeviceLayout layout{.name = "single type", .device_type = VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU};
    layout.heaps = {{4 * gib, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT}};
    layout.types = {{device_local | mappable, 0}};
    return layout;
}

/// Owns a buffer created by vmaCreateBuffer. The handles are null if `result` is an error.
struct VmaBuffer {
    VmaBuffer(VmaAllocator owner, std::uint64_t size, const VmaAllocationCreateInfo& request,
              VkBufferUsageFlags usage = 0)
        : allocator(owner) {
        const VkBufferCreateInfo create_info = make_buffer_info(size, usage);
        result = vmaCreateBuffer(allocator, &create_info, &request, &buffer, &allocation, &info);
    }
    VmaBuffer(const VmaBuffer&) = delete;
    VmaBuffer& operator=(const VmaBuffer&) = delete;
    ~VmaBuffer() { vmaDestroyBuffer(allocator, buffer, allocation); }

    VmaAllocator allocator;
    VkBuffer buffer = VK_NULL_HANDLE;
    VmaAllocation allocation = nullptr;
    VmaAllocationInfo info{};
    VkResult result;
};

inline constexpr VmaAllocationCreateInfo unmapped_request{
    .flags = VMA_ALLOCATION_CREATE_HOST_ACCESS_SEQUENTIAL_WRITE_BIT, .usage = VMA_MEMORY_USAGE_AUTO};
inline constexpr VmaAllocationCreateInfo mapped_request{
    .flags = unmapped_request.flags | VMA_ALLOCATION_CREATE_MAPPED_BIT, .usage = VMA_MEMORY_USAGE_AUTO};

}  // namespace ashlar::test
