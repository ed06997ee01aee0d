// Creates buffers and images, and finds and binds their memory.
#pragma once

#include "vulkan_backend/context/resource_lifetime.hpp"
#include "vulkan_backend/device/resource_traits.hpp"
#include "vulkan_backend/memory/memory_allocate_info.hpp"

namespace ashlar::detail {

inline AllocationRequest make_request(const AllocationOptions& options, const Requirements& requirements,
                                      ResourceKind kind, bool is_movable) {
    const VkMemoryRequirements& memory = requirements.memory;
    AllocationRequest request{{memory.size, (std::max)(memory.alignment, options.min_alignment),
                               memory.memoryTypeBits & options.memory_types},
                              options};
    request.kind = kind;
    request.is_movable = is_movable;
    request.prefers_dedicated = requirements.prefers_dedicated;
    request.requires_dedicated = requirements.requires_dedicated;
    return request;
}

/// Rejects a create info that is invalid for the device, or that cannot be bound to one allocation.
ASHLAR_INLINE Status check_create_info(const Driver& driver, const VkBufferCreateInfo& info) {
    ASHLAR_TRY(driver.check_buffer_size(info.size));
    if (ASHLAR_UNLIKELY((info.flags & VK_BUFFER_CREATE_SPARSE_BINDING_BIT) != 0))
        return make_failure(Error::sparse_resource, "flags has VK_BUFFER_CREATE_SPARSE_BINDING_BIT");
    if (ASHLAR_UNLIKELY(!driver.features.buffer_device_address &&
                        (get_usage(info) &
                         (VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT | buffer_usage_descriptor_heap)) != 0))
        return make_feature_failure("buffer_device_address",
                                    "SHADER_DEVICE_ADDRESS or DESCRIPTOR_HEAP usage");
    if (ASHLAR_UNLIKELY((info.flags & VK_BUFFER_CREATE_PROTECTED_BIT) != 0 &&
                        !driver.features.protected_memory))
        return make_feature_failure("protected_memory", "VK_BUFFER_CREATE_PROTECTED_BIT");
    return {};
}

Status check_image_flags(const Driver& driver, const VkImageCreateInfo& info);

ASHLAR_INLINE Status check_create_info(const Driver& driver, const VkImageCreateInfo& info) {
    const VkExtent3D& extent = info.extent;
    if (ASHLAR_UNLIKELY(extent.width == 0 || extent.height == 0 || extent.depth == 0 || info.mipLevels == 0 ||
                        info.arrayLayers == 0))
        return make_failure(Error::zero_size, "extent is {}x{}x{}, mipLevels is {}, and arrayLayers is {}",
                            extent.width, extent.height, extent.depth, info.mipLevels, info.arrayLayers);
    return ASHLAR_UNLIKELY(info.flags != 0 || info.pNext) ? check_image_flags(driver, info) : Status{};
}

/// The planes of an image, laid out consecutively in one range.
struct Planes {
    Requirements whole;
    std::uint32_t count = 0;  // 0 unless the image is disjoint
    std::array<std::uint64_t, 3> offsets{};
};

Planes query_planes(const Driver& driver, VkImage image, const VkImageCreateInfo& info);
Status bind_planes(Context& context, VkImage image, const Planes& planes, const AllocationRecord& record,
                   std::uint64_t offset);

/// A resource and its allocation, whose state is `initializing`.
template <class Handle>
struct BoundResource {
    AllocationRecord* record = nullptr;
    Handle handle{};
};

/// Destroys `resource` at the end of the scope, unless it was set to null.
struct ResourceGuard {
    ResourceGuard(const Driver& owner, ResourceKind resource_kind, AllocationRecord::Resource handle)
        : driver(owner), kind(resource_kind), resource(handle) {}
    ResourceGuard(const ResourceGuard&) = delete;
    ResourceGuard& operator=(const ResourceGuard&) = delete;
    ~ResourceGuard() { driver.destroy(kind, resource); }

