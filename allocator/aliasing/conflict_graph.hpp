#pragma once

#include <ashlar/aliasing_planner.hpp>

namespace ashlar::detail {

/// A half-open range of sections.
struct SectionRange {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;

    bool operator==(const SectionRange& other) const { return begin == other.begin && end == other.end; }
    bool contains(const SectionRange& other) const { return begin <= other.begin && other.end <= end; }
    void extend_to(const SectionRange& other) {
        begin = (std::min)(begin, other.begin);
        end = (std::max)(end, other.end);
    }
};

/// Lists of item indices, stored consecutively.
class IndexLists {
public:
    struct List {
        const std::uint32_t* first;
        const std::uint32_t* last;

        const std::uint32_t* begin() const { return first; }
        const std::uint32_t* end() const { return last; }
        std::size_t size() const { return static_cast<std::size_t>(last - first); }
    };

    explicit IndexLists(const HostMemory& host) : starts_(host), indices_(host) {}

    /// Calls `enumerate(add)` twice. It calls `add(list_index, item_index)` for each entry.
    template <class Enumerate>
    Status build(std::size_t list_count, const Enumerate& enumerate) {
        ASHLAR_TRY(starts_.grow_to(list_count + 2));
        enumerate([&](std::size_t list_index, std::uint32_t) { ++starts_[list_index + 2]; });
        for (std::size_t index = 1; index < starts_.size(); ++index) starts_[index] += starts_[index - 1];
        ASHLAR_TRY(indices_.grow_to(starts_.back()));
        enumerate(
            [&](std::size_t list_index, std::uint32_t item) { indices_[starts_[list_index + 1]++] = item; });
        return {};
    }

    List operator[](std::size_t index) const {
        return {indices_.data() + starts_[index], indices_.data() + starts_[index + 1]};
    }

private:
    HostArray<std::size_t> starts_;
    HostArray<std::uint32_t> indices_;
};

Status check_aliasing_conflicts(const AliasingConflict* conflicts, std::size_t conflict_count,
                                std::size_t item_count);

/// A validated problem in canonical form. Time is reduced to sections, the maximal sets of items that are
/// live together, so two lifetimes overlap if and only if they share a section.
struct ConflictGraph {
    struct Item {
        std::uint64_t size;
        std::uint64_t alignment;
        SectionRange sections;
        std::uint32_t input_index;
    };

    explicit ConflictGraph(const HostMemory& host_memory)
        : host(host_memory), items(host), explicit_conflicts(host), loads(host) {}
    Status build(const AliasingProblem& problem);

    std::uint32_t get_item_count() const { return static_cast<std::uint32_t>(items.size()); }
    std::uint32_t get_section_count() const { return static_cast<std::uint32_t>(loads.size()); }

    HostMemory host;
    /// Sorted by sections, size and alignment, so that the search does not depend on the input's order.
    HostArray<Item> items;
    IndexLists explicit_conflicts;       ///< By item.
    HostArray<std::uint64_t> loads;      ///< By section: the sum of sizes.
    std::uint64_t membership_count = 0;  ///< The sum of the sections' item counts.
    std::uint64_t lower_bound = 0;
    std::uint64_t min_alignment = 1;
    std::uint64_t max_alignment = 1;
    /// It divides the height of every layout in which no item can move down.
    std::uint64_t height_step = 1;
};

}  // namespace ashlar::detail
