// `EmulatedDevice`: memory objects, heap accounting and frames.
#include "emulation/emulated_device.hpp"
#include "layer/layer_mutex.hpp"

#include <cstring>
#include <utility>

namespace ashlar::tools::emulation {
namespace {

bool is_import(const VkMemoryAllocateInfo& request) {
    const auto* file = layer::find_in_chain<VkImportMemoryFdInfoKHR>(
        request.pNext, VK_STRUCTURE_TYPE_IMPORT_MEMORY_FD_INFO_KHR);
    const auto* pointer = layer::find_in_chain<VkImportMemoryHostPointerInfoEXT>(
        request.pNext, VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT);
    return (file && file->handleType != 0) || (pointer && pointer->handleType != 0);
}

}  // namespace

EmulatedDevice::EmulatedDevice(const layer::NextDevice& next_device, ProcessLog& log,
                               DeviceConfiguration configuration)
    : next(next_device), log_(log), configuration_(std::move(configuration)) {}

// NOLINTNEXTLINE(bugprone-exception-escape): only std::bad_alloc is possible
EmulatedDevice::~EmulatedDevice() {
    const std::scoped_lock lock(layer::get_layer_mutex());
    std::map<std::uint64_t, std::pair<TrackedObject*, std::string>> leaks;  // In the order of creation.
    for (auto& [handle, memory] : memories_) {
        release_capacity(memory.info);
        leaks[memory.id] = {
            &memory, std::format("{} bytes of type {} were not freed", memory.info.size, memory.info.type)};
    }
    for (ResourceMap* resources : {&buffers_, &images_}) {
        for (auto& [handle, resource] : *resources)
            leaks[resource.id] = {&resource, "the resource was not destroyed"};
    }
    for (const auto& [id, leak] : leaks)
        ProcessLog::add_finding(statistics_.leaks, "leak", "vkDestroyDevice: " + leak.second,
                                {&leak.first, 1});
}

VkResult EmulatedDevice::allocate_memory(const VkMemoryAllocateInfo& request,
                                         const VkAllocationCallbacks* callbacks, VkDeviceMemory* handle) {
    *handle = VK_NULL_HANDLE;  // A program that ignores a failure is detected when it uses the handle.
    Memory memory;
    memory.info = {.type = request.memoryTypeIndex, .size = request.allocationSize};
    std::unique_lock lock(layer::get_layer_mutex());
    if (const VkResult failure = reserve_capacity(memory.info)) return failure;

    lock.unlock();
    const VkResult result = allocate_backing(request, callbacks, memory);
    lock.lock();
    if (result != VK_SUCCESS) {
        release_capacity(memory.info);
        ++statistics_.failure_counts[real_driver];
        return result;
    }
    *handle = memory.info.handle;
    static_cast<TrackedObject&>(memory) = log_.track_object("memory", std::bit_cast<std::uint64_t>(*handle));
    ++statistics_.allocated_object_count;
    ++statistics_.live.memory_object_count;
    statistics_.live.memory_bytes += memory.info.size;
    memories_.emplace(*handle, std::move(memory));
    update_peaks();
    return VK_SUCCESS;
}

VkResult EmulatedDevice::reserve_capacity(MemoryInfo& info) {
    const auto count_failure = [&](FailureCause cause) {
        ++statistics_.failure_counts[cause];
        return cause == object_limit ? VK_ERROR_TOO_MANY_OBJECTS : VK_ERROR_OUT_OF_DEVICE_MEMORY;
    };
    const std::uint64_t call_number = ++statistics_.call_counts[allocate_call];
    Checker checker{log_, allocate_call};
    if (!simulated::resolve_memory_type(checker, layout, configuration_.features, info) ||
        !simulated::check_allocation_size(checker, layout, info)) {
        return count_failure(invalid_request);
    }
    if (call_number == Emulation::get_singleton().settings.failing_allocation) return count_failure(injected);
    if (!simulated::check_object_count(checker, layout, object_count_)) return count_failure(object_limit);
    if (info.size > layout.limits.max_memory_allocation_size) return count_failure(allocation_too_large);
    std::uint64_t& committed_bytes = statistics_.heaps[info.heap].committed_bytes;
    const VkDeviceSize commitment = simulated::get_initial_commitment(info);
    if (!range_fits(committed_bytes, commitment, layout.heaps[info.heap].size))
        return count_failure(heap_full);

    // Exceeding the real driver's limits would be undefined behaviour.
    const DeviceLayout& real = configuration_.real_layout;
    if (info.size > real.heaps[real.types[configuration_.backing_types[info.type]].heapIndex].size ||
        object_count_ >= real.limits.max_memory_allocation_count) {
        return count_failure(real_driver);
    }
    committed_bytes += commitment;
    ++object_count_;
    return VK_SUCCESS;
}

void EmulatedDevice::release_capacity(const MemoryInfo& info) {
    statistics_.heaps[info.heap].committed_bytes -= simulated::get_initial_commitment(info);
    --object_count_;
}

VkResult EmulatedDevice::allocate_backing(const VkMemoryAllocateInfo& request,
                                          const VkAllocationCallbacks* callbacks, Memory& memory) const {
    VkMemoryAllocateInfo real_request = request;
    real_request.memoryTypeIndex = configuration_.backing_types[request.memoryTypeIndex];
    if (const VkResult failure =
            next.AllocateMemory(next.handle, &real_request, callbacks, &memory.info.handle))
        return failure;
    if (!memory.has_property(VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT) ||
        memory.has_property(VK_MEMORY_PROPERTY_HOST_COHERENT_BIT))
        return VK_SUCCESS;

    try {
        void* device_bytes = nullptr;
        if (next.MapMemory(next.handle, memory.info.handle, 0, VK_WHOLE_SIZE, 0, &device_bytes) != VK_SUCCESS)
            throw std::bad_alloc();
        memory.cache = std::make_unique<HostCache>(static_cast<std::byte*>(device_bytes), memory.info.size,
                                                   layout.limits);
        // The cache can't detect a store of an unchanged value, so both sides start with equal bytes.
        if (is_import(request))
            memory.cache->invalidate_range(0, memory.info.size);
        else
            std::memset(device_bytes, 0, memory.info.size);
        return VK_SUCCESS;
    } catch (const std::bad_alloc&) {
        next.FreeMemory(next.handle, memory.info.handle, callbacks);
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    }
}

void EmulatedDevice::update_peaks() {
    std::uint64_t non_local_bytes = 0;
    for (std::size_t index = 0; index < layout.heaps.size(); ++index) {
        HeapStatistics& heap = statistics_.heaps[index];
        heap.peak_bytes = std::max(heap.peak_bytes, heap.committed_bytes);
        if (!(layout.heaps[index].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT))
            non_local_bytes += heap.committed_bytes;
    }
    statistics_.peak_non_local_bytes = std::max(statistics_.peak_non_local_bytes, non_local_bytes);
    statistics_.peak_object_count = std::max<std::uint64_t>(statistics_.peak_object_count, memories_.size());
}

void EmulatedDevice::free_memory(VkDeviceMemory handle, const VkAllocationCallbacks* callbacks) {
    if (!handle) return;
    {
        const std::scoped_lock lock(layer::get_layer_mutex());
        ++statistics_.call_counts[free_call];
        Memory* memory = find_memory({log_, free_call}, handle);
        if (!memory) return;
        for (const auto& [begin, range] : memory->bound_ranges.get_ranges()) {
            warn_if_unflushed(*memory, begin, range.end, "vkFreeMemory");
            std::erase_if(to_resource(range.owner).bindings,
                          [&](const Binding& binding) { return binding.memory == memory; });
        }
        release_capacity(memory->info);
        --statistics_.live.memory_object_count;
        statistics_.live.memory_bytes -= memory->info.size;
        memories_.erase(handle);
    }
    next.FreeMemory(next.handle, handle, callbacks);
}

EmulatedDevice::Memory* EmulatedDevice::find_memory(Checker checker, VkDeviceMemory handle) {
    const auto found = memories_.find(handle);
    const bool is_live = checker.check(found != memories_.end(), "invalid-handle",
                                       "memory {:#x} was freed, or its vkAllocateMemory failed",
                                       std::bit_cast<std::uint64_t>(handle));
    return is_live ? &found->second : nullptr;
}

void EmulatedDevice::on_create_swapchain() {
    const std::scoped_lock lock(layer::get_layer_mutex());
    if (std::exchange(log_.has_created_swapchain, true)) return;
    statistics_.frame_count = 0;
    for (HeapStatistics& heap : statistics_.heaps) heap.over_budget_frame_count = 0;
}

void EmulatedDevice::on_queue_operation(bool is_presentation) {
    const std::scoped_lock lock(layer::get_layer_mutex());
    if (is_presentation != log_.has_created_swapchain) return;
    for (std::uint32_t index = 0; index < layout.heaps.size(); ++index) {
        HeapStatistics& heap = statistics_.heaps[index];
        heap.over_budget_frame_count +=
            heap.committed_bytes > Emulation::get_singleton().get_budget(index, statistics_.frame_count);
    }
    ++statistics_.frame_count;
}

}  // namespace ashlar::tools::emulation
