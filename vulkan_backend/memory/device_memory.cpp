#include "vulkan_backend/memory/device_memory.hpp"

#include "allocator/common/pool_state.hpp"
#include "vulkan_backend/memory/memory_allocate_info.hpp"

namespace ashlar::detail {

DeviceMemory::DeviceMemory(const Driver& driver, const Settings& settings, const EventDispatcher& events,
                           const AllocatorOptions& options)
    : driver_(driver),
      settings_(settings),
      events_(events),
      export_types_(options.export_types),
      map_on_demand_(options.map_on_demand) {}

Status DeviceMemory::allocate(Block& block, const AllocationRequest* request) {
    const AllocationRequest* dedicated_to = block.is_dedicated ? request : nullptr;
    MemoryAllocateInfo info(driver_, block, dedicated_to);
    ASHLAR_TRY(info.build_chain(export_types_[block.type]));
    const std::uint64_t start_nanoseconds = begin_driver_call();
    const VkResult result =
        driver_.vk.vkAllocateMemory(driver_.device, &info, driver_.callbacks, &block.memory);
    end_driver_call("vkAllocateMemory", block, start_nanoseconds, result);
    ASHLAR_TRY(to_status(result, "vkAllocateMemory"));
    info.on_allocated();

    // Mapping here keeps the driver call out of the shard's lock. `SlowPath` maps dedicated blocks.
    block.is_mappable = settings_.types.is_mappable(block.type);
    if (request && !dedicated_to && block.is_mappable && should_keep_mapped(request->options)) {
        const Status mapped = map_memory(block);
        if (!mapped) free_memory(block);
        ASHLAR_TRY(mapped);
    }
    notify_block_listeners(EventType::allocate, block);
    events_.notify_block_allocated(block);
    return {};
}

void DeviceMemory::free(Block& block) {
    events_.notify_block_freed(block);
    notify_block_listeners(EventType::free, block);
    driver_.destroy(ResourceKind::buffer, wrap_buffer(block.whole_buffer.load(std::memory_order_acquire)));
    if (block.address) unmap_memory(block);
    free_memory(block);
}

void DeviceMemory::free_memory(const Block& block) const {
    const std::uint64_t start_nanoseconds = begin_driver_call();
    driver_.vk.vkFreeMemory(driver_.device, block.memory, driver_.callbacks);
    end_driver_call("vkFreeMemory", block, start_nanoseconds, VK_SUCCESS);
}

std::uint64_t DeviceMemory::begin_driver_call() const {
    return events_.has_listeners() ? read_event_clock() : 0;
}

void DeviceMemory::end_driver_call(const char* name, const Block& block, std::uint64_t start_nanoseconds,
                                   VkResult result) const {
    if (!events_.has_listeners()) return;
    Event event = events_.make_event(EventType::driver_call, ObjectType::none, nullptr, block.size);
    event.duration_nanoseconds = read_event_clock() - start_nanoseconds;
    event.name = name;
    event.location = make_location(settings_.types, block, 0);
    event.result = result;
    events_.notify_listeners(event);
}

void DeviceMemory::notify_block_listeners(EventType type, const Block& block) const {
    if (!events_.has_listeners()) return;
    Event event = events_.make_event(type, ObjectType::block, &block, block.size);
    event.location = make_location(settings_.types, block, 0);
    events_.notify_listeners(event);
}

HeapBudgets DeviceMemory::query_budgets() {
    VkPhysicalDeviceMemoryBudgetPropertiesEXT reported{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT};
    VkPhysicalDeviceMemoryProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2,
                                                 &reported};
    driver_.vk.vkGetPhysicalDeviceMemoryProperties2(driver_.physical_device, &properties);
    HeapBudgets budgets;
    for (std::uint32_t heap = 0; heap < VK_MAX_MEMORY_HEAPS; ++heap)
        budgets[heap] = {reported.heapBudget[heap], reported.heapUsage[heap]};
    return budgets;
}

Status DeviceMemory::map_memory(Block& block) const {
    void* address = nullptr;
    ASHLAR_TRY(to_status(driver_.vk.vkMapMemory(driver_.device, block.memory, 0, VK_WHOLE_SIZE, 0, &address),
                         "vkMapMemory"));
    block.address = static_cast<std::byte*>(address);
    ++block.driver_map_count;
    return {};
}

void DeviceMemory::unmap_memory(Block& block) const {
    driver_.vk.vkUnmapMemory(driver_.device, block.memory);
    block.address = nullptr;
}

Status DeviceMemory::map(Block& block, std::uint32_t count) {
    if (!block.is_mappable)
        return make_failure(Error::not_mappable, "memory type {} has flags {}", block.type,
                            settings_.types.flags(block.type));
    const Guard guard(block.map_lock);
    if (!block.address) ASHLAR_TRY(map_memory(block));  // vkMapMemory-memory-00678
    block.map_count += count;
    return {};
}

void DeviceMemory::unmap(Block& block, std::uint32_t count) {
    // A block stays mapped after this many vkMapMemory calls. VMA unmaps for at least as many cycles, which a
    // program that also calls vkMapMemory may rely on.
    constexpr std::uint32_t retention_threshold = 4;
    const Guard guard(block.map_lock);
    block.map_count -= count;
    if (block.map_count == 0 && (map_on_demand_ || block.driver_map_count < retention_threshold))
        unmap_memory(block);
}

bool DeviceMemory::unmap_if_unused(Block& block) {
    const Guard guard(block.map_lock);
    if (!block.address || block.map_count != 0) return false;
    unmap_memory(block);
    block.driver_map_count = 0;
    return true;
}

}  // namespace ashlar::detail
