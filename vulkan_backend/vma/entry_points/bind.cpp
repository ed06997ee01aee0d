// Binding the caller's resources, and aliasing.
#include "vulkan_backend/resources/resources.hpp"
#include "vulkan_backend/vma/state.hpp"

namespace ashlar::vma_compat {
namespace {

/// `chain` is the pNext of VkBindBufferMemoryInfo or VkBindImageMemoryInfo, or null.
ASHLAR_INLINE VkResult bind_resource(VmaAllocator allocator, VmaAllocation allocation,
                                     std::uint64_t local_offset, ResourceKind kind,
                                     AllocationRecord::Resource resource, const void* chain) {
    const detail::Context& context = get_context(allocator);
    const AllocationRecord& record = to_record(allocation);
    const std::uint64_t offset = record.offset + local_offset;
    if (!ASHLAR_UNLIKELY(chain)) return to_vk_result(context.memory.bind(kind, resource, record, offset));

    const auto bind_with_chain = [&](auto bind_function, const auto& info) {
        if (!bind_function) return VK_ERROR_EXTENSION_NOT_PRESENT;
        return to_vk_result(detail::DeviceMemory::call_synchronized(
            record, "vkBind*Memory2",
            [&](VkDeviceMemory) { return bind_function(context.driver.device, 1, &info); }));
    };
    const Functions& vk = context.driver.vk;
    VkDeviceMemory memory = record.block->memory;
    if (kind == ResourceKind::buffer)
        return bind_with_chain(vk.vkBindBufferMemory2,
                               VkBindBufferMemoryInfo{VK_STRUCTURE_TYPE_BIND_BUFFER_MEMORY_INFO, chain,
                                                      resource.buffer, memory, offset});
    return bind_with_chain(vk.vkBindImageMemory2,
                           VkBindImageMemoryInfo{VK_STRUCTURE_TYPE_BIND_IMAGE_MEMORY_INFO, chain,
                                                 resource.image, memory, offset});
}

/// A driver may round a buffer's size up, past the end of an allocation that holds all of its bytes.
std::uint64_t get_used_size(const detail::Driver& /*driver*/, const VkBufferCreateInfo& info,
                            VkBuffer /*buffer*/) {
    return info.size;
}

std::uint64_t get_used_size(const detail::Driver& driver, const VkImageCreateInfo& /*info*/, VkImage image) {
    return driver.get_image_requirements(image).memory.size;
}

template <class Info, class Handle>
VkResult create_alias(VmaAllocator allocator, VmaAllocation allocation, std::uint64_t offset,
                      const Info& info, Handle* handle) {
    *handle = VK_NULL_HANDLE;
    const detail::Driver& driver = get_context(allocator).driver;
    Status checked = detail::check_create_info(driver, info);
    if (checked) checked = detail::check_allocate_flags(*to_record(allocation).block, info);
    const Result<Handle> created = checked ? driver.create(info) : checked.get_failure();
    if (!created) return to_vk_result(created);

    const ResourceKind kind = detail::ResourceTraits<Info>::get_kind(info);
    const AllocationRecord::Resource resource = detail::ResourceTraits<Info>::to_resource(*created);
    const bool fits = range_fits(offset, get_used_size(driver, info, *created), to_record(allocation).size);
    const VkResult result = fits ? bind_resource(allocator, allocation, offset, kind, resource, nullptr)
                                 : to_vk_error(Error::out_of_range);
    if (result == VK_SUCCESS) {
        *handle = *created;
    } else {
        driver.destroy(kind, resource);
    }
    return result;
}

}  // namespace
}  // namespace ashlar::vma_compat

VMA_CALL_PRE VkResult VMA_CALL_POST vmaBindBufferMemory(VmaAllocator allocator, VmaAllocation allocation,
                                                        VkBuffer buffer) {
    return vmaBindBufferMemory2(allocator, allocation, 0, buffer, nullptr);
}

VMA_CALL_PRE VkResult VMA_CALL_POST vmaBindBufferMemory2(VmaAllocator allocator, VmaAllocation allocation,
                                                         VkDeviceSize allocationLocalOffset, VkBuffer buffer,
                                                         const void* pNext) {
    return ashlar::vma_compat::bind_resource(allocator, allocation, allocationLocalOffset,
                                             ashlar::ResourceKind::buffer,
                                             ashlar::detail::wrap_buffer(buffer), pNext);
}

VMA_CALL_PRE VkResult VMA_CALL_POST vmaBindImageMemory(VmaAllocator allocator, VmaAllocation allocation,
                                                       VkImage image) {
    return vmaBindImageMemory2(allocator, allocation, 0, image, nullptr);
}

VMA_CALL_PRE VkResult VMA_CALL_POST vmaBindImageMemory2(VmaAllocator allocator, VmaAllocation allocation,
                                                        VkDeviceSize allocationLocalOffset, VkImage image,
                                                        const void* pNext) {
    return ashlar::vma_compat::bind_resource(allocator, allocation, allocationLocalOffset,
                                             ashlar::ResourceKind::other_image,
                                             ashlar::detail::wrap_image(image), pNext);
}

VMA_CALL_PRE VkResult VMA_CALL_POST vmaCreateAliasingBuffer(VmaAllocator allocator, VmaAllocation allocation,
                                                            const VkBufferCreateInfo* pBufferCreateInfo,
                                                            VkBuffer* pBuffer) {
    return vmaCreateAliasingBuffer2(allocator, allocation, 0, pBufferCreateInfo, pBuffer);
}

VMA_CALL_PRE VkResult VMA_CALL_POST vmaCreateAliasingBuffer2(VmaAllocator allocator, VmaAllocation allocation,
                                                             VkDeviceSize allocationLocalOffset,
                                                             const VkBufferCreateInfo* pBufferCreateInfo,
                                                             VkBuffer* pBuffer) {
    return ashlar::vma_compat::create_alias(allocator, allocation, allocationLocalOffset, *pBufferCreateInfo,
                                            pBuffer);
}

VMA_CALL_PRE VkResult VMA_CALL_POST vmaCreateAliasingImage(VmaAllocator allocator, VmaAllocation allocation,
                                                           const VkImageCreateInfo* pImageCreateInfo,
                                                           VkImage* pImage) {
    return vmaCreateAliasingImage2(allocator, allocation, 0, pImageCreateInfo, pImage);
}

VMA_CALL_PRE VkResult VMA_CALL_POST vmaCreateAliasingImage2(VmaAllocator allocator, VmaAllocation allocation,
                                                            VkDeviceSize allocationLocalOffset,
                                                            const VkImageCreateInfo* pImageCreateInfo,
                                                            VkImage* pImage) {
    return ashlar::vma_compat::create_alias(allocator, allocation, allocationLocalOffset, *pImageCreateInfo,
                                            pImage);
}
