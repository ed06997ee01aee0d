// Creating and destroying the allocator, and its device queries.
#include <ashlar/vma.hpp>

#include "vulkan_backend/vma/function_table.hpp"
#include "vulkan_backend/vma/hooks.hpp"

namespace ashlar::vma_compat {
namespace {

Features to_features(VmaAllocatorCreateFlags flags) {
    const auto has = [&](VmaAllocatorCreateFlags flag) { return (flags & flag) != 0; };
    Features features;
    features.dedicated_allocation = has(VMA_ALLOCATOR_CREATE_KHR_DEDICATED_ALLOCATION_BIT);
    features.bind_memory2 = has(VMA_ALLOCATOR_CREATE_KHR_BIND_MEMORY2_BIT);
    features.memory_budget = has(VMA_ALLOCATOR_CREATE_EXT_MEMORY_BUDGET_BIT);
    features.memory_priority = has(VMA_ALLOCATOR_CREATE_EXT_MEMORY_PRIORITY_BIT);
    features.buffer_device_address = has(VMA_ALLOCATOR_CREATE_BUFFER_DEVICE_ADDRESS_BIT);
    features.device_coherent_memory = has(VMA_ALLOCATOR_CREATE_AMD_DEVICE_COHERENT_MEMORY_BIT);
    features.maintenance4 = has(VMA_ALLOCATOR_CREATE_KHR_MAINTENANCE4_BIT);
    features.protected_memory = true;  // VMA has no flag; only protected resources use it
    return features;
}

Checks get_configured_checks() {
    Checks checks;
    checks.margin = VMA_DEBUG_MARGIN;
    // NOLINTBEGIN(misc-redundant-expression): the macros are 0 only by default
    checks.canaries = checks.margin != 0 && (VMA_DEBUG_DETECT_CORRUPTION) != 0;
    checks.fill = (VMA_DEBUG_INITIALIZE_ALLOCATIONS) != 0;
    // NOLINTEND(misc-redundant-expression)
    checks.fresh_byte = 0xDC;
    checks.freed_byte = 0xEF;
    return checks;
}

AllocatorOptions to_allocator_options(const VmaAllocatorCreateInfo& info) {
    AllocatorOptions options;
    options.instance = info.instance;
    options.physical_device = info.physicalDevice;
    options.device = info.device;
    options.api_version = VK_MAKE_API_VERSION(0, 1, get_minor_version(info), 0);
    options.features = to_features(info.flags);
    options.destruction = Destruction::once_clocked;
    options.externally_synchronized = (info.flags & VMA_ALLOCATOR_CREATE_EXTERNALLY_SYNCHRONIZED_BIT) != 0;
    options.policy.max_block_size = info.preferredLargeHeapBlockSize;
    options.policy.priority_blocks = false;
    options.checks = get_configured_checks();
    options.host_memory = ashlar_vma_system_memory();
    gather_functions(info, options);
    return options;
}

/// Queries the device's properties, and copies the caller's per-heap and per-type arrays.
Status read_device(const VmaAllocatorCreateInfo& info, AllocatorOptions& options, AllocatorState& state) {
    const Result<Functions> vk = detail::load_functions(options, options.api_version);
    ASHLAR_TRY(vk);
    options.functions = *vk;
    VkPhysicalDeviceMemoryProperties& memory = state.memory_properties;
    vk->vkGetPhysicalDeviceProperties(options.physical_device, &state.device_properties);
    vk->vkGetPhysicalDeviceMemoryProperties(options.physical_device, &memory);

    for (std::uint32_t heap = 0; info.pHeapSizeLimit && heap < memory.memoryHeapCount; ++heap) {
        VkDeviceSize& size = memory.memoryHeaps[heap].size;
        if (info.pHeapSizeLimit[heap] < size)
            options.policy.heap_limits[heap] = size = info.pHeapSizeLimit[heap];
    }
#if VMA_EXTERNAL_MEMORY
    if (info.pTypeExternalMemoryHandleTypes)
        std::copy_n(info.pTypeExternalMemoryHandleTypes, memory.memoryTypeCount,
                    options.export_types.begin());
#endif
#if VMA_EXTERNAL_MEMORY_WIN32
    state.win32_handles.fetch = find_win32_function(info, *vk);
#endif
    return {};
}

Status start_allocator(const VmaAllocatorCreateInfo& info, FunctionRef<void(AllocatorOptions&)> adjust,
                       AllocatorState& state) {
    AllocatorOptions options = to_allocator_options(info);
    options.host_callbacks = state.source.get_callbacks();
    ASHLAR_TRY(read_device(info, options, state));
    adjust(options);
    if (info.pDeviceMemoryCallbacks) state.memory_callbacks = *info.pDeviceMemoryCallbacks;
    state.engine_hooks = options.hooks;
    options.hooks = make_hooks(state);

    Result<Allocator> allocator = Allocator::create(options);
    ASHLAR_TRY(allocator);
    state.allocator = std::move(*allocator);
    state.context = &state.allocator.context();
    state.usages = &get_usage_table(state.device_properties.deviceType);
    state.has_priorities = options.features.memory_priority;
    return {};
}

}  // namespace
}  // namespace ashlar::vma_compat

