// `EmulatedDevice`: map, unmap, flush and invalidate.
#include "emulation/emulated_device.hpp"
#include "layer/layer_mutex.hpp"

namespace ashlar::tools::emulation {

VkResult EmulatedDevice::map_memory(VkDeviceMemory handle, VkDeviceSize offset, VkDeviceSize size,
                                    VkMemoryMapFlags flags, void** pointer,
                                    const std::function<VkResult()>& forward) {
    *pointer = nullptr;
    std::unique_lock lock(layer::get_layer_mutex());
    ++statistics_.call_counts[map_call];
    Memory* memory = find_memory({log_, map_call}, handle);
    if (!memory) return VK_ERROR_MEMORY_MAP_FAILED;
    Checker checker{log_, map_call, [&] { return list_objects(*memory, offset, memory->info.size); }};
    size = simulated::validate_map(checker, *memory, offset, size);
    if (size == 0) return VK_ERROR_MEMORY_MAP_FAILED;

    if (memory->cache) {
        if (flags != 0) {
            log_.reject_layout("non-coherent memory can't be mapped at a placed address");
            return VK_ERROR_MEMORY_MAP_FAILED;
        }
        *pointer = memory->cache->get_host_bytes() + offset;
    } else {
        lock.unlock();
        if (const VkResult failure = forward()) return failure;
        lock.lock();
        // Drivers map whole pages, whatever lower limit they report.
        const VkDeviceSize alignment = layout.limits.min_memory_map_alignment;
        if (padding_for(reinterpret_cast<std::uintptr_t>(*pointer) - offset, alignment) != 0)
            log_.reject_layout(
                std::format("a mapping is not aligned to minMemoryMapAlignment, {}", alignment));
    }
    memory->info.mapped = true;
    memory->map_begin = offset;
    memory->map_end = offset + size;
    return VK_SUCCESS;
}

VkResult EmulatedDevice::unmap_memory(VkDeviceMemory handle, const std::function<VkResult()>& forward) {
    {
        const std::scoped_lock lock(layer::get_layer_mutex());
        ++statistics_.call_counts[unmap_call];
        Memory* memory = find_memory({log_, unmap_call}, handle);
        Checker checker{log_, unmap_call, [&] { return list_objects(*memory, 0, memory->info.size); }};
        if (!memory || !simulated::check_unmap(checker, *memory)) return VK_SUCCESS;
        memory->info.mapped = false;
        if (memory->cache) return VK_SUCCESS;
    }
    return forward();
}

void EmulatedDevice::synchronize_ranges(Call call, std::span<const VkMappedMemoryRange> ranges) {
    const std::scoped_lock lock(layer::get_layer_mutex());
    ++statistics_.call_counts[call];
    for (const VkMappedMemoryRange& range : ranges) {
        Memory* memory = find_memory({log_, call}, range.memory);
        if (!memory) continue;
        const VkDeviceSize end = range.offset + std::min(range.size, UINT64_MAX - range.offset);
        Checker checker{log_, call, [&] { return list_objects(*memory, range.offset, end); }};
        const VkDeviceSize size = simulated::validate_mapped_range(checker, layout, *memory, range);
        if (size == 0 || !memory->cache) continue;

        if (call == invalidate_call) {
            warn_if_unflushed(*memory, range.offset, range.offset + size, call_names[call]);
            memory->cache->invalidate_range(range.offset, size);
        } else if (memory->bound_ranges.list_owners(range.offset, range.offset + size, 2).size() == 1) {
            // A store of an unchanged value can't be detected. The host presumably wrote all of such a range.
            memory->cache->flush_all_atoms(range.offset, size);
        } else {
            memory->cache->flush_modified_atoms(range.offset, size);
        }
    }
}

void EmulatedDevice::warn_if_unflushed(Memory& memory, VkDeviceSize begin, VkDeviceSize end,
                                       std::string_view event) {
    if (!memory.cache || !memory.cache->is_modified(begin, end - begin)) return;
    ProcessLog::add_finding(
        statistics_.warnings, "unflushed-write",
        std::format("{}: the host wrote to [{}, {}) of non-coherent memory, and did not flush it", event,
                    begin, end),
        list_objects(memory, begin, end));
}

ObjectList EmulatedDevice::list_objects(Memory& memory, VkDeviceSize begin, VkDeviceSize end) {
    ObjectList objects;
    for (const std::uint64_t owner : memory.bound_ranges.list_owners(begin, end, max_finding_objects - 1))
        objects.push_back(&to_resource(owner));
    objects.push_back(&memory);
    return objects;
}

}  // namespace ashlar::tools::emulation
