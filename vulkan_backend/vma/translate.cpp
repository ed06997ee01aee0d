#include "vulkan_backend/vma/translate.hpp"

namespace ashlar::vma_compat {
namespace {

void translate_rare_flags(const VmaAllocationCreateInfo& info, AllocationOptions& options) {
    const auto has = [&](VmaAllocationCreateFlags flag) { return (info.flags & flag) != 0; };
    if (has(VMA_ALLOCATION_CREATE_DEDICATED_MEMORY_BIT)) options.dedicated = Dedicated::always;
    if (has(VMA_ALLOCATION_CREATE_WITHIN_BUDGET_BIT)) options.over_budget = OverBudget::fail;
    if (has(VMA_ALLOCATION_CREATE_USER_DATA_COPY_STRING_BIT))
        options.name = static_cast<const char*>(std::exchange(options.user_data, nullptr));
    options.existing_blocks_only = has(VMA_ALLOCATION_CREATE_NEVER_ALLOCATE_BIT);
    options.may_alias = has(VMA_ALLOCATION_CREATE_CAN_ALIAS_BIT);

    const detail::PoolState* pool = options.pool.state;
    const bool has_upper_end = pool && pool->options.algorithm.keeps_order && pool->options.max_blocks == 1;
    constexpr VmaAllocationCreateFlags upper = VMA_ALLOCATION_CREATE_UPPER_ADDRESS_BIT;
    options.search = to_search(has_upper_end ? info.flags : info.flags & ~upper);
}

}  // namespace

AllocationOptions to_options(const AllocatorState& state, const VmaAllocationCreateInfo& info, DeviceUse use,
                             const ExtraParameters& extra_parameters) {
    AllocationOptions options;
    translate(state, info, use, extra_parameters, options);
    if (has_rare_flags(info)) translate_rare_flags(info, options);
    return options;
}

bool apply_fallback_options(const VmaAllocationCreateInfo& info, DeviceUse use, detail::Failure failure,
                            AllocationOptions& options) {
    if (to_vk_error(failure) != VK_ERROR_OUT_OF_DEVICE_MEMORY) return false;

    // In a pool with no block size, maxBlockCount doesn't count dedicated memory.
    if (const detail::PoolState* pool = options.pool.state) {
        if (pool->options.block_size != 0 || !pool->is_bounded() || options.existing_blocks_only)
            return false;
        return std::exchange(options.dedicated, Dedicated::always) != Dedicated::always;
    }

    // VMA 3.3 restricts an integrated GPU to mappable memory even if the caller can stage. 3.4 doesn't.
    const MemoryFlags relaxed = get_usage_table(VK_PHYSICAL_DEVICE_TYPE_OTHER).find(info, use);
    return std::exchange(options.flags, relaxed).required != relaxed.required;
}

}  // namespace ashlar::vma_compat
