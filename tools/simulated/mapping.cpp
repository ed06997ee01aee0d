// Map, unmap, flush and invalidate. Non-coherent memory has separate host and device copies.
#include "simulated/entry_points.hpp"

namespace ashlar::tools::simulated {
namespace {

VkResult map_memory(Driver& driver, VkDeviceMemory handle, VkDeviceSize offset, VkDeviceSize size,
                    VkMemoryMapFlags, void** pointer) {
    const MemoryAccessGuard call(driver, {handle}, MemoryAccessGuard::Access::exclusive);
    if (const VkResult failure = driver.inject_failure(call.description)) return failure;
    Memory* memory = driver.find_live(driver.memories, handle);
    if (!memory) return VK_ERROR_MEMORY_MAP_FAILED;
    size = validate_map(driver, *memory, offset, size);
    if (size == 0) return VK_ERROR_MEMORY_MAP_FAILED;
    try {
        *pointer = memory->get_host_view().data() + offset;
    } catch (const std::bad_alloc&) {
        return VK_ERROR_MEMORY_MAP_FAILED;
    }
    memory->info.mapped = true;
    memory->map_begin = offset;
    memory->map_end = offset + size;
    ++driver.mapping_count;
    return VK_SUCCESS;
}

void unmap_memory(Driver& driver, VkDeviceMemory handle) {
    const MemoryAccessGuard call(driver, {handle}, MemoryAccessGuard::Access::exclusive);
    driver.run_call_hook(call.description);
    Memory* memory = driver.find_live(driver.memories, handle);
    if (memory && check_unmap(driver, *memory)) {
        memory->info.mapped = false;
        --driver.mapping_count;
    }
}

template <LazyBytes Memory::* to, LazyBytes Memory::* from>
VkResult copy_between_views(Driver& driver, std::uint32_t count, const VkMappedMemoryRange* ranges) {
    driver.check(count != 0, "empty-array", "memoryRangeCount is 0");
    const MemoryAccessGuard call(driver, get_memory_handles(std::span(ranges, count)),
                                 MemoryAccessGuard::Access::shared);
    if (const VkResult failure = driver.inject_failure(call.description)) return failure;
    for (const VkMappedMemoryRange& range : std::span(ranges, count)) {
        Memory* memory = driver.find_live(driver.memories, range.memory);
        const VkDeviceSize size = memory ? validate_mapped_range(driver, driver.layout, *memory, range) : 0;
        if (size == 0 || memory->has_property(VK_MEMORY_PROPERTY_HOST_COHERENT_BIT)) continue;
        copy_changed_pages((memory->*to).data() + range.offset, (memory->*from).data() + range.offset, size);
    }
    return VK_SUCCESS;
}

}  // namespace

void register_mapping(Driver& driver) {
    constexpr auto flush = copy_between_views<&Memory::device_view, &Memory::host_cache>;
    constexpr auto invalidate = copy_between_views<&Memory::host_cache, &Memory::device_view>;
    ASHLAR_REGISTER(vkMapMemory, map_memory);
    ASHLAR_REGISTER(vkUnmapMemory, unmap_memory);
    ASHLAR_REGISTER(vkFlushMappedMemoryRanges, flush);
    ASHLAR_REGISTER(vkInvalidateMappedMemoryRanges, invalidate);
}

}  // namespace ashlar::tools::simulated
