// Create infos become options, and records become outputs. All of it is inlined into each call.
#pragma once

#include "vulkan_backend/context/host_access.hpp"
#include "vulkan_backend/context/resource_lifetime.hpp"
#include "vulkan_backend/vma/state.hpp"

namespace ashlar::vma_compat {

/// What some functions take as parameters, beside the create info.
struct ExtraParameters {
    std::uint64_t min_alignment = 0;
    bool is_dedicated = false;
    const void* memory_next = nullptr;
};

/// The virtual allocations' flags have the same values.
constexpr Search to_search(VmaAllocationCreateFlags flags) {
    if ((flags & VMA_ALLOCATION_CREATE_UPPER_ADDRESS_BIT) != 0) return Search::upper;
    if ((flags & VMA_ALLOCATION_CREATE_STRATEGY_MIN_OFFSET_BIT) != 0) return Search::lowest;
    return (flags & VMA_ALLOCATION_CREATE_STRATEGY_MIN_MEMORY_BIT) != 0 ? Search::thorough : Search::quick;
}

inline float get_priority(const AllocatorState& state, const float& priority) {
    return state.has_priorities && detail::is_valid_priority(priority) ? priority : default_priority;
}

constexpr bool has_rare_flags(const VmaAllocationCreateInfo& info) {
    return (info.flags & ~(VMA_ALLOCATION_CREATE_MAPPED_BIT | 7U << UsageTable::host_access_shift)) != 0;
}

/// Fills options that have their defaults, except for the rare flags.
ASHLAR_INLINE void translate(const AllocatorState& state, const VmaAllocationCreateInfo& info, DeviceUse use,
                             const ExtraParameters& extra_parameters, AllocationOptions& options) {
    options.intent = Intent::custom;
    options.over_budget = OverBudget::exceed;
    options.mapped = (info.flags & VMA_ALLOCATION_CREATE_MAPPED_BIT) != 0;
    options.move_despite = {true, true};
    options.flags = state.usages->find(info, use);
    options.pool.state = to_pool_state(info.pool);
    if (ASHLAR_UNLIKELY(info.memoryTypeBits != 0) && !info.pool) options.memory_types = info.memoryTypeBits;
    options.priority = get_priority(state, info.priority);
    options.user_data = info.pUserData;
    options.memory_next = extra_parameters.memory_next;
    options.min_alignment = (std::max)(extra_parameters.min_alignment, std::uint64_t{VMA_MIN_ALIGNMENT});
#if ASHLAR_VMA_MINOR_VERSION == 4
    options.min_alignment = (std::max)(options.min_alignment, std::uint64_t{info.minAlignment});
#endif

    constexpr bool is_all_dedicated = VMA_DEBUG_ALWAYS_DEDICATED_MEMORY;
    if (extra_parameters.is_dedicated ||
        (is_all_dedicated && !info.pool && (info.flags & VMA_ALLOCATION_CREATE_NEVER_ALLOCATE_BIT) == 0))
        options.dedicated = Dedicated::always;
}

/// `translate`, with the rare flags.
ASHLAR_NOINLINE AllocationOptions to_options(const AllocatorState& state, const VmaAllocationCreateInfo& info,
                                             DeviceUse use, const ExtraParameters& extra_parameters = {});

/// For a request that `translate` has filled without extra parameters.
ASHLAR_INLINE auto make_inline_path(const AllocatorState& state, const VmaAllocationCreateInfo& info,
                                    DeviceUse use) {
    return detail::InlinePath{[&state, &info, use] { return to_options(state, info, use); }};
}

/// After a failure, changes the options to VMA's fallback. Returns false if there is none.
ASHLAR_NOINLINE bool apply_fallback_options(const VmaAllocationCreateInfo& info, DeviceUse use,
                                            detail::Failure failure, AllocationOptions& options);

ASHLAR_INLINE void fill_info(const AllocationRecord& record, VmaAllocationInfo& info) {
    const detail::Block& block = *record.block;
    info = {block.type,       block.memory, record.offset, record.size, detail::get_mapped_address(record),
            record.user_data, record.name};
}

/// The output parameters of an allocating call.
struct Outputs {
    ASHLAR_INLINE VkResult succeed(AllocationRecord& record) const {
        record.set_state(AllocationRecord::State::live);
        *allocation = to_handle(record);
        if (info) fill_info(record, *info);
        return VK_SUCCESS;
    }

    /// Some callers read the outputs before the result.
    ASHLAR_INLINE VkResult fail(detail::Failure failure) const {
        *allocation = nullptr;
        if (info) *info = {};
        return to_vk_error(failure);
    }

    VmaAllocation* allocation;
    VmaAllocationInfo* info;
};

/// Frees at once, and returns whether the handle was null or live.
ASHLAR_INLINE bool release(detail::Context& context, VmaAllocation allocation) {
    return !allocation || detail::drop_record(context, to_record(allocation), false);
}

}  // namespace ashlar::vma_compat
