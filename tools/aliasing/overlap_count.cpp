#include "aliasing/overlap_count.hpp"

#include <vector>

namespace ashlar::tools::aliasing {

std::uint64_t count_overlapping_pairs(std::span<const AliasingItem> items) {
    std::vector<std::int64_t> ends(items.size());
    std::ranges::transform(items, ends.begin(), &AliasingItem::end);
    std::ranges::sort(ends);
    std::uint64_t pair_count = std::uint64_t{items.size()} * (items.size() - 1) / 2;
    for (const AliasingItem& item : items)
        pair_count -= static_cast<std::uint64_t>(std::ranges::upper_bound(ends, item.begin) - ends.begin());
    return pair_count;
}

}  // namespace ashlar::tools::aliasing
