// Binding resources to memory, with overlap and bufferImageGranularity checks.
#include "simulated/entry_points.hpp"
#include "simulated/resources.hpp"

namespace ashlar::tools::simulated {
namespace {

/// The same rules have one VUID for buffers and another for images.
struct BindRules {
    PlacementRules placement;
    const char* bound_already;
    const char* sparse;
    const char* needs_dedicated;
    const char* dedicated_to_other;
    const char* needs_protected;
    const char* needs_unprotected;
    const char* export_types;
    const char* capture_replay;
};

constexpr BindRules buffer_bind_rules{buffer_placement_rules,
                                      "vkBindBufferMemory-buffer-07459",
                                      "vkBindBufferMemory-buffer-01030",
                                      "vkBindBufferMemory-buffer-01444",
                                      "vkBindBufferMemory-memory-01508",
                                      "vkBindBufferMemory-None-01898",
                                      "vkBindBufferMemory-None-01899",
                                      "vkBindBufferMemory-memory-02726",
                                      "vkBindBufferMemory-buffer-09201"};
constexpr BindRules image_bind_rules{
    image_placement_rules,           "vkBindImageMemory-image-07460",  "vkBindImageMemory-image-01045",
    "vkBindImageMemory-image-01445", "vkBindImageMemory-memory-02628", "vkBindImageMemory-None-01901",
    "vkBindImageMemory-None-01902",  "vkBindImageMemory-memory-02728", "vkBindImageMemory-image-09202"};

void check_memory_compatibility(Driver& driver, const BindRules& rules, Id id, const Resource& resource,
                                const ResourceRequirements& requirements, const Memory& memory,
                                VkDeviceSize offset) {
    const MemoryInfo& info = memory.info;
    const bool is_dedicated_resource =
        id == to_id(info.dedicated_buffer) || id == to_id(info.dedicated_image);
    driver.check(is_dedicated_resource || !requirements.requires_dedicated, rules.needs_dedicated,
                 "dedicated memory is required");
    driver.check(!info.dedicated() || (is_dedicated_resource && offset == 0), rules.dedicated_to_other,
                 "dedicated memory takes only its own resource, at offset 0");
    driver.check(resource.is_protected == memory.has_property(VK_MEMORY_PROPERTY_PROTECTED_BIT),
                 resource.is_protected ? rules.needs_protected : rules.needs_unprotected,
                 "only one of the resource and the memory is protected");
    driver.check(info.export_types == 0 || (info.export_types & resource.external_types), rules.export_types,
                 "the resource declares none of the memory's export types, {:#x}", info.export_types);
    driver.check(!resource.needs_device_address || !driver.features.buffer_device_address ||
                     (info.flags & VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT),
                 "vkBindBufferMemory-bufferDeviceAddress-03339", "the memory lacks DEVICE_ADDRESS_BIT");
    constexpr VkFlags replay_flags =
        VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT | VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_CAPTURE_REPLAY_BIT;
    driver.check(!resource.needs_capture_replay || (info.flags & replay_flags) == replay_flags,
                 rules.capture_replay,
                 "the memory's flags, {:#x}, lack DEVICE_ADDRESS_BIT or DEVICE_ADDRESS_CAPTURE_REPLAY_BIT",
                 info.flags);
}

void check_zeroed(Driver& driver, Memory& memory, VkDeviceSize offset, VkDeviceSize size) {
    if (memory.info.import_type != 0) return;
    const auto is_zero = [](std::byte value) { return value == std::byte{0}; };
    driver.check((memory.info.flags & allocate_zero_initialize) &&
                     std::all_of(memory.device_view.data() + offset,
                                 memory.device_view.data() + offset + size, is_zero),
                 "zero-initialized-memory",
                 "the memory lacks ZERO_INITIALIZE_BIT, or {} bytes at {} were written since", size, offset);
}

void bind_part(Driver& driver, const BindRules& rules, Id id, Resource& resource, Part& part,
               VkDeviceMemory handle, VkDeviceSize offset) {
    Memory* memory = driver.find_live(driver.memories, handle);
    const VkDeviceSize size = part.requirements.size;
    if (!memory || !driver.check(!resource.sparse, rules.sparse, "the resource is sparse") ||
        !driver.check(part.bound.memory == VK_NULL_HANDLE, rules.bound_already,
                      "the resource is bound already")) {
        return;
    }
    const bool is_in_bounds =
        check_placement(driver, rules.placement, part.requirements, memory->info, offset);
    check_memory_compatibility(driver, rules, id, resource, part.requirements, *memory, offset);
    if (!is_in_bounds) return;
    if (resource.needs_zeroed_memory) check_zeroed(driver, *memory, offset, size);
    part.bound = {handle, offset, size};
    const VkDeviceSize page = driver.layout.limits.buffer_image_granularity;
    const BoundRangeSet::AddResult added =
        memory->bound_ranges.add(offset, part.bound.end(), resource.linear, page, id);
    part.range_entry = added.entry;
    driver.overlap_count += added.overlaps;
    check_granularity(driver, added, page);
}

VkResult bind_buffers(Driver& driver, std::uint32_t count, const VkBindBufferMemoryInfo* binds) {
    const MemoryAccessGuard call(driver, get_memory_handles(std::span(binds, count)),
                                 MemoryAccessGuard::Access::shared);
    if (const VkResult failure = driver.inject_failure(call.description)) return failure;
    for (const VkBindBufferMemoryInfo& bind : std::span(binds, count)) {
        if (Buffer* buffer = driver.find_live(driver.buffers, bind.buffer)) {
            const Memory* memory = find_record(driver.memories, bind.memory);
            driver.check(!memory || !(buffer->usage & usage_descriptor_heap) ||
                             (memory->info.flags & VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT),
                         "vkBindBufferMemory-buffer-11408",
                         "the memory of a descriptor heap lacks DEVICE_ADDRESS_BIT");
            bind_part(driver, buffer_bind_rules, to_id(bind.buffer), *buffer, buffer->parts[0], bind.memory,
                      bind.memoryOffset);
        }
    }
    return VK_SUCCESS;
}

VkResult bind_images(Driver& driver, std::uint32_t count, const VkBindImageMemoryInfo* binds) {
    const MemoryAccessGuard call(driver, get_memory_handles(std::span(binds, count)),
                                 MemoryAccessGuard::Access::shared);
    if (const VkResult failure = driver.inject_failure(call.description)) return failure;
    std::map<const Image*, std::size_t> bound_plane_counts;
    for (const VkBindImageMemoryInfo& bind : std::span(binds, count)) {
        Image* image = driver.find_live(driver.images, bind.image);
        if (!image) continue;
        const auto* plane =
            find_in_chain<VkBindImagePlaneMemoryInfo>(bind, VK_STRUCTURE_TYPE_BIND_IMAGE_PLANE_MEMORY_INFO);
        const std::size_t part = plane ? image->find_plane(plane->planeAspect) : 0;
        if (!driver.check(plane || !image->disjoint, "vkBindImageMemory-image-01608",
                          "a bind of a disjoint image must specify a plane") ||
            !driver.check(!plane || (image->disjoint && part < image->parts.size()),
                          "VkBindImageMemoryInfo-pNext-01618", "the image has no such disjoint plane")) {
            continue;
        }
        if (plane) ++bound_plane_counts[image];
        bind_part(driver, image_bind_rules, to_id(bind.image), *image, image->parts[part], bind.memory,
                  bind.memoryOffset);
    }
    for (const auto& [image, plane_count] : bound_plane_counts) {
        driver.check(plane_count >= image->parts.size(), "vkBindImageMemory2-pBindInfos-02858",
                     "one call must bind all planes");
    }
    return VK_SUCCESS;
}

VkResult bind_buffer(Driver& driver, VkBuffer buffer, VkDeviceMemory memory, VkDeviceSize offset) {
    const VkBindBufferMemoryInfo bind{.buffer = buffer, .memory = memory, .memoryOffset = offset};
    return bind_buffers(driver, 1, &bind);
}

VkResult bind_image(Driver& driver, VkImage image, VkDeviceMemory memory, VkDeviceSize offset) {
    const VkBindImageMemoryInfo bind{.image = image, .memory = memory, .memoryOffset = offset};
    return bind_images(driver, 1, &bind);
}

}  // namespace

void unbind_resource(Driver& driver, const Resource& resource) {
    for (const Part& part : resource.parts) {
        if (Memory* memory = find_record(driver.memories, part.bound.memory))
            memory->bound_ranges.remove(part.range_entry);
    }
}

void register_binding(Driver& driver) {
    ASHLAR_REGISTER(vkBindBufferMemory, bind_buffer);
    ASHLAR_REGISTER(vkBindImageMemory, bind_image);
    const Availability version_1_1{VK_API_VERSION_1_1, driver.features.dedicated_allocation};
    ASHLAR_REGISTER_IF(vkBindBufferMemory2, bind_buffers, version_1_1);
    ASHLAR_REGISTER_IF(vkBindImageMemory2, bind_images, version_1_1);
}

}  // namespace ashlar::tools::simulated
