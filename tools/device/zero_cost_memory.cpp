#include "device/zero_cost_driver.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>

namespace ashlar::tools::zero_cost {
namespace {

constexpr std::uintptr_t page_size = 4096;

struct MemoryObject {
    VkDeviceSize size;
    std::uint32_t heap;
    MemoryCost cost;
    std::unique_ptr<void, decltype(&std::free)> backing{nullptr, std::free};
};

MemoryObject* get_memory_object(VkDeviceMemory memory) {
    return reinterpret_cast<MemoryObject*>(static_cast<std::uintptr_t>(std::bit_cast<std::uint64_t>(memory)));
}

VKAPI_ATTR VkResult VKAPI_CALL allocate_memory(VkDevice device, const VkMemoryAllocateInfo* info,
                                               const VkAllocationCallbacks*, VkDeviceMemory* memory) {
    Driver& driver = get_driver(device);
    const VkDeviceSize size = info->allocationSize;
    const MemoryCost cost = get_memory_cost(driver.memory, *info);
    const std::uint32_t heap_index = driver.memory.memoryTypes[info->memoryTypeIndex].heapIndex;
    const VkMemoryHeap& heap = driver.memory.memoryHeaps[heap_index];

    const std::scoped_lock lock(driver.mutex);
    MemoryCounters& counters = driver.counters;
    if (counters.live_objects() >= driver.options.max_memory_objects) return VK_ERROR_TOO_MANY_OBJECTS;
    if (size >
        std::min(heap.size - driver.heap_usage[heap_index], driver.options.profile.max_allocation_size))
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    const auto address = reinterpret_cast<std::uintptr_t>(new MemoryObject{size, heap_index, cost});
    *memory = std::bit_cast<VkDeviceMemory>(std::uint64_t{address});

    driver.heap_usage[heap_index] += size;
    counters.count_allocation(size, cost);
    if (driver.options.observer) driver.options.observer->on_allocate(*memory, info->memoryTypeIndex, size);
    return VK_SUCCESS;
}

VKAPI_ATTR void VKAPI_CALL free_memory(VkDevice device, VkDeviceMemory memory, const VkAllocationCallbacks*) {
    const std::unique_ptr<MemoryObject> object(get_memory_object(memory));
    if (!object) return;
    Driver& driver = get_driver(device);
    const std::scoped_lock lock(driver.mutex);
    driver.heap_usage[object->heap] -= object->size;
    driver.counters.count_free(object->size, object->cost);
    if (driver.options.observer) driver.options.observer->on_free(memory);
}

VKAPI_ATTR VkResult VKAPI_CALL map_memory(VkDevice device, VkDeviceMemory memory, VkDeviceSize offset,
                                          VkDeviceSize, VkMemoryMapFlags, void** pointer) {
    MemoryObject& object = *get_memory_object(memory);
    if (get_driver(device).options.back_mapped_memory && !object.backing) {
        // calloc leaves large blocks untouched until they are used.
        object.backing.reset(std::calloc(object.size + page_size, 1));
        if (!object.backing) return VK_ERROR_MEMORY_MAP_FAILED;
    }
    // Without backing this is the second page of the address space, where a stray access faults.
    const std::uintptr_t start =
        (reinterpret_cast<std::uintptr_t>(object.backing.get()) + page_size) & ~(page_size - 1);
    *pointer = reinterpret_cast<void*>(start + offset);
    return VK_SUCCESS;
}

}  // namespace

void add_memory_functions(Functions& functions) {
    ASHLAR_ZERO_COST(vkAllocateMemory, allocate_memory);
    ASHLAR_ZERO_COST(vkFreeMemory, free_memory);
    ASHLAR_ZERO_COST(vkMapMemory, map_memory);
    ASHLAR_ZERO_COST(vkUnmapMemory, do_nothing);
    ASHLAR_ZERO_COST(vkFlushMappedMemoryRanges, do_nothing);
    ASHLAR_ZERO_COST(vkInvalidateMappedMemoryRanges, do_nothing);
    ASHLAR_ZERO_COST(vkGetDeviceMemoryCommitment, [](VkDevice, VkDeviceMemory memory, VkDeviceSize* bytes) {
        *bytes = get_memory_object(memory)->size;
    });
}

}  // namespace ashlar::tools::zero_cost
