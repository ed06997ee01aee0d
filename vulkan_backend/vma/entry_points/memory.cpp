// Allocating and freeing memory without creating a resource.
#include "vulkan_backend/resources/resources.hpp"
#include "vulkan_backend/vma/translate.hpp"

namespace ashlar::vma_compat {
namespace {

/// Dedicated memory is tied to `resource`, if there is one. `failure` is that of the fast path's attempt, if
/// there was one.
ASHLAR_NOINLINE VkResult allocate_raw(VmaAllocator allocator, const detail::Requirements& requirements,
                                      const VmaAllocationCreateInfo& info,
                                      const ExtraParameters& extra_parameters, Outputs outputs,
                                      detail::Failure failure = {}, ResourceKind kind = ResourceKind::unknown,
                                      AllocationRecord::Resource resource = {}) {
    const AllocatorState& state = get_allocator_state(allocator);
    AllocationOptions options = to_options(state, info, DeviceUse::unknown, extra_parameters);
    detail::AllocationRequest request = detail::make_request(options, requirements, kind, true);
    request.resource = resource;
    // A pool determines the memory type, so the requirements may leave `memoryTypeBits` at 0.
    if (request.type_bits == 0 && info.pool) request.type_bits = UINT32_MAX;
    while (failure.get_error() == Error::none ||
           apply_fallback_options(info, DeviceUse::unknown, failure, options)) {
        const Result<AllocationRecord*> record = detail::allocate_unbound(*state.context, request);
        if (record) return outputs.succeed(**record);
        failure = record.get_failure();
    }
    return outputs.fail(failure);
}

/// The same for the usual request, where most options are constants that the compiler folds.
ASHLAR_INLINE VkResult allocate_fast_path(VmaAllocator allocator, const VkMemoryRequirements& requirements,
                                          const VmaAllocationCreateInfo& info, const Outputs& outputs) {
    detail::Failure failure;
    if (!ASHLAR_UNLIKELY(has_rare_flags(info) || requirements.memoryTypeBits == 0)) {
        const AllocatorState& state = get_allocator_state(allocator);
        AllocationOptions options;
        translate(state, info, DeviceUse::unknown, {}, options);
        const Result<AllocationRecord*> record = detail::allocate_unbound(
            *state.context, detail::make_request(options, {requirements}, ResourceKind::unknown, true),
            make_inline_path(state, info, DeviceUse::unknown));
        if (!ASHLAR_UNLIKELY(!record)) return outputs.succeed(**record);
        failure = record.get_failure();
    }
    return allocate_raw(allocator, {requirements}, info, {}, outputs, failure);
}

VkResult allocate_for_resource(VmaAllocator allocator, ResourceKind kind, AllocationRecord::Resource resource,
                               const VmaAllocationCreateInfo& info, const Outputs& outputs) {
    return allocate_raw(allocator, get_context(allocator).driver.get_requirements(kind, resource), info, {},
                        outputs, {}, kind, resource);
}

}  // namespace
}  // namespace ashlar::vma_compat

VMA_CALL_PRE VkResult VMA_CALL_POST vmaAllocateMemory(VmaAllocator allocator,
                                                      const VkMemoryRequirements* pVkMemoryRequirements,
                                                      const VmaAllocationCreateInfo* pCreateInfo,
                                                      VmaAllocation* pAllocation,
                                                      VmaAllocationInfo* pAllocationInfo) {
    return ashlar::vma_compat::allocate_fast_path(allocator, *pVkMemoryRequirements, *pCreateInfo,
                                                  {pAllocation, pAllocationInfo});
}

VMA_CALL_PRE VkResult VMA_CALL_POST
vmaAllocateDedicatedMemory(VmaAllocator allocator, const VkMemoryRequirements* pVkMemoryRequirements,
                           const VmaAllocationCreateInfo* pCreateInfo, void* pMemoryAllocateNext,
                           VmaAllocation* pAllocation, VmaAllocationInfo* pAllocationInfo) {
    return ashlar::vma_compat::allocate_raw(allocator, {*pVkMemoryRequirements}, *pCreateInfo,
                                            {0, true, pMemoryAllocateNext}, {pAllocation, pAllocationInfo});
}

VMA_CALL_PRE VkResult VMA_CALL_POST vmaAllocateMemoryPages(VmaAllocator allocator,
                                                           const VkMemoryRequirements* pVkMemoryRequirements,
                                                           const VmaAllocationCreateInfo* pCreateInfo,
                                                           size_t allocationCount,
                                                           VmaAllocation* pAllocations,
                                                           VmaAllocationInfo* pAllocationInfo) {
    for (size_t page = 0; page < allocationCount; ++page) {
        const VkResult result =
            vmaAllocateMemory(allocator, pVkMemoryRequirements, pCreateInfo, pAllocations + page,
                              pAllocationInfo ? pAllocationInfo + page : nullptr);
        if (result == VK_SUCCESS) continue;
        vmaFreeMemoryPages(allocator, page, pAllocations);
        std::fill_n(pAllocations, allocationCount, nullptr);
        if (pAllocationInfo) std::fill_n(pAllocationInfo, allocationCount, VmaAllocationInfo{});
        return result;
    }
    return VK_SUCCESS;
}

VMA_CALL_PRE VkResult VMA_CALL_POST vmaAllocateMemoryForBuffer(VmaAllocator allocator, VkBuffer buffer,
                                                               const VmaAllocationCreateInfo* pCreateInfo,
                                                               VmaAllocation* pAllocation,
                                                               VmaAllocationInfo* pAllocationInfo) {
    return ashlar::vma_compat::allocate_for_resource(allocator, ashlar::ResourceKind::buffer,
                                                     ashlar::detail::wrap_buffer(buffer), *pCreateInfo,
                                                     {pAllocation, pAllocationInfo});
}

VMA_CALL_PRE VkResult VMA_CALL_POST vmaAllocateMemoryForImage(VmaAllocator allocator, VkImage image,
                                                              const VmaAllocationCreateInfo* pCreateInfo,
                                                              VmaAllocation* pAllocation,
                                                              VmaAllocationInfo* pAllocationInfo) {
    return ashlar::vma_compat::allocate_for_resource(allocator, ashlar::ResourceKind::other_image,
                                                     ashlar::detail::wrap_image(image), *pCreateInfo,
                                                     {pAllocation, pAllocationInfo});
}

VMA_CALL_PRE void VMA_CALL_POST vmaFreeMemory(VmaAllocator allocator, VmaAllocation allocation) {
    [[maybe_unused]] const bool was_live =
        ashlar::vma_compat::release(ashlar::vma_compat::get_context(allocator), allocation);
    VMA_ASSERT(was_live && "The allocation was freed before");
}

VMA_CALL_PRE void VMA_CALL_POST vmaFreeMemoryPages(VmaAllocator allocator, size_t allocationCount,
                                                   const VmaAllocation* pAllocations) {
    // Last first, so that a linear pool unwinds as a stack.
    while (allocationCount-- != 0) vmaFreeMemory(allocator, pAllocations[allocationCount]);
}
