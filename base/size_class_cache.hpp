#pragma once

#include "base/intrusive_queue.hpp"
#include "base/size_classes.hpp"

#include <algorithm>
#include <array>

namespace ashlar::detail {

/// A bounded stack of freed items for each size class up to `last_class`. Items have a `size_class`, and are
/// linked through their own `next`. A stack holds `bytes_per_class`, but from `min_depth` to 48 items: if the
/// live count of a class is a random walk, a stack of depth n misses once in about n calls.
template <class T, std::uint8_t last_class, std::uint64_t bytes_per_class, std::uint64_t min_depth>
class SizeClassCache {
public:
    static constexpr std::uint64_t max_size = SizeClass::get_size(last_class);

    /// Pops the newest item of `size_class`. Returns null if there is none, or if `is_usable` rejects it.
    template <class Predicate>
    ASHLAR_INLINE T* pop_if(std::uint8_t size_class, const Predicate& is_usable) {
        T* item = newest_[size_class];
        if (!item || !is_usable(*item)) return nullptr;
        newest_[size_class] = item->next;
        ++free_slot_counts_[size_class];
        return item;
    }

    /// Returns false if the stack is full. That of `SizeClass::uncached` always is.
    ASHLAR_INLINE bool try_push(T& item) {
        const std::uint8_t size_class = item.size_class;
        if (free_slot_counts_[size_class] == 0) return false;
        --free_slot_counts_[size_class];
        item.next = std::exchange(newest_[size_class], &item);
        return true;
    }

    /// Removes up to `max_count` items for which `should_extract` holds.
    template <class Predicate>
    IntrusiveQueue<T> extract_if(const Predicate& should_extract, std::uint32_t max_count = UINT32_MAX) {
        IntrusiveQueue<T> extracted;
        for (unsigned index = 1; index <= last_class; ++index) {
            for (T** link = &newest_[index]; T* item = *link;) {
                if (!should_extract(*item)) {
                    link = &item->next;
                    continue;
                }
                if (max_count-- == 0) return extracted;
                *link = item->next;
                ++free_slot_counts_[index];
                extracted.push(*item);
            }
        }
        return extracted;
    }

    std::uint64_t get_cached_bytes() const {
        std::uint64_t total = 0;
        for (unsigned index = 1; index <= last_class; ++index) {
            if (newest_[index])
                total += static_cast<unsigned>(depths[index] - free_slot_counts_[index]) *
                         SizeClass::get_size(index);
        }
        return total;
    }

private:
    using Counts = std::array<std::uint8_t, last_class + 1>;

    static constexpr Counts compute_depths() {
        Counts counts{};
        for (unsigned index = 1; index <= last_class; ++index)
            counts[index] = static_cast<std::uint8_t>(
                std::clamp<std::uint64_t>(bytes_per_class / SizeClass::get_size(index), min_depth, 48));
        return counts;
    }

    static constexpr Counts depths = compute_depths();

    std::array<T*, last_class + 1> newest_{};
    Counts free_slot_counts_ = depths;
};

}  // namespace ashlar::detail