    const Driver& driver;
    ResourceKind kind;
    AllocationRecord::Resource resource;
};

/// Who destroys the resource.
enum class ResourceOwner : std::uint8_t { record, caller };

/// Allocates memory for a new resource and calls `bind(record)`. On failure, it destroys the resource.
/// `flags` are `get_create_flags(info)`.
template <class Info, class Bind, class Path = OutOfLinePath>
ASHLAR_INLINE Result<AllocationRecord*> allocate_and_bind(
    Context& context, const Info& info, std::uint64_t flags, AllocationRecord::Resource resource,
    AllocationRequest&& request, ResourceOwner resource_owner, const Bind& bind, const Path& path = {}) {
    request.has_recreate_info = request.is_movable && resource_owner == ResourceOwner::record;
    request.resource = resource;
    request.is_zero_initialized = ResourceTraits<Info>::is_zero_initialized(info);
    if (ASHLAR_UNLIKELY(flags != 0)) {
        if ((flags & ResourceTraits<Info>::bound_in_parts_flags) != 0) request.resource = {};
        if ((flags & ResourceTraits<Info>::protected_flags) != 0)
            request.required_flags = VK_MEMORY_PROPERTY_PROTECTED_BIT;
        request.is_replayable =
            (flags & ResourceTraits<Info>::replayable_flags) != 0 &&
            (request.options.memory_next || !is_capture_replay_pool(request.options.pool.state));
    }
    const auto attach = [&](AllocationRecord& new_record) ASHLAR_INLINE_LAMBDA {
        new_record.initialize_resource_fields(
            resource_owner == ResourceOwner::record ? resource : AllocationRecord::Resource{},
            get_usage(info), ResourceTraits<Info>::get_buffer_size(info),
            info.sharingMode == VK_SHARING_MODE_CONCURRENT);
        return bind(new_record);
    };
    const Result<AllocationRecord*> record = allocate_record(context, request, attach, path);
    if (ASHLAR_UNLIKELY(!record)) context.driver.destroy(request.kind, resource);
    return record;
}

Result<AllocationRecord*> allocate_for_planes(Context& context, const VkImageCreateInfo& info, VkImage image,
                                              const AllocationOptions& options, bool is_movable,
                                              ResourceOwner resource_owner);

/// The create info has passed `check_create_info`.
template <class Info, class Path = OutOfLinePath, class Handle = typename ResourceTraits<Info>::Handle>
ASHLAR_INLINE Result<BoundResource<Handle>> create_bound(Context& context, const Info& info,
                                                         const AllocationOptions& options, bool is_movable,
                                                         ResourceOwner resource_owner,
                                                         const Path& path = {}) {
    // Read before the driver's calls, so that the compiler can reuse what the caller has checked.
    const std::uint64_t flags = get_create_flags(info);
    const ResourceKind kind = ResourceTraits<Info>::get_kind(info);
    const Result<Handle> handle = context.driver.create(info);
    ASHLAR_TRY(handle);
    const auto with_handle = [&](const Result<AllocationRecord*>& record)
                                 ASHLAR_INLINE_LAMBDA -> Result<BoundResource<Handle>> {
        ASHLAR_TRY(record);
        return BoundResource<Handle>{*record, *handle};
    };
    if constexpr (ResourceTraits<Info>::disjoint_flags != 0) {
        if (ASHLAR_UNLIKELY((flags & ResourceTraits<Info>::disjoint_flags) != 0))
            return with_handle(
                allocate_for_planes(context, info, *handle, options, is_movable, resource_owner));
    }

    const AllocationRecord::Resource resource = ResourceTraits<Info>::to_resource(*handle);
    const Requirements requirements = ResourceTraits<Info>::get_requirements(context.driver, *handle);
    const auto bind = [&](const AllocationRecord& new_record) ASHLAR_INLINE_LAMBDA {
        return context.memory.bind(kind, resource, new_record, new_record.offset);
    };
    return with_handle(allocate_and_bind(context, info, flags, resource,
                                         make_request(options, requirements, kind, is_movable),
                                         resource_owner, bind, path));
}

/// Creates a buffer or image at `offset` in `memory`. The result owns it, and has no range.
template <class Info>
Result<Allocation> create_alias(Context& context, const AllocationView& memory, const Info& info,
                                std::uint64_t offset);

/// Allocates raw memory. The record's state is `initializing`.
template <class Path = OutOfLinePath>
ASHLAR_INLINE Result<AllocationRecord*> allocate_unbound(Context& context, const AllocationRequest& request,
                                                         const Path& path = {}) {
    const auto attach = [](AllocationRecord& record) {
        record.initialize_resource_fields({}, 0, 0, false);
        return Status{};
    };
    return allocate_record(context, request, attach, path);
}

}  // namespace ashlar::detail
