// What the handles point to.
#pragma once

#include "vulkan_backend/context/context.hpp"
#include "vulkan_backend/vma/config.hpp"
#include "vulkan_backend/vma/usages.hpp"
#include "vulkan_backend/vma/win32_handles.hpp"

#include <ashlar/allocator.hpp>

#include <array>
#include <atomic>
#include <optional>

namespace ashlar::vma_compat {

using detail::AllocationRecord;

/// The host memory of an allocator or a virtual block. It keeps a copy of the callbacks, so it can't move.
class HostSource {
public:
    explicit HostSource(const VkAllocationCallbacks* callbacks)
        : callbacks_(callbacks && callbacks->pfnAllocation ? std::optional(*callbacks) : std::nullopt) {}

    /// Null if there are none, or if they are all zeros.
    const VkAllocationCallbacks* get_callbacks() const { return callbacks_ ? &*callbacks_ : nullptr; }

    HostMemory get_memory() const {
        return callbacks_ ? detail::to_host_memory(&*callbacks_) : ashlar_vma_system_memory();
    }

    /// Destroys the object that a source is a member of.
    template <class Owner>
    static void destroy(Owner* owner) {
        HostSource(owner->source).get_memory().destroy(owner);
    }

private:
    std::optional<VkAllocationCallbacks> callbacks_;
};

/// Behind a VmaAllocator.
struct AllocatorState {
    explicit AllocatorState(const VmaAllocatorCreateInfo& info)
        : source(info.pAllocationCallbacks), instance(info.instance), win32_handles(source.get_memory()) {}

    // Read by each allocation.
    detail::Context* context = nullptr;
    const UsageTable* usages = nullptr;
    bool has_priorities = false;

    HostSource source;
    VkInstance instance;
    VkPhysicalDeviceProperties device_properties{};
    VkPhysicalDeviceMemoryProperties memory_properties{};  // with the heaps' limits as their sizes
    VmaDeviceMemoryCallbacks memory_callbacks{};
    Hooks engine_hooks;
    Win32Handles win32_handles;
    bool has_leaked = false;

    std::atomic<std::uint32_t> frame{0};
    std::atomic<std::uint32_t> budget_age{0};
    std::atomic<std::uint32_t> last_allocation_count{0};

    Allocator allocator;
};

inline AllocatorState& get_allocator_state(VmaAllocator allocator) {
    return *reinterpret_cast<AllocatorState*>(allocator);
}
inline detail::Context& get_context(VmaAllocator allocator) {
    return *get_allocator_state(allocator).context;
}
inline AllocationRecord& to_record(VmaAllocation allocation) {
    return *reinterpret_cast<AllocationRecord*>(allocation);
}
inline detail::PoolState* to_pool_state(VmaPool pool) { return reinterpret_cast<detail::PoolState*>(pool); }

inline VmaAllocator to_handle(AllocatorState& state) { return reinterpret_cast<VmaAllocator>(&state); }
inline VmaAllocation to_handle(AllocationRecord& record) { return reinterpret_cast<VmaAllocation>(&record); }

VkResult to_vk_error(detail::Failure failure);

template <class Outcome>
VkResult to_vk_result(const Outcome& outcome) {
    return ASHLAR_UNLIKELY(!outcome) ? to_vk_error(outcome.get_failure()) : VK_SUCCESS;
}

}  // namespace ashlar::vma_compat
