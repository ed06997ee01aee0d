// How an allocator is created.
#pragma once

#include <ashlar/allocation.hpp>
#include <ashlar/events.hpp>
#include <ashlar/functions.hpp>
#include <ashlar/statistics.hpp>

#include <cstdint>

namespace ashlar {

/// The extensions and features that are enabled on the device. Vulkan has no query for them.
struct Features {
    bool dedicated_allocation = false;  ///< With VK_KHR_get_memory_requirements2. Implied from Vulkan 1.1.
    bool bind_memory2 = false;          ///< Implied from Vulkan 1.1.
    bool memory_budget = false;
    bool memory_priority = false;
    bool buffer_device_address = false;
    bool protected_memory = false;
    bool device_coherent_memory = false;  ///< VK_AMD_device_coherent_memory.
    bool maintenance4 = false;
    bool external_memory_fd = false;
    bool debug_utils = false;
    bool tooling_info = false;  ///< Detected from Vulkan 1.3.
    bool pageable_device_local_memory = false;
    bool sparse_residency_buffer = false;  ///< With sparseBinding.
};

/// When a dropped resource is destroyed.
enum class Destruction : std::uint8_t {
    immediate,     ///< At once: the caller knows that the GPU has finished with it.
    deferred,      ///< When the clock has passed the work that was being recorded. See `Allocator::advance`.
    once_clocked,  ///< Immediate until the clock is first advanced, and deferred from then on.
};

/// For logs; a profiler needs an `EventListener`. Each may be null. They run on the calling thread, so
/// several may run at once. They may call the library: what can't run inside them fails with `nested_call`.
struct Hooks {
    void* context = nullptr;
    void (*on_allocate)(void* context, const AllocationView& allocation) = nullptr;
    /// When it is destroyed, which may be later than its handle was dropped.
    void (*on_free)(void* context, const AllocationView& allocation) = nullptr;
    void (*on_allocate_block)(void* context, const BlockInfo& block) = nullptr;
    void (*on_free_block)(void* context, const BlockInfo& block) = nullptr;
    /// An allocation has leaked, or its margin was overwritten. For a leaked slice, `problem` describes the
    /// slice and `allocation` is its buffer. If this is null, a report goes to stderr.
    void (*on_problem)(void* context, const char* problem, const AllocationView& allocation) = nullptr;
};

/// The checked mode. Canaries and patterns are written to host-visible, coherent memory only.
struct Checks {
    /// Bytes left unused after each allocation in a shared block.
    std::uint32_t margin = 0;
    /// Fills the margins, and checks them on each free and in `Allocator::validate`.
    bool canaries = false;
    /// Fills new allocations with `fresh_byte`, and freed ones with `freed_byte`.
    bool fill = false;
    std::uint8_t fresh_byte = 0xA5;
    std::uint8_t freed_byte = 0xDE;

    static constexpr Checks all() { return {64, true, true}; }
};

inline constexpr std::uint32_t max_timelines = 8;

struct AllocatorOptions {
    VkInstance instance = VK_NULL_HANDLE;
    VkPhysicalDevice physical_device = VK_NULL_HANDLE;
    VkDevice device = VK_NULL_HANDLE;
    /// The loader's or volk's `vkGetInstanceProcAddr`. It finds whatever `functions` leaves null.
    PFN_vkGetInstanceProcAddr get_instance_proc_addr = nullptr;
    /// The version that the instance was created for. The device's own lowers it if it is older.
    std::uint32_t api_version = VK_API_VERSION_1_0;
    Features features;

    Destruction destruction = Destruction::immediate;
    /// One for each queue whose progress is reported separately, up to `max_timelines`.
    std::uint32_t timelines = 1;
    /// The caller never uses the allocator or its handles on two threads at once, so no lock is taken.
    bool externally_synchronized = false;
    /// Unmap a block when its last mapping ends, even if it is mapped often. The default on 32-bit targets.
    bool map_on_demand = sizeof(void*) < 8;

    Policy policy;
    Checks checks;
    Hooks hooks;
    /// Copied. Used for all of the allocator's own host memory, and passed to Vulkan.
    const VkAllocationCallbacks* host_callbacks = nullptr;
    /// Provides the allocator's host memory if `host_callbacks` is null.
    HostMemory host_memory;
    /// For each memory type, the handle types that all of its memory is exportable as. Staging buffers,
    /// rings, slices and cached buffers use only the other types.
    std::array<VkExternalMemoryHandleTypeFlags, VK_MAX_MEMORY_TYPES> export_types{};
    Functions functions;
    /// Owns each exclusive, movable resource, until `Allocation::set_queue_family` says otherwise.
    std::uint32_t queue_family = 0;
    /// Each receives every event. Unused entries are null.
    std::array<EventListener, max_listeners> listeners{};
    /// Record the source file, line and frame of each allocation and slice, for reports, dumps and events.
    bool record_origins = false;
};

}  // namespace ashlar
