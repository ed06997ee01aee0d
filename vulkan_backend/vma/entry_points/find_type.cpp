// Choosing a memory type without allocating.
#include "vulkan_backend/device/create_infos.hpp"
#include "vulkan_backend/vma/translate.hpp"

namespace ashlar::vma_compat {
namespace {

ASHLAR_INLINE VkResult find_type(VmaAllocator allocator, const Result<VkMemoryRequirements>& requirements,
                                 DeviceUse use, const VmaAllocationCreateInfo& info, std::uint32_t& type) {
    type = UINT32_MAX;
    if (!requirements) return to_vk_result(requirements);
    const AllocatorState& state = get_allocator_state(allocator);
    const MemoryTypes& types = state.context->core.settings.types;
    const std::optional<std::uint32_t> best = types.best(
        state.usages->find(info, use),
        requirements->memoryTypeBits & (info.memoryTypeBits != 0 ? info.memoryTypeBits : UINT32_MAX));
    if (!best) return VK_ERROR_FEATURE_NOT_PRESENT;
    type = *best;
    return VK_SUCCESS;
}

}  // namespace
}  // namespace ashlar::vma_compat

VMA_CALL_PRE VkResult VMA_CALL_POST
vmaFindMemoryTypeIndex(VmaAllocator allocator, uint32_t memoryTypeBits,
                       const VmaAllocationCreateInfo* pAllocationCreateInfo, uint32_t* pMemoryTypeIndex) {
    return ashlar::vma_compat::find_type(allocator, VkMemoryRequirements{0, 0, memoryTypeBits},
                                         ashlar::vma_compat::DeviceUse::unknown, *pAllocationCreateInfo,
                                         *pMemoryTypeIndex);
}

VMA_CALL_PRE VkResult VMA_CALL_POST vmaFindMemoryTypeIndexForBufferInfo(
    VmaAllocator allocator, const VkBufferCreateInfo* pBufferCreateInfo,
    const VmaAllocationCreateInfo* pAllocationCreateInfo, uint32_t* pMemoryTypeIndex) {
    // Engines also query with a size of 0, which is invalid for vkCreateBuffer.
    VkBufferCreateInfo sample = *pBufferCreateInfo;
    if (sample.size == 0) sample.size = 1;
    return ashlar::vma_compat::find_type(
        allocator, ashlar::vma_compat::get_allocator_state(allocator).allocator.buffer_requirements(sample),
        ashlar::vma_compat::get_device_use(ashlar::detail::get_usage(sample)), *pAllocationCreateInfo,
        *pMemoryTypeIndex);
}

VMA_CALL_PRE VkResult VMA_CALL_POST vmaFindMemoryTypeIndexForImageInfo(
    VmaAllocator allocator, const VkImageCreateInfo* pImageCreateInfo,
    const VmaAllocationCreateInfo* pAllocationCreateInfo, uint32_t* pMemoryTypeIndex) {
    return ashlar::vma_compat::find_type(
        allocator,
        ashlar::vma_compat::get_allocator_state(allocator).allocator.image_requirements(*pImageCreateInfo),
        ashlar::vma_compat::get_device_use(ashlar::detail::get_usage(*pImageCreateInfo)),
        *pAllocationCreateInfo, *pMemoryTypeIndex);
}
