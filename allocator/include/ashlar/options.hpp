// The options of an allocation, a pool and the allocator's policy. Every default is safe.
#pragma once

#include <ashlar/tlsf.hpp>

#include <vulkan/vulkan_core.h>

#include <array>
#include <cstdint>
#include <optional>

namespace ashlar {

namespace detail {
struct PoolState;
struct TagState;
}  // namespace detail

/// What the memory is for. The memory type follows from it.
enum class Intent : std::uint8_t {
    gpu,       ///< Static data, device-local. Buffers on unified memory can also be written in place.
    upload,    ///< Staging: mapped, coherent, and not device-local if possible.
    readback,  ///< Read by the host: mapped, and cached where the device has that.
    dynamic,   ///< Rewritten each frame: mapped, coherent, and device-local where that can be mapped.
    target,    ///< An attachment: lazily allocated if transient, dedicated if large.
    custom,    ///< No default flags: `AllocationOptions::flags` decide.
};

constexpr bool is_for_host(Intent intent) {
    return intent == Intent::upload || intent == Intent::readback || intent == Intent::dynamic;
}

enum class ResourceKind : std::uint8_t {
    unknown,  ///< Raw memory, which any resource may be bound to.
    buffer,
    linear_image,
    optimal_image,
    transient_image,  ///< An optimal image with TRANSIENT_ATTACHMENT usage.
    other_image,      ///< Of a tiling that may be either, such as a DRM format modifier.
};

struct MemoryFlags {
    VkMemoryPropertyFlags required = 0;
    VkMemoryPropertyFlags preferred = 0;
    VkMemoryPropertyFlags avoided = 0;
};

/// Whether an allocation gets a VkDeviceMemory of its own.
enum class Dedicated : std::uint8_t {
    automatic,  ///< If the driver requires it, for lazy memory, and for long-lived images that gain from it.
    always,     ///< The offset is 0.
    if_required,  ///< Only if the driver requires it.
};

/// What happens when a new block would take its heap past the budget.
enum class OverBudget : std::uint8_t {
    spill,   ///< Try the other heaps first; exceed the budget only when they are full too.
    fail,    ///< Try the other heaps, then fail with `over_budget`.
    exceed,  ///< Allocate until the heap's limit is reached or the driver fails.
};

/// A movable resource does not move while it is mapped or if it has a device address, since pointers to it
/// would become stale. Set these if the owner queries the pointers again after each move.
struct MoveDespite {
    bool mapping = false;
    bool device_address = false;
};

/// Refers to a `Pool` without owning it. Empty means the allocator's own blocks.
struct PoolRef {
    detail::PoolState* state = nullptr;
};

/// Refers to a `Tag`. Empty means no tag.
struct TagRef {
    detail::TagState* state = nullptr;
};

inline constexpr float default_priority = 0.5F;

struct AllocationOptions {
    Intent intent = Intent::gpu;
    /// Defragmentation may move it. An image moves only once its layout is stated.
    bool movable = false;
    /// Keep it mapped if its memory is host-visible. The intents for the host imply this.
    bool mapped = false;
    /// Several resources will be bound to it, so it is never tied to one, and never moved.
    bool may_alias = false;
    /// Fail with `no_space` rather than call vkAllocateMemory.
    bool existing_blocks_only = false;
    MoveDespite move_despite;
    Dedicated dedicated = Dedicated::automatic;
    OverBudget over_budget = OverBudget::spill;
    Search search = Search::quick;
    /// Added to the intent's.
    MemoryFlags flags;
    /// A bit for each memory type that may be used.
    std::uint32_t memory_types = UINT32_MAX;
    /// From 0 to 1, for VK_EXT_memory_priority. Shared blocks use 0.25, 0.5 or 0.75; dedicated memory gets
    /// the exact value.
    float priority = default_priority;
    /// Makes the memory dedicated and exportable. The resource's create info must name these types too.
    VkExternalMemoryHandleTypeFlags export_types = 0;
    /// A power of two, in addition to the driver's alignment.
    std::uint64_t min_alignment = 1;
    /// The pool's memory type, priority and export types then apply.
    PoolRef pool;
    /// Copied. Shown in reports, and given to VK_EXT_debug_utils.
    const char* name = nullptr;
    void* user_data = nullptr;
    /// A chain for VkMemoryAllocateInfo::pNext, as for an import. The allocation gets a VkDeviceMemory of its
    /// own. An imported file descriptor is consumed if the call succeeds, and stays the caller's if it fails.
    const void* memory_next = nullptr;
    /// From `Allocator::create_tag`. If it is empty, the thread's `TagScope` applies.
    TagRef tag;
};

struct PoolOptions {
    std::uint32_t memory_type = 0;
    /// By default, the allocator's.
    Algorithm algorithm;
    /// The exact size of each block. With 0, blocks grow with use.
    std::uint64_t block_size = 0;
    /// Allocated at once, and kept.
    std::uint32_t min_blocks = 0;
    std::uint32_t max_blocks = UINT32_MAX;
    std::uint64_t min_alignment = 1;
    float priority = default_priority;
    /// The pool will hold only optimal images, or none, so bufferImageGranularity does not apply.
    bool ignore_granularity = false;
    VkExternalMemoryHandleTypeFlags export_types = 0;
    /// A chain for the VkMemoryAllocateInfo::pNext of each block. It must outlive the pool.
    const void* memory_next = nullptr;
    /// Copied. Shown in reports.
    const char* name = nullptr;
};

/// Called to free `bytes` in a heap that is full, before a request spills or fails. It runs on the allocating
/// thread, where it may call the library, and returns whether it freed anything: then the request is retried.
/// A resource whose destruction is deferred frees nothing yet: drop it, and return false.
struct EvictionCallback {
    void* context = nullptr;
    bool (*evict)(void* context, std::uint32_t heap, std::uint64_t bytes) = nullptr;
};

/// The trade-off between driver calls and idle memory.
enum class Footprint : std::uint8_t {
    balanced,  ///< Empty blocks are kept while demand recurs. Unified memory keeps fewer.
    minimal,   ///< Small blocks, of which few are kept, for 2 seconds. It calls the driver far more often.
};

/// A monotonic time in nanoseconds, by which empty blocks age beside frames. Any thread may call it, under a
/// lock.
struct TimeSource {
    static std::uint64_t read_steady_clock(void* context);

