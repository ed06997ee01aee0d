// Buffers and images with their memory. The caller destroys the resource, so the record never holds it.
#include "vulkan_backend/resources/resources.hpp"
#include "vulkan_backend/vma/translate.hpp"

namespace ashlar::vma_compat {
namespace {

using detail::ResourceTraits;

detail::Requirements get_combined_requirements(const detail::Driver& driver, VkBuffer buffer,
                                               const VkBufferCreateInfo&) {
    return driver.get_buffer_requirements(buffer);
}

detail::Requirements get_combined_requirements(const detail::Driver& driver, VkImage image,
                                               const VkImageCreateInfo& info) {
    return detail::query_planes(driver, image, info).whole;
}

template <class Info>
ASHLAR_NOINLINE auto create_unbound(detail::Context& context, const Info& info,
                                    const AllocationOptions& options)
    -> Result<detail::BoundResource<typename ResourceTraits<Info>::Handle>> {
    // A sparse resource is valid here: the caller binds it.
    if (const Status checked = detail::check_create_info(context.driver, info);
        checked.error() != Error::sparse_resource)
        ASHLAR_TRY(checked);
    const auto handle = context.driver.create(info);
    ASHLAR_TRY(handle);
    const detail::Requirements requirements = get_combined_requirements(context.driver, *handle, info);
    const Result<AllocationRecord*> record = detail::allocate_and_bind(
        context, info, detail::get_create_flags(info), ResourceTraits<Info>::to_resource(*handle),
        detail::make_request(options, requirements, ResourceTraits<Info>::get_kind(info), true),
        detail::ResourceOwner::caller, [](const AllocationRecord&) { return Status{}; });
    ASHLAR_TRY(record);
    return detail::BoundResource<typename ResourceTraits<Info>::Handle>{*record, *handle};
}

template <class Info>
ASHLAR_INLINE auto create_checked(detail::Context& context, const Info& info,
                                  const AllocationOptions& options)
    -> Result<detail::BoundResource<typename ResourceTraits<Info>::Handle>> {
    ASHLAR_TRY(detail::check_create_info(context.driver, info));
    return detail::create_bound(context, info, options, true, detail::ResourceOwner::caller);
}

/// `failure` is that of the fast path's attempt, if there was one.
template <class Info, class Handle>
ASHLAR_NOINLINE VkResult create_resource(VmaAllocator allocator, const Info& resource_info,
                                         const VmaAllocationCreateInfo& info,
                                         const ExtraParameters& extra_parameters, Handle* handle,
                                         Outputs outputs, detail::Failure failure = {}) {
    const DeviceUse use = get_device_use(detail::get_usage(resource_info));
    AllocationOptions options = to_options(get_allocator_state(allocator), info, use, extra_parameters);
    while (failure.get_error() == Error::none || apply_fallback_options(info, use, failure, options)) {
        const auto created = (info.flags & VMA_ALLOCATION_CREATE_DONT_BIND_BIT) != 0
                                 ? create_unbound(get_context(allocator), resource_info, options)
                                 : create_checked(get_context(allocator), resource_info, options);
        if (created) {
            *handle = created->handle;
            return outputs.succeed(*created->record);
        }
        failure = created.get_failure();
    }
    *handle = VK_NULL_HANDLE;
    return outputs.fail(failure);
}

/// `create_checked` for a create info without flags or a chain. It translates `info` after the driver's
/// calls, so that the options stay in registers.
template <class Info, class Traits = ResourceTraits<Info>>
ASHLAR_INLINE Result<detail::BoundResource<typename Traits::Handle>> create_plain(
    const AllocatorState& state, const Info& resource_info, const VmaAllocationCreateInfo& info) {
    detail::Context& context = *state.context;
    ASHLAR_TRY(detail::check_create_info(context.driver, resource_info));
    const ResourceKind kind = Traits::get_kind(resource_info);
    const auto handle = context.driver.create(resource_info);
    ASHLAR_TRY(handle);
    const detail::Requirements requirements = Traits::get_requirements(context.driver, *handle);

    const DeviceUse use = get_device_use(resource_info.usage);
    AllocationOptions options;
    translate(state, info, use, {}, options);
    const AllocationRecord::Resource resource = Traits::to_resource(*handle);
    const auto bind = [&](const AllocationRecord& record) ASHLAR_INLINE_LAMBDA {
        return context.memory.bind(kind, resource, record, record.offset);
    };
    const Result<AllocationRecord*> record = detail::allocate_and_bind(
        context, resource_info, 0, resource, detail::make_request(options, requirements, kind, true),
        detail::ResourceOwner::caller, bind, make_inline_path(state, info, use));
    ASHLAR_TRY(record);
    return detail::BoundResource<typename Traits::Handle>{*record, *handle};
}

/// `create_resource` for the usual request, where most options are constants that the compiler folds.
template <class Info, class Handle>
ASHLAR_INLINE VkResult create_fast_path(VmaAllocator allocator, const Info& resource_info,
                                        const VmaAllocationCreateInfo& info, Handle* handle,
                                        const Outputs& outputs) {
    if (ASHLAR_UNLIKELY(has_rare_flags(info) || resource_info.pNext || resource_info.flags != 0))
        return create_resource(allocator, resource_info, info, {}, handle, outputs);
    const auto created = create_plain(get_allocator_state(allocator), resource_info, info);
    if (ASHLAR_UNLIKELY(!created))
        return create_resource(allocator, resource_info, info, {}, handle, outputs, created.get_failure());
    *handle = created->handle;
    return outputs.succeed(*created->record);
}

}  // namespace
}  // namespace ashlar::vma_compat

