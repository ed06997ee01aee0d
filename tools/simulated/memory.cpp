// Allocating, freeing and exporting memory objects; debug names.
#include "device/driver_time.hpp"
#include "simulated/entry_points.hpp"
#include "simulated/imports.hpp"

namespace ashlar::tools::simulated {
namespace {

void read_dedication(Driver& driver, const VkMemoryDedicatedAllocateInfo& dedication, MemoryInfo& info) {
    driver.check(driver.supports_version(VK_API_VERSION_1_1) || driver.features.dedicated_allocation,
                 "VkMemoryAllocateInfo-pNext-pNext", "VK_KHR_dedicated_allocation is not enabled");
    info.dedicated_buffer = dedication.buffer;
    info.dedicated_image = dedication.image;
    if (!info.dedicated()) return;
    const bool is_image = dedication.image != VK_NULL_HANDLE;
    driver.check(!is_image || dedication.buffer == VK_NULL_HANDLE,
                 "VkMemoryDedicatedAllocateInfo-image-01432", "buffer and image are both non-null");
    const Resource* owner = is_image
                                ? static_cast<Resource*>(driver.find_live(driver.images, dedication.image))
                                : driver.find_live(driver.buffers, dedication.buffer);
    if (!owner) return;
    driver.check(
        !owner->sparse,
        is_image ? "VkMemoryDedicatedAllocateInfo-image-01434" : "VkMemoryDedicatedAllocateInfo-buffer-01436",
        "the resource is sparse");
    if (!driver.check(!owner->disjoint, "VkMemoryDedicatedAllocateInfo-image-01797",
                      "the image is disjoint")) {
        return;
    }
    // Older revisions of the specification require equality; newer ones also allow a larger size.
    const VkDeviceSize required = owner->parts[0].requirements.size;
    driver.check(
        info.size == required,
        is_image ? "VkMemoryDedicatedAllocateInfo-image-02964" : "VkMemoryDedicatedAllocateInfo-buffer-02965",
        "allocationSize {} differs from the required size {}", info.size, required);
}

void read_allocation_chain(Driver& driver, const VkMemoryAllocateInfo& request, MemoryInfo& info) {
    const EnabledFeatures& features = driver.features;
    std::set<VkStructureType> types;
    for (const auto* link = static_cast<const VkBaseInStructure*>(request.pNext); link; link = link->pNext) {
        driver.check(types.insert(link->sType).second, "VkMemoryAllocateInfo-sType-unique",
                     "pNext has sType {} twice", static_cast<int>(link->sType));
    }
    if (const auto* dedication = find_in_chain<VkMemoryDedicatedAllocateInfo>(
            request, VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO)) {
        read_dedication(driver, *dedication, info);
    }
    if (const auto* flags =
            find_in_chain<VkMemoryAllocateFlagsInfo>(request, VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO)) {
        info.flags = flags->flags;
        driver.check(features.buffer_device_address || !(info.flags & VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT),
                     "VkMemoryAllocateInfo-flags-03331", "bufferDeviceAddress is not enabled");
        driver.check(
            !(info.flags & allocate_zero_initialize) || !(info.properties & VK_MEMORY_PROPERTY_PROTECTED_BIT),
            "VkMemoryAllocateFlagsInfo-flags-10761", "protected memory has ZERO_INITIALIZE_BIT");
        driver.check(driver.options.capture_replay ||
                         !(info.flags & VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_CAPTURE_REPLAY_BIT),
                     "VkMemoryAllocateInfo-flags-03330", "bufferDeviceAddressCaptureReplay is not enabled");
    }
    if (const auto* priority = find_in_chain<VkMemoryPriorityAllocateInfoEXT>(
            request, VK_STRUCTURE_TYPE_MEMORY_PRIORITY_ALLOCATE_INFO_EXT)) {
        info.priority = priority->priority;
        driver.check(features.memory_priority, "VkMemoryAllocateInfo-pNext-pNext",
                     "VK_EXT_memory_priority is not enabled");
        driver.check(info.priority >= 0 && info.priority <= 1,
                     "VkMemoryPriorityAllocateInfoEXT-priority-02602", "priority {} is outside 0 to 1",
                     info.priority);
    }
    if (const auto* exported = find_in_chain<VkExportMemoryAllocateInfo>(
            request, VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO)) {
        info.export_types = exported->handleTypes;
        const VkFlags supported = features.external_memory_fd
                                      ? VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT |
                                            VK_EXTERNAL_MEMORY_HANDLE_TYPE_DMA_BUF_BIT_EXT
                                      : 0;
        driver.check(!(info.export_types & ~supported), "VkExportMemoryAllocateInfo-handleTypes-00656",
                     "handle types {:#x} can't be exported", info.export_types);
    }
}

VkResult allocate_memory(Driver& driver, const VkMemoryAllocateInfo* request,
                         const VkAllocationCallbacks* callbacks, VkDeviceMemory* handle) {
    const DeviceLayout& layout = driver.layout;
    MemoryInfo info{.type = request->memoryTypeIndex, .size = request->allocationSize};
    if (!resolve_memory_type(driver, layout, driver.features, info)) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    const VkMemoryHeap& heap = layout.heaps[info.heap];
    read_allocation_chain(driver, *request, info);
    if (!check_import(driver, *request, info)) return VK_ERROR_INVALID_EXTERNAL_HANDLE;
    if (!check_allocation_size(driver, layout, info)) return VK_ERROR_OUT_OF_DEVICE_MEMORY;

    if (const VkResult failure = driver.inject_failure({{}, info.type, info.heap, info.size})) return failure;
    if (!check_object_count(driver, layout, driver.memories.size())) return VK_ERROR_TOO_MANY_OBJECTS;
    const VkDeviceSize commitment = get_initial_commitment(info);
    const bool oversized = info.size > layout.limits.max_memory_allocation_size;
    if (!range_fits(driver.committed[info.heap], commitment, heap.size) ||
        (oversized && !driver.options.accept_oversized_allocations)) {
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    }

    Memory& memory = driver.create_object(driver.memories, handle, callbacks, info,
                                          layout.limits.min_memory_map_alignment);
    consume_import(*request);
    memory.info.handle = *handle;
    memory.address = driver.next_address;
    driver.next_address += align_up(info.size, 2 * mib);
    driver.set_committed(memory, commitment);
    driver.driver_microseconds +=
        driver_microseconds(info.size, heap.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT);
    return VK_SUCCESS;
}

void free_memory(Driver& driver, VkDeviceMemory handle, const VkAllocationCallbacks* callbacks) {
    const MemoryAccessGuard call(driver, {handle}, MemoryAccessGuard::Access::exclusive);
    driver.run_call_hook(call.description);
    const DestroyRules rules{"vkFreeMemory-memory-00677", "allocation-callbacks", "allocation-callbacks"};
    driver.destroy_object(driver.memories, handle, callbacks, rules, [&](Memory& memory) {
        driver.set_committed(memory, 0);
        driver.mapping_count -= memory.info.mapped;
    });
}

void get_commitment(Driver& driver, VkDeviceMemory handle, VkDeviceSize* bytes) {
    const MemoryAccessGuard call(driver, {handle}, MemoryAccessGuard::Access::shared);
    const Memory* memory = driver.find_live(driver.memories, handle);
    *bytes = memory ? memory->committed : 0;
    driver.check(!memory || memory->has_property(VK_MEMORY_PROPERTY_LAZILY_ALLOCATED_BIT),
                 "vkGetDeviceMemoryCommitment-memory-00690", "the memory is not lazily allocated");
}

VkResult get_memory_fd(Driver& driver, const VkMemoryGetFdInfoKHR* request, int* fd) {
    const MemoryAccessGuard call(driver, {request->memory}, MemoryAccessGuard::Access::shared);
    if (const VkResult failure = driver.inject_failure(call.description)) return failure;
    const Memory* memory = driver.find_live(driver.memories, request->memory);
    if (!memory || !driver.check(memory->info.export_types & request->handleType,
                                 "VkMemoryGetFdInfoKHR-handleType-00671",
                                 "the memory was not allocated for export as this handle type")) {
        return VK_ERROR_UNKNOWN;
    }
    *fd = create_export_fd({memory->info.size, memory->info.type, memory->info.dedicated()});
    return *fd < 0 ? VK_ERROR_TOO_MANY_OBJECTS : VK_SUCCESS;
}

VkResult set_debug_name(Driver& driver, const VkDebugUtilsObjectNameInfoEXT* request) {
    if (const VkResult failure = driver.inject_failure()) return failure;
    Object* object = nullptr;
    const Id id = request->objectHandle;
    if (request->objectType == VK_OBJECT_TYPE_DEVICE_MEMORY) object = driver.find_live(driver.memories, id);
    if (request->objectType == VK_OBJECT_TYPE_BUFFER) object = driver.find_live(driver.buffers, id);
    if (request->objectType == VK_OBJECT_TYPE_IMAGE) object = driver.find_live(driver.images, id);
    if (object) object->name = request->pObjectName ? request->pObjectName : "";
    return VK_SUCCESS;
}

}  // namespace

void register_memory(Driver& driver) {
    ASHLAR_REGISTER(vkAllocateMemory, allocate_memory);
    ASHLAR_REGISTER(vkFreeMemory, free_memory);
    ASHLAR_REGISTER(vkGetDeviceMemoryCommitment, get_commitment);
    if (driver.features.external_memory_fd) ASHLAR_REGISTER(vkGetMemoryFdKHR, get_memory_fd);
    if (driver.features.debug_utils) ASHLAR_REGISTER(vkSetDebugUtilsObjectNameEXT, set_debug_name);
}

}  // namespace ashlar::tools::simulated