    void* context = nullptr;
    std::uint64_t (*get_nanoseconds)(void* context) = read_steady_clock;
};

/// Blocks age by frames alone, so that a run is deterministic.
inline constexpr TimeSource frames_only{nullptr, nullptr};

struct Policy {
    Algorithm algorithm = tlsf_algorithm;
    /// The maximum committed bytes in each heap. A limit of 0 turns the heap off.
    std::array<std::optional<std::uint64_t>, VK_MAX_MEMORY_HEAPS> heap_limits;
    /// The maximum number of VkDeviceMemory objects, if fewer than the device allows.
    std::uint32_t max_memory_objects = UINT32_MAX;
    /// Shared blocks grow towards this size. With 0: 256 MiB, or 64 on unified memory and 32-bit targets.
    std::uint64_t max_block_size = 0;
    /// Round small requests to size classes, and keep freed ones for reuse.
    bool cache_small_ranges = true;
    /// Keep shared blocks of three priorities. Without it, only dedicated memory and pools have a priority.
    bool priority_blocks = true;
    /// Use no lazily allocated memory, which capture tools can't read. RenderDoc turns this on by itself if
    /// the allocator has VK_EXT_tooling_info.
    bool capture_mode = false;
    EvictionCallback eviction;
    Footprint footprint = Footprint::balanced;
    TimeSource time_source;
};

}  // namespace ashlar
