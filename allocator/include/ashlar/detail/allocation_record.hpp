#pragma once

#include <ashlar/options.hpp>

#include <atomic>
#include <cstdint>

namespace ashlar::detail {

struct Block;
struct Label;
struct RecreateInfo;

/// An object's tag and origin, or null. Atomic, since a walk may read it while the object is freed.
using LabelSlot = std::atomic<Label*>;

/// The interval between two reports of GPU progress, of any timelines. Epochs count from 1.
using Epoch = std::uint64_t;

/// An allocation's metadata. Its address is stable, and stays readable until the allocator is destroyed.
struct AllocationRecord {
    /// unused or cached -> initializing -> live -> [retired ->] unused or cached
    /// live <-> move_planned -> move_in_progress -> live, or -> freed_during_move -> retired
    /// unused -> destination -> retired
    enum class State : std::uint8_t {
        unused,        // has no range
        cached,        // keeps its range for the next request of its size class
        initializing,  // allocated, and not yet returned to its owner
        live,
        move_planned,       // live, with a destination reserved
        move_in_progress,   // live, and in an open move list
        freed_during_move,  // the end of the pass retires it
        destination,        // reserves the target range of a move
        retired,            // freed, and waiting for its destruction
    };

    union Resource {
        VkBuffer buffer;
        VkImage image;
    };

    static constexpr std::uint32_t owner_released_flag = 1U << 31;

    // The state changes under the shard's lock, except from `initializing` to `live` and to `retired`.
    State get_state() const { return state_.load(std::memory_order_acquire); }
    void set_state(State state) { state_.store(state, std::memory_order_release); }
    bool has_owner() const { return get_state() >= State::live && get_state() <= State::move_in_progress; }
    /// The owner has dropped it, but a transfer or an alias has a reference.
    bool is_owner_released() const {
        return (reference_count.load(std::memory_order_relaxed) & owner_released_flag) != 0;
    }

    void initialize_resource_fields(Resource handle, std::uint64_t usage_flags, std::uint64_t created_size,
                                    bool concurrent) {
        resource = handle;
        usage = static_cast<std::uint32_t>(usage_flags);
        buffer_size = created_size;
        is_concurrent = concurrent;
    }
    void initialize_owner_fields(const AllocationOptions& options) {
        user_data.store(options.user_data, std::memory_order_relaxed);
        map_count.store(0, std::memory_order_relaxed);
        binding_count = 0;
        has_handle = is_native = is_move_destination = false;
        moves_while_mapped = options.move_despite.mapping;
        is_aliased.store(options.may_alias, std::memory_order_relaxed);
    }

    // The fields are in the order of their use: a free reads the first 64 bytes, an allocation writes 104,
    // and only optional features use the rest.

    // A move swaps these three, and `offset`, with those of its destination.
    Block* block = nullptr;  // null for an alias
    RangeId range = RangeId::none;
    Resource resource{};  // null for raw memory

    std::uint64_t size = 0;
    LabelSlot label{nullptr};  // null in a record that has no owner
    /// The link in a queue or a cache. A planned source and its destination point to each other.
    AllocationRecord* next = nullptr;
    std::uint32_t pin_count = 0;
    std::uint16_t owner_pin_count = 0;  // the part of `pin_count` that `Allocation::unpin` may release
    std::uint8_t shard_index = 0;
    std::uint8_t size_class = 0;
    std::uint8_t alignment_log2 = 0;
    ResourceKind kind = ResourceKind::unknown;
    bool is_movable = false;
    bool is_kept_mapped = false;
    std::atomic<bool> needs_cleanup{false};  // an optional field is set, or `map_count` holds a mapping
    // These two outlast an owner.
    std::uint8_t generation = 0;  // detects a stale `ReleasedAllocation`
    bool is_leaked = false;       // destroyed with the allocator, while its handle remains

private:
    std::atomic<State> state_{State::unused};

public:
    std::uint64_t offset = 0;               // of an alias, in its parent
    std::atomic<void*> user_data{nullptr};  // atomic, since a walk may read it
    std::uint64_t buffer_size = 0;          // VkBufferCreateInfo::size
    std::uint32_t usage = 0;
    std::atomic<std::uint16_t> map_count{0};  // calls of `map`, on top of `is_kept_mapped`
    std::uint16_t binding_count = 0;          // of the caller's own resources; counted only if it is movable
    bool has_handle = false;
    bool is_native = false;            // a Compactor moves only these, and vk_mem_alloc.h only the others
    bool is_move_destination = false;  // also once it has retired
    bool moves_while_mapped = false;
    std::atomic<bool> is_aliased{false};  // so the bytes past `buffer_size` may be in use
    bool is_concurrent = false;

    // Optional fields. They are zero in a record that has no owner, so the fast path does not reset them.
    char* name = nullptr;
    RecreateInfo* recreate_info = nullptr;
    AllocationRecord* parent = nullptr;    // an alias's allocation, or a `GrowableBuffer`'s next record
    std::atomic<Epoch> last_use_epoch{0};  // its destruction waits for this epoch to complete
    std::atomic<std::uint32_t> reference_count{0};  // of transfers and aliases, and `owner_released_flag`
};

}  // namespace ashlar::detail
