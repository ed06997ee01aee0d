#pragma once

#include "allocator/arena/arena_key.hpp"

#include <array>
#include <cstdint>

namespace ashlar::detail {

class Arena;

/// Caches the best arena for each kind of request, so that memory types are scored once.
class ArenaLookupCache {
public:
    /// The inputs of the choice of an arena.
    struct Key {
        std::uint64_t included_flags = 0;  // required and preferred
        std::uint64_t exclusions = 0;      // avoided flags and memoryTypeBits
        std::uint64_t traits = 0;

        static ASHLAR_INLINE Key make(const Settings& settings, const AllocationRequest& request) {
            const unsigned arena_traits =
                get_priority_tier(settings, request.options.priority) << 5 |
                unsigned{should_keep_mapped(request.options)} << 4 | unsigned{request.is_small()} << 3 |
                unsigned{request.has_recreate_info} << 2 |
                unsigned{needs_optimal_image_arena(settings, request)} << 1 | unsigned{request.is_movable};
            const MemoryFlags flags = request.flags();
            return {flags.required | std::uint64_t{flags.preferred} << 32,
                    flags.avoided | std::uint64_t{request.type_bits} << 32,
                    static_cast<unsigned>(request.options.intent) | static_cast<unsigned>(request.kind) << 8 |
                        arena_traits << 16};
        }

        bool operator==(const Key& rhs) const {
            return ((included_flags ^ rhs.included_flags) | (exclusions ^ rhs.exclusions) |
                    (traits ^ rhs.traits)) == 0;
        }
    };

    /// Null if the key is new.
    Arena* find(const Key& key) const { return entries_[find_slot(key)].arena; }

    void insert_arena(const Key& key, Arena& arena) {
        if (find(key)) return;
        if (count_ == capacity * 3 / 4) *this = {};  // no program has this many kinds in use at once
        entries_[find_slot(key)] = {key, &arena};
        ++count_;
    }

private:
    static constexpr unsigned capacity_bits = 6;
    static constexpr std::size_t capacity = std::size_t{1} << capacity_bits;

    struct Entry {
        Key key;
        Arena* arena = nullptr;
    };

    std::size_t find_slot(const Key& key) const {
        constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
        const std::uint64_t mixed =
            (key.included_flags + 3 * key.exclusions + (key.traits << 9)) * golden_ratio;
        auto slot = static_cast<std::size_t>(mixed >> (64 - capacity_bits));
        while (ASHLAR_UNLIKELY(!(entries_[slot].key == key)) && entries_[slot].arena)
            slot = (slot + 1) % capacity;
        return slot;
    }

    std::array<Entry, capacity> entries_;
    std::size_t count_ = 0;
};

}  // namespace ashlar::detail
