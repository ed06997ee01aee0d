// `EmulatedDevice`: buffers and images, their requirements and their binds.
#include "emulation/emulated_device.hpp"
#include "layer/layer_mutex.hpp"

namespace ashlar::tools::emulation {
namespace {

/// What differs between the binds of buffers and of images.
struct BindTarget {
    VkObjectType type;
    std::uint64_t handle;
    Call call;
    simulated::PlacementRules rules;
};

BindTarget get_target(const VkBindBufferMemoryInfo& bind) {
    return {VK_OBJECT_TYPE_BUFFER, std::bit_cast<std::uint64_t>(bind.buffer), bind_buffer_call,
            simulated::buffer_placement_rules};
}

BindTarget get_target(const VkBindImageMemoryInfo& bind) {
    return {VK_OBJECT_TYPE_IMAGE, std::bit_cast<std::uint64_t>(bind.image), bind_image_call,
            simulated::image_placement_rules};
}

}  // namespace

void EmulatedDevice::on_create(VkObjectType type, std::uint64_t handle, const ResourceTraits& traits) {
    const bool is_image = type == VK_OBJECT_TYPE_IMAGE;
    const std::scoped_lock lock(layer::get_layer_mutex());
    ++statistics_.call_counts[is_image ? create_image_call : create_buffer_call];
    ++(is_image ? statistics_.live.image_count : statistics_.live.buffer_count);
    get_resources(type).emplace(handle,
                                Resource{log_.track_object(is_image ? "image" : "buffer", handle), traits});
}

void EmulatedDevice::on_destroy(VkObjectType type, std::uint64_t handle) {
    const bool is_image = type == VK_OBJECT_TYPE_IMAGE;
    const std::scoped_lock lock(layer::get_layer_mutex());
    Resource* resource = find_resource(type, handle);
    if (!resource) return;
    for (const auto& [memory, range] : resource->bindings) {
        const VkDeviceSize begin = range->first, end = range->second.end;
        // A range that another resource aliases is still in use.
        if (!memory->cache || memory->bound_ranges.list_owners(begin, end, 2).size() > 1) continue;
        warn_if_unflushed(*memory, begin, end, is_image ? "vkDestroyImage" : "vkDestroyBuffer");
        // Otherwise a flush for the range's next resource could miss the stores that equal stale bytes.
        memory->cache->invalidate_clean_atoms(begin, end - begin);
    }
    remove_bindings(*resource);
    --(is_image ? statistics_.live.image_count : statistics_.live.buffer_count);
    get_resources(type).erase(handle);
}

EmulatedDevice::Resource* EmulatedDevice::find_resource(VkObjectType type, std::uint64_t handle) {
    const auto found = get_resources(type).find(handle);
    return found == get_resources(type).end() ? nullptr : &found->second;
}

EmulatedDevice::Resource* EmulatedDevice::find_bind_target(Call call, VkObjectType type,
                                                           std::uint64_t handle) {
    Resource* resource = find_resource(type, handle);
    Checker{log_, call}.check(resource, "invalid-handle", "resource {:#x} is not live", handle);
    return resource;
}

ResourceTraits EmulatedDevice::find_traits(VkObjectType type, std::uint64_t handle) {
    const std::scoped_lock lock(layer::get_layer_mutex());
    const Resource* resource = find_resource(type, handle);
    return resource ? resource->traits : ResourceTraits{};
}

void EmulatedDevice::set_debug_name(VkObjectType type, std::uint64_t handle, const char* name) {
    const std::scoped_lock lock(layer::get_layer_mutex());
    if (type == VK_OBJECT_TYPE_DEVICE_MEMORY) {
        const auto found = memories_.find(std::bit_cast<VkDeviceMemory>(handle));
        if (found != memories_.end()) log_.set_debug_name(found->second, name);
    } else if (type == VK_OBJECT_TYPE_BUFFER || type == VK_OBJECT_TYPE_IMAGE) {
        if (Resource* resource = find_resource(type, handle)) log_.set_debug_name(*resource, name);
    }
}

std::uint32_t EmulatedDevice::to_emulated_types(std::uint32_t real_bits) const {
    std::uint32_t bits = 0;
    for (std::size_t type = 0; type < layout.types.size(); ++type)
        bits |= (real_bits >> configuration_.backing_types[type] & 1) << type;
    return bits;
}

void EmulatedDevice::emulate_requirements(const ResourceTraits& traits, VkMemoryRequirements& requirements) {
    const std::scoped_lock lock(layer::get_layer_mutex());
    convert_requirements(traits, requirements);
}

void EmulatedDevice::convert_requirements(const ResourceTraits& traits, VkMemoryRequirements& requirements) {
    const std::uint32_t real_bits = requirements.memoryTypeBits;
    const std::uint32_t accepted_types =
        simulated::get_accepted_types(layout, traits.is_linear, traits.is_protected, traits.is_transient);
    requirements.memoryTypeBits = accepted_types & to_emulated_types(real_bits);
    if (real_bits != 0 && requirements.memoryTypeBits == 0) {
        log_.reject_layout(std::format(
            "{} resource accepts the real memory types {:#x}, which back none of the layout's types {:#x}",
            traits.is_linear ? "a linear" : "an optimal", real_bits, accepted_types));
    }
    if (traits.is_sparse) return;  // Its alignment is the page size.

    // If all resources start on the real driver's pages, no two share one.
    const VkDeviceSize real_granularity = configuration_.real_layout.limits.buffer_image_granularity;
    requirements.alignment =
        std::max({requirements.alignment, simulated::get_offset_alignment(layout.limits, traits.buffer_usage),
                  real_granularity > layout.limits.buffer_image_granularity ? real_granularity : 1});
}

template <class Bind>
VkResult EmulatedDevice::bind_resources(std::span<const Bind> binds,
                                        const std::function<VkResult()>& forward) {
    std::unique_lock lock(layer::get_layer_mutex());
    if (!binds.empty()) ++statistics_.call_counts[get_target(binds[0]).call];
    const bool can_forward = std::ranges::all_of(binds, [&](const Bind& bind) { return add_binding(bind); });
    lock.unlock();
    const VkResult result = can_forward ? forward() : VK_ERROR_OUT_OF_DEVICE_MEMORY;
    if (result == VK_SUCCESS) return result;

    lock.lock();
    for (const Bind& bind : binds) {
        const BindTarget target = get_target(bind);
        if (Resource* resource = find_resource(target.type, target.handle)) remove_bindings(*resource);
    }
    return result;
}

template VkResult EmulatedDevice::bind_resources(std::span<const VkBindBufferMemoryInfo>,
                                                 const std::function<VkResult()>&);
template VkResult EmulatedDevice::bind_resources(std::span<const VkBindImageMemoryInfo>,
                                                 const std::function<VkResult()>&);

/// Returns false if forwarding the bind could crash the driver.
template <class Bind>
bool EmulatedDevice::add_binding(const Bind& bind) {
    if (layer::find_in_chain<VkBaseInStructure>(bind.pNext,
                                                VK_STRUCTURE_TYPE_BIND_IMAGE_MEMORY_SWAPCHAIN_INFO_KHR) &&
        !bind.memory)
        return true;
    const BindTarget target = get_target(bind);
    Resource* resource = find_bind_target(target.call, target.type, target.handle);
    if (!resource) return false;
    Memory* memory = find_memory({log_, target.call, [&] { return ObjectList{resource}; }}, bind.memory);
    if (!memory) return false;

    VkMemoryRequirements requirements;
    if constexpr (std::is_same_v<Bind, VkBindImageMemoryInfo>)
        requirements = next.get_requirements(bind, resource->traits.is_disjoint);
    else
        requirements = next.get_requirements(bind);
    convert_requirements(resource->traits, requirements);
    Checker checker{log_, target.call, [&] { return ObjectList{resource, memory}; }};
    const VkDeviceSize offset = bind.memoryOffset;
    if (!simulated::check_placement(checker, target.rules,
                                    {requirements.size, requirements.alignment, requirements.memoryTypeBits},
                                    memory->info, offset)) {
        return false;
    }

    const VkDeviceSize granularity = layout.limits.buffer_image_granularity;
    const auto added =
        memory->bound_ranges.add(offset, offset + requirements.size, resource->traits.is_linear, granularity,
                                 reinterpret_cast<std::uintptr_t>(resource));
    resource->bindings.push_back({memory, added.entry});
    checker.list_objects = [&] {
        return ObjectList{resource, &to_resource(*added.conflicting_owner), memory};
    };
    simulated::check_granularity(checker, added, granularity);
    return true;
}

bool EmulatedDevice::check_sparse_binds(std::span<const VkBindSparseInfo> batches) {
    const std::scoped_lock lock(layer::get_layer_mutex());
    ++statistics_.call_counts[bind_sparse_call];
    bool can_forward = true;
    const auto check_resource = [&](VkObjectType type, auto handle, const auto& info) {
        can_forward &= check_sparse_resource(type, std::bit_cast<std::uint64_t>(handle),
                                             std::span(info.pBinds, info.bindCount));
    };
    for (const VkBindSparseInfo& batch : batches) {
        for (const auto& info : std::span(batch.pBufferBinds, batch.bufferBindCount))
            check_resource(VK_OBJECT_TYPE_BUFFER, info.buffer, info);
        for (const auto& info : std::span(batch.pImageOpaqueBinds, batch.imageOpaqueBindCount))
            check_resource(VK_OBJECT_TYPE_IMAGE, info.image, info);
        for (const auto& info : std::span(batch.pImageBinds, batch.imageBindCount))
            check_resource(VK_OBJECT_TYPE_IMAGE, info.image, info);
    }
    return can_forward;
}

template <class Bind>
bool EmulatedDevice::check_sparse_resource(VkObjectType type, std::uint64_t handle,
                                           std::span<const Bind> binds) {
    Resource* resource = find_bind_target(bind_sparse_call, type, handle);
    if (!resource) return false;
    const ResourceTraits& traits = resource->traits;
    const std::uint32_t type_bits =
        simulated::get_accepted_types(layout, traits.is_linear, traits.is_protected, traits.is_transient);
    return std::ranges::all_of(binds, [&](const Bind& bind) {
        if (!bind.memory) return true;  // Unbinds the range.
        Memory* memory =
            find_memory({log_, bind_sparse_call, [&] { return ObjectList{resource}; }}, bind.memory);
        if (!memory) return false;
        Checker checker{log_, bind_sparse_call, [&] { return ObjectList{resource, memory}; }};
        return simulated::check_sparse_memory(checker, type_bits, memory->info, bind);
    });
}

void EmulatedDevice::remove_bindings(Resource& resource) {
    for (const auto& [memory, range] : resource.bindings) memory->bound_ranges.remove(range);
    resource.bindings.clear();
}

}  // namespace ashlar::tools::emulation
