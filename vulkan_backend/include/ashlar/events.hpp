// The stream of events from which a profiler can reconstruct an allocator's state.
#pragma once

#include <ashlar/origin.hpp>
#include <ashlar/tag.hpp>

#include <cstddef>
#include <cstdint>

namespace ashlar {

/// Each event sets `type` and `frame`. An event of an object also sets `object_type`, `id` and `size`. The
/// other fields that it sets are listed here.
enum class EventType : std::uint8_t {
    allocate,     ///< `parent_id`, `location`, `name`, `tag`, `origin`
    free,         ///< The same, with their current values.
    move,         ///< Within a memory type: `location`, `previous_location`
    migrate,      ///< To another memory type: `location`, `previous_location`
    rename,       ///< `name`
    retag,        ///< `tag`, `previous_tag`
    frame,        ///< Not of an object. A frame begins.
    driver_call,  ///< Not of an object. vkAllocateMemory or vkFreeMemory has returned: `name`, `size`,
                  ///< `location`, `duration_nanoseconds`, `result`
};

enum class ObjectType : std::uint8_t {
    none,
    block,       ///< A VkDeviceMemory.
    allocation,  ///< A range of a block.
    alias,       ///< A resource in a range of an allocation. Aliases may overlap.
    slice,       ///< A range of an allocation's buffer.
};

struct MemoryLocation {
    VkDeviceMemory memory = VK_NULL_HANDLE;
    std::uint64_t offset = 0;  ///< In `memory`, for every type of object.
    std::uint32_t memory_type = 0;
    std::uint32_t heap = 0;
    VkMemoryPropertyFlags memory_flags = 0;
};

/// Its pointers are valid during the call of the listener.
struct Event {
    EventType type = EventType::frame;
    std::uint64_t frame = 0;  ///< As `Origin::frame`.
    ObjectType object_type = ObjectType::none;
    /// Unique among the process's live objects, and unchanged by a move. It is reused after `free`.
    std::uint64_t id = 0;
    std::uint64_t size = 0;
    std::uint64_t parent_id = 0;  ///< The allocation that contains an alias or a slice.
    MemoryLocation location;
    MemoryLocation previous_location;
    const char* name = nullptr;
    Tag tag;
    Tag previous_tag;
    const Origin* origin = nullptr;  ///< Null without `AllocatorOptions::record_origins`.
    std::uint64_t duration_nanoseconds = 0;
    VkResult result = VK_SUCCESS;
};

/// Receives each event on the thread that causes it, so several calls may run at once. It may call the
/// library, as `Hooks` may.
///
/// If one event depends on another, the call for the earlier one returns first. So the order in which a
/// listener takes its own mutex is a valid history: an object's events lie between its `allocate` and its
/// `free`, and those between its container's; a range or an id is released before it is reused.
struct EventListener {
    void* context = nullptr;
    void (*on_event)(void* context, const Event& event) = nullptr;
};

inline constexpr std::size_t max_listeners = 4;

}  // namespace ashlar
