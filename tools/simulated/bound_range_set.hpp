#pragma once

#include <ashlar/bits.hpp>

#include <array>
#include <map>
#include <optional>
#include <vector>

namespace ashlar::tools::simulated {

/// The ranges that are bound in one memory object. Insertion costs O(log n + ranges on the same pages), or
/// O(n) once any ranges have overlapped. Removal is amortized O(1).
class BoundRangeSet {
    struct Range {
        std::uint64_t end;
        bool linear;
        std::uint64_t owner;
    };
    using RangeMap = std::multimap<std::uint64_t, Range>;

public:
    using Entry = RangeMap::const_iterator;

    struct AddResult {
        Entry entry;
        bool overlaps = false;
        /// The owner of a range of the other kind (linear or optimal) that ends on its first page, or begins
        /// on its last.
        std::optional<std::uint64_t> conflicting_owner;
    };

    AddResult add(std::uint64_t begin, std::uint64_t end, bool linear, std::uint64_t page,
                  std::uint64_t owner) {
        if (counts_[!linear] == 0) page = 1;
        const std::uint64_t low = align_down(begin, page), high = align_up(end, page);
        AddResult added{ranges_.emplace(begin, Range{end, linear, owner})};
        ++counts_[linear];

        const auto check_neighbor = [&](Entry other) {
            if (other->second.end <= low) return;
            const bool overlaps = other->first < end && begin < other->second.end;
            added.overlaps |= overlaps;
            if (!overlaps && other->second.linear != linear) added.conflicting_owner = other->second.owner;
        };
        for (auto above = std::next(added.entry); above != ranges_.end() && above->first < high; ++above)
            check_neighbor(above);
        for (auto below = added.entry; below != ranges_.begin();) {
            check_neighbor(--below);
            if (below->first <= low && !has_overlapped_) break;
        }
        has_overlapped_ |= added.overlaps;
        return added;
    }

    void remove(Entry entry) {
        --counts_[entry->second.linear];
        ranges_.erase(entry);
    }

    /// The owners of the first `max_count` ranges that overlap [begin, end).
    std::vector<std::uint64_t> list_owners(std::uint64_t begin, std::uint64_t end,
                                           std::size_t max_count) const {
        auto entry = has_overlapped_ ? ranges_.begin() : ranges_.lower_bound(begin);
        if (entry != ranges_.begin()) --entry;
        std::vector<std::uint64_t> owners;
        for (; entry != ranges_.end() && entry->first < end && owners.size() < max_count; ++entry) {
            if (entry->second.end > begin) owners.push_back(entry->second.owner);
        }
        return owners;
    }

    const RangeMap& get_ranges() const { return ranges_; }

private:
    RangeMap ranges_;
    std::array<std::size_t, 2> counts_{};  ///< Optimal and linear.
    bool has_overlapped_ = false;
};

}  // namespace ashlar::tools::simulated
