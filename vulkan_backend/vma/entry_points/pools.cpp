#include <ashlar/linear.hpp>
#include <ashlar/vma.hpp>

#include "vulkan_backend/vma/translate.hpp"

namespace ashlar::vma_compat {
namespace {

/// VMA creates a pool whose blocks its heap can't hold, as long as none is needed at once.
std::uint64_t get_block_size(const AllocatorState& state, const VmaPoolCreateInfo& info) {
    const VkPhysicalDeviceMemoryProperties& memory = state.memory_properties;
    if (info.minBlockCount != 0 || info.memoryTypeIndex >= memory.memoryTypeCount) return info.blockSize;
    return (std::min)(info.blockSize,
                      memory.memoryHeaps[memory.memoryTypes[info.memoryTypeIndex].heapIndex].size);
}

PoolOptions to_pool_options(const AllocatorState& state, const VmaPoolCreateInfo& info) {
    const auto narrow = [](std::uint64_t count) {
        return static_cast<std::uint32_t>((std::min)(count, std::uint64_t{UINT32_MAX}));
    };
    PoolOptions options;
    options.memory_type = info.memoryTypeIndex;
    if ((info.flags & VMA_POOL_CREATE_LINEAR_ALGORITHM_BIT) != 0) options.algorithm = linear_algorithm;
    options.block_size = get_block_size(state, info);
    options.min_blocks = narrow(info.minBlockCount);
    if (info.maxBlockCount != 0) options.max_blocks = narrow(info.maxBlockCount);
    if (info.minAllocationAlignment != 0) options.min_alignment = info.minAllocationAlignment;
    options.priority = get_priority(state, info.priority);
    options.ignore_granularity = (info.flags & VMA_POOL_CREATE_IGNORE_BUFFER_IMAGE_GRANULARITY_BIT) != 0;
    options.memory_next = info.pMemoryAllocateNext;
    return options;
}

}  // namespace
}  // namespace ashlar::vma_compat

ashlar::PoolRef ashlar::native_pool(VmaPool pool) { return {vma_compat::to_pool_state(pool)}; }

VMA_CALL_PRE VkResult VMA_CALL_POST vmaCreatePool(VmaAllocator allocator,
                                                  const VmaPoolCreateInfo* pCreateInfo, VmaPool* pPool) {
    const auto& state = ashlar::vma_compat::get_allocator_state(allocator);
    const auto created =
        state.context->core.create_pool(ashlar::vma_compat::to_pool_options(state, *pCreateInfo));
    *pPool = reinterpret_cast<VmaPool>(*created);
    return ashlar::vma_compat::to_vk_result(created);
}

VMA_CALL_PRE void VMA_CALL_POST vmaDestroyPool(VmaAllocator allocator, VmaPool pool) {
    if (!pool) return;
    ashlar::detail::Core& core = ashlar::vma_compat::get_context(allocator).core;
    ashlar::detail::PoolState& state = *ashlar::vma_compat::to_pool_state(pool);
    VMA_ASSERT_LEAK(ashlar::detail::Inspector(core).get_usage(state).allocations == 0 &&
                    "The pool still has allocations");
    core.drop_pool(state);
}

VMA_CALL_PRE void VMA_CALL_POST vmaGetPoolName(VmaAllocator /*allocator*/, VmaPool pool,
                                               const char** ppName) {
    *ppName = ashlar::vma_compat::to_pool_state(pool)->name.get();
}

VMA_CALL_PRE void VMA_CALL_POST vmaSetPoolName(VmaAllocator allocator, VmaPool pool, const char* pName) {
    ashlar::vma_compat::get_context(allocator).core.rename_pool(*ashlar::vma_compat::to_pool_state(pool),
                                                                pName);
}
