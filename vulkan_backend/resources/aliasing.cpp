// Binding resources to existing allocations.
#include <ashlar/allocator.hpp>

#include "vulkan_backend/context/host_access.hpp"
#include "vulkan_backend/resources/resources.hpp"

namespace ashlar {
namespace {

using detail::AllocationRecord;
using detail::Context;
using detail::make_failure;
using detail::ResourceGuard;

constexpr bool is_linear(ResourceKind kind) {
    return kind == ResourceKind::buffer || kind == ResourceKind::linear_image;
}

/// Whether a resource of `kind` has the tiling that the record's neighbours were placed for.
bool has_same_tiling(const AllocationRecord& record, ResourceKind kind) {
    // The tiling of `other_image` is unknown, so the kind that was stated at allocation is trusted.
    if (kind == ResourceKind::other_image) return record.kind > ResourceKind::buffer;
    return record.kind != ResourceKind::unknown && record.kind != ResourceKind::other_image &&
           is_linear(record.kind) == is_linear(kind);
}

/// A resource of another tiling must share no page of bufferImageGranularity with a neighbour.
Status check_granularity(Context& context, const AllocationRecord& record, ResourceKind kind,
                         std::uint64_t offset, std::uint64_t size) {
    const std::uint64_t page_size = context.core.settings.granularity;
    const detail::Block& block = *record.block;
    if (has_same_tiling(record, kind) || (block.pool && block.pool->options.ignore_granularity)) return {};
    const std::uint64_t begin = align_down(record.offset + offset, page_size);
    const std::uint64_t end = (std::min)(align_up(record.offset + offset + size, page_size), block.size);
    if (begin >= record.offset &&
        (end <= record.offset + record.size || end <= record.offset + context.core.get_range_size(record)))
        return {};
    return make_failure(Error::bad_alignment,
                        "a resource of another tiling would share a page of bufferImageGranularity {} with a "
                        "neighbouring allocation; allocate the memory with may_alias",
                        page_size);
}

/// Checks that the resource fits the memory, and binds it.
Status bind_checked(Context& context, AllocationRecord& record, ResourceKind kind,
                    AllocationRecord::Resource resource, const detail::Planes& planes, std::uint64_t offset) {
    record.is_aliased.store(true, std::memory_order_relaxed);
    const VkMemoryRequirements& required = planes.whole.memory;
    // vkBindBufferMemory-buffer-01444, vkBindBufferMemory-memory-01508
    if (planes.whole.requires_dedicated)
        return make_failure(Error::needs_dedicated_memory, "requiresDedicatedAllocation is set");
    if (record.block->is_tied_to_resource)
        return make_failure(Error::needs_dedicated_memory, "the memory is dedicated to another resource");
    if ((required.memoryTypeBits & bit(record.block->type)) == 0)
        return make_failure(Error::wrong_memory_type, "the memory has type {}, and memoryTypeBits is {}",
                            record.block->type, required.memoryTypeBits);
    ASHLAR_TRY(detail::check_range(offset, required.size, record.size));
    if (padding_for(record.offset + offset, required.alignment) != 0)
        return make_failure(Error::bad_alignment,
                            "the offset in the block is {}, and the required alignment is {}",
                            record.offset + offset, required.alignment);
    ASHLAR_TRY(check_granularity(context, record, kind, offset, required.size));
    if (planes.count != 0)
        return detail::bind_planes(context, resource.image, planes, record, record.offset + offset);
    return context.memory.bind(kind, resource, record, record.offset + offset);
}

/// Checks that `memory` belongs to `context` and is not being destroyed.
Status check_memory(const Context& context, const AllocationView& memory) {
    if (!memory || !memory.record()->block || memory.record()->is_owner_released())
        return make_failure(Error::not_allocated, "memory");
    if (memory.context() != &context) return make_failure(Error::wrong_allocator, "memory");
    const AllocationRecord::State state = memory.record()->get_state();
    const bool is_allocated = state >= AllocationRecord::State::initializing &&
                              state != AllocationRecord::State::freed_during_move &&
                              state != AllocationRecord::State::retired;
    return is_allocated ? context.core.check_running() : make_failure(Error::not_allocated, "memory");
}

Status bind_own_resource(Context& context, const AllocationView& memory, ResourceKind kind,
                         AllocationRecord::Resource resource, const detail::Planes& planes,
                         std::uint64_t offset) {
    ASHLAR_TRY(check_memory(context, memory));
    AllocationRecord& record = *memory.record();
    ASHLAR_TRY(context.core.add_binding(record));
    const Status status = context.is_in_flight(record)
                              ? Error::moving
                              : bind_checked(context, record, kind, resource, planes, offset);
    if (!status) static_cast<void>(context.core.remove_binding(record));
    return status;
}

detail::Planes get_planes(const detail::Driver& driver, VkBuffer buffer, const VkBufferCreateInfo& /*info*/) {
    return {driver.get_buffer_requirements(buffer)};
}

detail::Planes get_planes(const detail::Driver& driver, VkImage image, const VkImageCreateInfo& info) {
    return detail::query_planes(driver, image, info);
}

}  // namespace

template <class Info>
Result<Allocation> detail::create_alias(Context& context, const AllocationView& memory, const Info& info,
                                        std::uint64_t offset) {
    ASHLAR_TRY(check_memory(context, memory));
    // The end of the pass destroys a destination regardless of its reference count.
    if (memory.record()->is_move_destination)
        return make_failure(Error::moving,
                            "memory is the destination of a move; use bind_buffer or bind_image");
    ASHLAR_TRY(detail::check_create_info(context.driver, info));
    ASHLAR_TRY(detail::check_allocate_flags(*memory.record()->block, info));
    const auto handle = context.driver.create(info);
    ASHLAR_TRY(handle);
    ResourceGuard resource_guard(context.driver, detail::ResourceTraits<Info>::get_kind(info),
                                 detail::ResourceTraits<Info>::to_resource(*handle));

    AllocationRecord& parent = *memory.record();
    ASHLAR_TRY(context.pin_if_not_moving(parent));
    const detail::Planes planes = get_planes(context.driver, *handle, info);
    const Status bound =
        bind_checked(context, parent, resource_guard.kind, resource_guard.resource, planes, offset);
    const Result<AllocationRecord*> record =
        bound ? detail::create_alias_record(context, parent, resource_guard.kind, resource_guard.resource,
                                            offset, planes.whole.memory.size)
              : bound.get_failure();
    if (!record) {
        static_cast<void>(context.core.unpin(parent));
        return record.get_failure();
    }
    resource_guard.resource = {};
    (*record)->set_state(AllocationRecord::State::live);
    return Allocation(context, **record);
}

template Result<Allocation> detail::create_alias(Context&, const AllocationView&, const VkBufferCreateInfo&,
                                                 std::uint64_t);
template Result<Allocation> detail::create_alias(Context&, const AllocationView&, const VkImageCreateInfo&,
                                                 std::uint64_t);

Status Allocator::bind_buffer(const AllocationView& memory, VkBuffer buffer, std::uint64_t offset) {
    if (!buffer) return make_failure(Error::missing_handle, "buffer");
    return bind_own_resource(*context_, memory, ResourceKind::buffer, detail::wrap_buffer(buffer),
                             {context_->driver.get_buffer_requirements(buffer)}, offset);
}

Status Allocator::bind_image(const AllocationView& memory, VkImage image, std::uint64_t offset) {
    if (!image) return make_failure(Error::missing_handle, "image");
    if (memory && memory.size() == context_->last_disjoint_image_size) {
        return make_failure(
            Error::unsupported_format,
            "the memory has the {} bytes of a disjoint image; pass the image's create info to bind_image",
            memory.size());
    }
    return bind_own_resource(*context_, memory, ResourceKind::other_image, detail::wrap_image(image),
                             {context_->driver.get_image_requirements(image)}, offset);
}

Status Allocator::bind_image(const AllocationView& memory, VkImage image, const VkImageCreateInfo& info,
                             std::uint64_t offset) {
    if (!image) return make_failure(Error::missing_handle, "image");
    ASHLAR_TRY(check_memory(*context_, memory));
    ASHLAR_TRY(detail::check_create_info(context_->driver, info));
    ASHLAR_TRY(detail::check_allocate_flags(*memory.record()->block, info));
    return bind_own_resource(*context_, memory, detail::get_resource_kind(info), detail::wrap_image(image),
                             detail::query_planes(context_->driver, image, info), offset);
}

Status Allocator::unbind(const AllocationView& memory) {
    ASHLAR_TRY(check_memory(*context_, memory));
    return context_->core.remove_binding(*memory.record());
}

Result<Alias<VkBuffer>> Allocator::create_buffer_alias(const AllocationView& memory,
                                                       const VkBufferCreateInfo& info, std::uint64_t offset,
                                                       SourceLocation call_site) {
    const detail::ScopedValue call_site_scope(detail::ThreadScopes::call_site, call_site);
    Result<Allocation> owner = detail::create_alias(*context_, memory, info, offset);
    ASHLAR_TRY(owner);
    VkBuffer handle = owner->buffer();
    return Alias<VkBuffer>(std::move(*owner), handle);
}

Result<Alias<VkImage>> Allocator::create_image_alias(const AllocationView& memory,
                                                     const VkImageCreateInfo& info, std::uint64_t offset,
                                                     SourceLocation call_site) {
    const detail::ScopedValue call_site_scope(detail::ThreadScopes::call_site, call_site);
    Result<Allocation> owner = detail::create_alias(*context_, memory, info, offset);
    ASHLAR_TRY(owner);
    VkImage handle = owner->image();
    return Alias<VkImage>(std::move(*owner), handle);
}

}  // namespace ashlar
