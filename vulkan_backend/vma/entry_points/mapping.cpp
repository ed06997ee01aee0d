// Host access to an allocation.
#include "vulkan_backend/context/host_access.hpp"
#include "vulkan_backend/vma/state.hpp"

#include <cstring>

namespace ashlar::vma_compat {
namespace {

using detail::Direction;

/// A range that runs past the end is an error, but its part inside is still flushed or invalidated.
ASHLAR_NOINLINE VkResult synchronize_range(detail::Context& context, const AllocationRecord& record,
                                           Direction direction, std::uint64_t offset, std::uint64_t size) {
    if (size == 0) return VK_SUCCESS;
    const std::uint64_t inside = (std::min)(size, saturating_sub(record.size, offset));
    const Status status = detail::synchronize_incoherent(context, record, direction, offset, inside);
    return to_vk_result(status && size != inside && size != VK_WHOLE_SIZE ? Status(Error::out_of_range)
                                                                          : status);
}

ASHLAR_INLINE VkResult synchronize_one(VmaAllocator allocator, VmaAllocation allocation, Direction direction,
                                       std::uint64_t offset, std::uint64_t size) {
    detail::Context& context = get_context(allocator);
    const AllocationRecord& record = to_record(allocation);
    if (!context.core.settings.types.needs_flush(record.block->type)) return VK_SUCCESS;
    return synchronize_range(context, record, direction, offset, size);
}

VkResult synchronize_each(VmaAllocator allocator, std::uint32_t count, const VmaAllocation* allocations,
                          Direction direction, const VkDeviceSize* offsets, const VkDeviceSize* sizes) {
    VkResult last_error = VK_SUCCESS;
    for (std::uint32_t index = 0; index < count; ++index) {
        const VkResult result =
            synchronize_one(allocator, allocations[index], direction, offsets ? offsets[index] : 0,
                            sizes ? sizes[index] : VK_WHOLE_SIZE);
        if (result != VK_SUCCESS) last_error = result;
    }
    return last_error;
}

/// Unlike the native write, this invalidates nothing: that would discard what the caller has written next to
/// the range and not yet flushed.
Status copy_and_flush(detail::Context& context, const AllocationRecord& record, const void* source,
                      std::uint64_t offset, std::uint64_t size) {
    return detail::with_mapped(context, record, offset, size, [&](std::byte* destination) {
        std::memcpy(destination, source, static_cast<std::size_t>(size));
        return detail::synchronize(context, record, Direction::to_device, offset, size);
    });
}

}  // namespace
}  // namespace ashlar::vma_compat

VMA_CALL_PRE VkResult VMA_CALL_POST vmaMapMemory(VmaAllocator allocator, VmaAllocation allocation,
                                                 void** ppData) {
    ashlar::detail::AllocationRecord& record = ashlar::vma_compat::to_record(allocation);
    auto address = ashlar::detail::map(ashlar::vma_compat::get_context(allocator), record);
    // Some programs map every frame and never unmap, so the count stops at its limit.
    if (address.error() == ashlar::Error::too_many_users)
        address = ashlar::detail::get_mapped_address(record);
    *ppData = *address;
    return ashlar::vma_compat::to_vk_result(address);
}

VMA_CALL_PRE void VMA_CALL_POST vmaUnmapMemory(VmaAllocator allocator, VmaAllocation allocation) {
    [[maybe_unused]] const bool was_mapped{ashlar::detail::unmap(ashlar::vma_compat::get_context(allocator),
                                                                 ashlar::vma_compat::to_record(allocation))};
    VMA_ASSERT(was_mapped && "More calls of vmaUnmapMemory than of vmaMapMemory");
}

VMA_CALL_PRE VkResult VMA_CALL_POST vmaFlushAllocation(VmaAllocator allocator, VmaAllocation allocation,
                                                       VkDeviceSize offset, VkDeviceSize size) {
    return ashlar::vma_compat::synchronize_one(allocator, allocation, ashlar::detail::Direction::to_device,
                                               offset, size);
}

VMA_CALL_PRE VkResult VMA_CALL_POST vmaInvalidateAllocation(VmaAllocator allocator, VmaAllocation allocation,
                                                            VkDeviceSize offset, VkDeviceSize size) {
    return ashlar::vma_compat::synchronize_one(allocator, allocation, ashlar::detail::Direction::to_host,
                                               offset, size);
}

VMA_CALL_PRE VkResult VMA_CALL_POST vmaFlushAllocations(VmaAllocator allocator, uint32_t allocationCount,
                                                        const VmaAllocation* allocations,
                                                        const VkDeviceSize* offsets,
                                                        const VkDeviceSize* sizes) {
    return ashlar::vma_compat::synchronize_each(allocator, allocationCount, allocations,
                                                ashlar::detail::Direction::to_device, offsets, sizes);
}

VMA_CALL_PRE VkResult VMA_CALL_POST vmaInvalidateAllocations(VmaAllocator allocator, uint32_t allocationCount,
                                                             const VmaAllocation* allocations,
                                                             const VkDeviceSize* offsets,
                                                             const VkDeviceSize* sizes) {
    return ashlar::vma_compat::synchronize_each(allocator, allocationCount, allocations,
                                                ashlar::detail::Direction::to_host, offsets, sizes);
}

VMA_CALL_PRE VkResult VMA_CALL_POST vmaCopyMemoryToAllocation(VmaAllocator allocator,
                                                              const void* pSrcHostPointer,
                                                              VmaAllocation dstAllocation,
                                                              VkDeviceSize dstAllocationLocalOffset,
                                                              VkDeviceSize size) {
    if (size == 0) return VK_SUCCESS;
    return ashlar::vma_compat::to_vk_result(ashlar::vma_compat::copy_and_flush(
        ashlar::vma_compat::get_context(allocator), ashlar::vma_compat::to_record(dstAllocation),
        pSrcHostPointer, dstAllocationLocalOffset, size));
}

VMA_CALL_PRE VkResult VMA_CALL_POST vmaCopyAllocationToMemory(VmaAllocator allocator,
                                                              VmaAllocation srcAllocation,
                                                              VkDeviceSize srcAllocationLocalOffset,
                                                              void* pDstHostPointer, VkDeviceSize size) {
    if (size == 0) return VK_SUCCESS;
    return ashlar::vma_compat::to_vk_result(ashlar::detail::read(
        ashlar::vma_compat::get_context(allocator), ashlar::vma_compat::to_record(srcAllocation),
        pDstHostPointer, srcAllocationLocalOffset, size));
}
