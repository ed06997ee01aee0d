#include "device/zero_cost_driver.hpp"

#include <algorithm>
#include <bit>
#include <thread>

namespace ashlar::tools {
namespace zero_cost {
namespace {

VkPhysicalDeviceMemoryProperties make_desktop_memory(const ZeroCostOptions& options) {
    constexpr VkMemoryPropertyFlags local = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    constexpr VkMemoryPropertyFlags host =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    constexpr VkMemoryPropertyFlags cached = host | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
    return {.memoryTypeCount = 5,
            .memoryTypes = {{0, 1}, {local, 0}, {host, 1}, {cached, 1}, {local | host, 2}},
            .memoryHeapCount = 3,
            .memoryHeaps = {{options.device_heap, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT},
                            {options.host_heap, 0},
                            {options.bar_heap, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT}}};
}

VKAPI_ATTR void VKAPI_CALL get_properties(VkPhysicalDevice gpu, VkPhysicalDeviceProperties* out) {
    const DeviceProfile& profile = get_driver(gpu).options.profile;
    *out = {.apiVersion = VK_API_VERSION_1_3, .deviceType = profile.type};
    std::ranges::copy("Zero-cost device", out->deviceName);
    out->limits = {.maxImageDimension2D = UINT32_MAX,
                   .maxUniformBufferRange = 65536,
                   .maxStorageBufferRange = UINT32_MAX,
                   .maxMemoryAllocationCount = get_driver(gpu).options.max_memory_objects,
                   .bufferImageGranularity = profile.buffer_image_granularity,
                   .minMemoryMapAlignment = 64,
                   .minTexelBufferOffsetAlignment = 16,
                   .minUniformBufferOffsetAlignment = 64,
                   .minStorageBufferOffsetAlignment = 16,
                   .optimalBufferCopyOffsetAlignment = 1,
                   .optimalBufferCopyRowPitchAlignment = 1,
                   .nonCoherentAtomSize = profile.non_coherent_atom_size};
}

VKAPI_ATTR void VKAPI_CALL get_properties2(VkPhysicalDevice gpu, VkPhysicalDeviceProperties2* out) {
    get_properties(gpu, &out->properties);
    const Driver& driver = get_driver(gpu);
    const VkDeviceSize largest =
        std::min(std::ranges::max(driver.memory.memoryHeaps, {}, &VkMemoryHeap::size).size,
                 driver.options.profile.max_allocation_size);
    if (auto* limits = find_in_chain<VkPhysicalDeviceMaintenance3Properties>(
            out->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES)) {
        limits->maxMemoryAllocationSize = largest;
    }
    if (auto* limits = find_in_chain<VkPhysicalDeviceMaintenance4Properties>(
            out->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_PROPERTIES)) {
        limits->maxBufferSize = largest;
    }
}

/// Enough for a `FrameQueue`, and for the copies that move and upload resources.
void add_command_functions(Functions& functions) {
    const auto create = []<class Handle>(VkDevice, auto*, const VkAllocationCallbacks*, Handle* handle) {
        *handle = std::bit_cast<Handle>(std::uint64_t{1});
        return VK_SUCCESS;
    };
    ASHLAR_ZERO_COST(vkCreateFence, create);
    ASHLAR_ZERO_COST(vkCreateCommandPool, create);
    ASHLAR_ZERO_COST(vkGetDeviceQueue, [](VkDevice device, auto, auto, VkQueue* queue) {
        *queue = reinterpret_cast<VkQueue>(device);
    });
    ASHLAR_ZERO_COST(vkAllocateCommandBuffers, [](VkDevice device, auto* info, VkCommandBuffer* out) {
        std::fill_n(out, info->commandBufferCount, reinterpret_cast<VkCommandBuffer>(device));
        return VK_SUCCESS;
    });
    ASHLAR_ZERO_COST(vkDestroyFence, do_nothing);
    ASHLAR_ZERO_COST(vkResetFences, do_nothing);
    ASHLAR_ZERO_COST(vkGetFenceStatus, do_nothing);
    ASHLAR_ZERO_COST(vkWaitForFences, do_nothing);
    ASHLAR_ZERO_COST(vkDestroyCommandPool, do_nothing);
    ASHLAR_ZERO_COST(vkResetCommandPool, do_nothing);
    ASHLAR_ZERO_COST(vkFreeCommandBuffers, do_nothing);
    ASHLAR_ZERO_COST(vkBeginCommandBuffer, do_nothing);
    ASHLAR_ZERO_COST(vkEndCommandBuffer, do_nothing);
    ASHLAR_ZERO_COST(vkQueueSubmit, do_nothing);
    ASHLAR_ZERO_COST(vkQueueWaitIdle, do_nothing);
    ASHLAR_ZERO_COST(vkDeviceWaitIdle, do_nothing);
    ASHLAR_ZERO_COST(vkCmdCopyBuffer, do_nothing);
    ASHLAR_ZERO_COST(vkCmdCopyImage, do_nothing);
    ASHLAR_ZERO_COST(vkCmdCopyBufferToImage, do_nothing);
    ASHLAR_ZERO_COST(vkCmdCopyImageToBuffer, do_nothing);
    ASHLAR_ZERO_COST(vkCmdFillBuffer, do_nothing);
    ASHLAR_ZERO_COST(vkCmdUpdateBuffer, do_nothing);
    ASHLAR_ZERO_COST(vkCmdPipelineBarrier, do_nothing);
    ASHLAR_ZERO_COST(vkCmdPipelineBarrier2, do_nothing);
}

template <class Handle>
VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL find_function(Handle, const char* name);

Functions make_function_table() {
    Functions functions;
    ASHLAR_ZERO_COST(vkGetInstanceProcAddr, find_function);
    ASHLAR_ZERO_COST(vkGetDeviceProcAddr, find_function);
    ASHLAR_ZERO_COST(vkGetPhysicalDeviceProperties, get_properties);
    ASHLAR_ZERO_COST(vkGetPhysicalDeviceProperties2, get_properties2);
    ASHLAR_ZERO_COST(vkGetPhysicalDeviceMemoryProperties,
                     [](auto gpu, auto* out) { *out = get_driver(gpu).memory; });
    ASHLAR_ZERO_COST(vkGetPhysicalDeviceMemoryProperties2,
                     [](auto gpu, auto* out) { out->memoryProperties = get_driver(gpu).memory; });
    add_memory_functions(functions);
    add_resource_functions(functions);
    add_command_functions(functions);
    return functions;
}

template <class Handle>
VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL find_function(Handle, const char* name) {
    static const Functions functions = make_function_table();
    const auto found = functions.find(name);
    return found == functions.end() ? nullptr : found->second;
}

}  // namespace
}  // namespace zero_cost

ZeroCostOptions make_nvidia_options() {
    ZeroCostOptions options{.device_heap = VkDeviceSize{143'771} << 20,
                            .host_heap = VkDeviceSize{96'651} << 20,
                            .max_memory_objects = UINT32_MAX};
    // With a resizable BAR, the host can map the whole device heap.
    VkPhysicalDeviceMemoryProperties memory = zero_cost::make_desktop_memory(options);
    memory.memoryTypes[4].heapIndex = 0;
    memory.memoryHeaps[--memory.memoryHeapCount] = {};
    options.profile.memory = memory;
    options.profile.dedicated_thresholds = {.buffer = 32 << 20, .image = 32 << 20, .attachment = 2 << 20};
    return options;
}

ZeroCostDevice::ZeroCostDevice(const ZeroCostOptions& options)
    : driver_(std::make_unique<zero_cost::Driver>()) {
    // A real driver starts threads. Until a process has started one, glibc's mutexes omit their atomic
    // operations.
    static std::once_flag threaded;
    std::call_once(threaded, [] { std::thread([] {}).join(); });
    driver_->options = options;
    driver_->memory = options.profile.memory.value_or(zero_cost::make_desktop_memory(options));
    api_version = VK_API_VERSION_1_3;
    features.dedicated_allocation = features.maintenance4 = true;
    get_instance_proc_addr = zero_cost::find_function;
    instance = reinterpret_cast<VkInstance>(driver_.get());
    physical_device = reinterpret_cast<VkPhysicalDevice>(driver_.get());
    device = reinterpret_cast<VkDevice>(driver_.get());
    load();
}

ZeroCostDevice::~ZeroCostDevice() = default;

MemoryCounters ZeroCostDevice::get_counters() const {
    const std::scoped_lock lock(driver_->mutex);
    return driver_->counters;
}

}  // namespace ashlar::tools