VMA_CALL_PRE VkResult VMA_CALL_POST vmaCreateBuffer(VmaAllocator allocator,
                                                    const VkBufferCreateInfo* pBufferCreateInfo,
                                                    const VmaAllocationCreateInfo* pAllocationCreateInfo,
                                                    VkBuffer* pBuffer, VmaAllocation* pAllocation,
                                                    VmaAllocationInfo* pAllocationInfo) {
    return ashlar::vma_compat::create_fast_path(allocator, *pBufferCreateInfo, *pAllocationCreateInfo,
                                                pBuffer, {pAllocation, pAllocationInfo});
}

VMA_CALL_PRE VkResult VMA_CALL_POST vmaCreateBufferWithAlignment(
    VmaAllocator allocator, const VkBufferCreateInfo* pBufferCreateInfo,
    const VmaAllocationCreateInfo* pAllocationCreateInfo, VkDeviceSize minAlignment, VkBuffer* pBuffer,
    VmaAllocation* pAllocation, VmaAllocationInfo* pAllocationInfo) {
    return ashlar::vma_compat::create_resource(allocator, *pBufferCreateInfo, *pAllocationCreateInfo,
                                               {minAlignment}, pBuffer, {pAllocation, pAllocationInfo});
}

VMA_CALL_PRE VkResult VMA_CALL_POST
vmaCreateDedicatedBuffer(VmaAllocator allocator, const VkBufferCreateInfo* pBufferCreateInfo,
                         const VmaAllocationCreateInfo* pAllocationCreateInfo, void* pMemoryAllocateNext,
                         VkBuffer* pBuffer, VmaAllocation* pAllocation, VmaAllocationInfo* pAllocationInfo) {
    return ashlar::vma_compat::create_resource(allocator, *pBufferCreateInfo, *pAllocationCreateInfo,
                                               {0, true, pMemoryAllocateNext}, pBuffer,
                                               {pAllocation, pAllocationInfo});
}

VMA_CALL_PRE VkResult VMA_CALL_POST vmaCreateImage(VmaAllocator allocator,
                                                   const VkImageCreateInfo* pImageCreateInfo,
                                                   const VmaAllocationCreateInfo* pAllocationCreateInfo,
                                                   VkImage* pImage, VmaAllocation* pAllocation,
                                                   VmaAllocationInfo* pAllocationInfo) {
    return ashlar::vma_compat::create_fast_path(allocator, *pImageCreateInfo, *pAllocationCreateInfo, pImage,
                                                {pAllocation, pAllocationInfo});
}

VMA_CALL_PRE VkResult VMA_CALL_POST
vmaCreateDedicatedImage(VmaAllocator allocator, const VkImageCreateInfo* pImageCreateInfo,
                        const VmaAllocationCreateInfo* pAllocationCreateInfo, void* pMemoryAllocateNext,
                        VkImage* pImage, VmaAllocation* pAllocation, VmaAllocationInfo* pAllocationInfo) {
    return ashlar::vma_compat::create_resource(allocator, *pImageCreateInfo, *pAllocationCreateInfo,
                                               {0, true, pMemoryAllocateNext}, pImage,
                                               {pAllocation, pAllocationInfo});
}

VMA_CALL_PRE void VMA_CALL_POST vmaDestroyBuffer(VmaAllocator allocator, VkBuffer buffer,
                                                 VmaAllocation allocation) {
    ashlar::detail::Context& context = ashlar::vma_compat::get_context(allocator);
    context.driver.destroy(ashlar::ResourceKind::buffer, ashlar::detail::wrap_buffer(buffer));
    [[maybe_unused]] const bool was_live = ashlar::vma_compat::release(context, allocation);
    VMA_ASSERT(was_live && "The allocation was freed before");
}

VMA_CALL_PRE void VMA_CALL_POST vmaDestroyImage(VmaAllocator allocator, VkImage image,
                                                VmaAllocation allocation) {
    ashlar::vma_compat::get_context(allocator).driver.destroy(ashlar::ResourceKind::other_image,
                                                              ashlar::detail::wrap_image(image));
    vmaFreeMemory(allocator, allocation);
}