VkResult ashlar::create_vma_allocator(const VmaAllocatorCreateInfo& info,
                                      FunctionRef<void(AllocatorOptions&)> adjust, VmaAllocator& allocator) {
    allocator = nullptr;
    auto* state = vma_compat::HostSource(info.pAllocationCallbacks)
                      .get_memory()
                      .create<vma_compat::AllocatorState>(info);
    if (!state) return VK_ERROR_OUT_OF_HOST_MEMORY;
    const Status started = vma_compat::start_allocator(info, adjust, *state);
    if (started) {
        allocator = vma_compat::to_handle(*state);
    } else {
        vma_compat::HostSource::destroy(state);
    }
    return vma_compat::to_vk_result(started);
}

ashlar::Allocator& ashlar::native_allocator(VmaAllocator allocator) {
    return vma_compat::get_allocator_state(allocator).allocator;
}

VMA_CALL_PRE VkResult VMA_CALL_POST vmaCreateAllocator(const VmaAllocatorCreateInfo* pCreateInfo,
                                                       VmaAllocator* pAllocator) {
    return ashlar::create_vma_allocator(*pCreateInfo, [](ashlar::AllocatorOptions&) {}, *pAllocator);
}

VMA_CALL_PRE void VMA_CALL_POST vmaDestroyAllocator(VmaAllocator allocator) {
    if (!allocator) return;
    auto& state = ashlar::vma_compat::get_allocator_state(allocator);
    state.allocator = {};  // logs each leak
    VMA_ASSERT_LEAK(!state.has_leaked && "The allocator still has allocations");
    ashlar::vma_compat::HostSource::destroy(&state);
}

VMA_CALL_PRE void VMA_CALL_POST vmaGetAllocatorInfo(VmaAllocator allocator,
                                                    VmaAllocatorInfo* pAllocatorInfo) {
    const auto& state = ashlar::vma_compat::get_allocator_state(allocator);
    *pAllocatorInfo = {state.instance, state.context->driver.physical_device, state.context->driver.device};
}

VMA_CALL_PRE void VMA_CALL_POST vmaGetPhysicalDeviceProperties(
    VmaAllocator allocator, const VkPhysicalDeviceProperties** ppPhysicalDeviceProperties) {
    *ppPhysicalDeviceProperties = &ashlar::vma_compat::get_allocator_state(allocator).device_properties;
}

VMA_CALL_PRE void VMA_CALL_POST vmaGetMemoryProperties(
    VmaAllocator allocator, const VkPhysicalDeviceMemoryProperties** ppPhysicalDeviceMemoryProperties) {
    *ppPhysicalDeviceMemoryProperties = &ashlar::vma_compat::get_allocator_state(allocator).memory_properties;
}

VMA_CALL_PRE void VMA_CALL_POST vmaGetMemoryTypeProperties(VmaAllocator allocator, uint32_t memoryTypeIndex,
                                                           VkMemoryPropertyFlags* pFlags) {
    const VkPhysicalDeviceMemoryProperties& memory =
        ashlar::vma_compat::get_allocator_state(allocator).memory_properties;
    VMA_ASSERT(memoryTypeIndex < memory.memoryTypeCount);
    *pFlags =
        memoryTypeIndex < memory.memoryTypeCount ? memory.memoryTypes[memoryTypeIndex].propertyFlags : 0;
}

VMA_CALL_PRE void VMA_CALL_POST vmaSetCurrentFrameIndex(VmaAllocator allocator, uint32_t frameIndex) {
    auto& state = ashlar::vma_compat::get_allocator_state(allocator);
    // After the first `Allocator::advance`, that call counts the frames instead.
    const bool is_new_frame = state.frame.load(std::memory_order_relaxed) != frameIndex;
    state.frame.store(frameIndex, std::memory_order_relaxed);
    if (is_new_frame && !state.context->epochs.is_running()) {
        state.context->events.begin_frame(frameIndex);
        state.context->core.on_frame();
    } else {
        state.context->core.refresh_budgets();
    }
}
