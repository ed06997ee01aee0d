#pragma once

#include <cstdint>
#include <iterator>
#include <map>

namespace ashlar::tools::simulated {

/// Counts the intervals that cover each byte. An operation costs O(log n + boundaries in its range).
class IntervalCounter {
public:
    /// Returns whether part of the range was covered already.
    bool add(std::uint64_t begin, std::uint64_t end) {
        bool covered = false;
        update_range(begin, end, [&](std::uint32_t& count) { covered |= count++ != 0; });
        return covered;
    }

    void remove(std::uint64_t begin, std::uint64_t end) {
        update_range(begin, end, [](std::uint32_t& count) { --count; });
    }

    void clear(std::uint64_t begin, std::uint64_t end) {
        update_range(begin, end, [](std::uint32_t& count) { count = 0; });
    }

    bool overlaps_range(std::uint64_t begin, std::uint64_t end) const {
        const auto next = counts_.upper_bound(begin);
        return begin < end && (get_count_before(next) != 0 || (next != counts_.end() && next->first < end));
    }

private:
    using CountMap = std::map<std::uint64_t, std::uint32_t>;

    std::uint32_t get_count_before(CountMap::const_iterator boundary) const {
        return boundary == counts_.begin() ? 0 : std::prev(boundary)->second;
    }

    CountMap::iterator insert_boundary(std::uint64_t offset) {
        const auto next = counts_.lower_bound(offset);
        return counts_.try_emplace(next, offset, get_count_before(next));
    }

    template <class Function>
    void update_range(std::uint64_t begin, std::uint64_t end, Function update_count) {
        auto boundary = insert_boundary(begin);
        const auto last = insert_boundary(end);
        std::uint32_t previous = get_count_before(boundary);
        while (boundary != last) {
            update_count(boundary->second);
            const bool redundant = boundary->second == previous;
            previous = boundary->second;
            boundary = redundant ? counts_.erase(boundary) : std::next(boundary);
        }
        if (last->second == previous) counts_.erase(last);
    }

    CountMap counts_;  // Maps an offset to the count that starts there. Adjacent counts differ.
};

}  // namespace ashlar::tools::simulated
