#include "import/dump_totals.hpp"

#include <algorithm>
#include <tuple>

namespace ashlar::tools::dump {

Group& Group::operator+=(const Group& other) {
    bytes += other.bytes;
    count += other.count;
    bytes_change += other.bytes_change;
    count_change += other.count_change;
    return *this;
}

Totals compute_totals(const Dump& dump) {
    Totals totals;
    for (std::size_t attribute = 0; attribute < attributes.size(); ++attribute) {
        std::vector<Group>& groups = totals[attribute];
        groups.resize(dump.labels.size());
        for (const Allocation& allocation : dump.allocations) {
            const std::uint32_t label_index = allocation.label_indices[attribute];
            Group& group = groups[label_index];
            if (group.count++ == 0) group.label = dump.labels[label_index];
            group.bytes += allocation.own_bytes;
        }
        std::erase_if(groups, [](const Group& group) { return group.count == 0; });
        std::ranges::sort(groups, [](const Group& lhs, const Group& rhs) {
            return std::tie(rhs.bytes, lhs.label) < std::tie(lhs.bytes, rhs.label);
        });
    }
    return totals;
}

bool has_labels(const std::vector<Group>& groups) {
    return std::ranges::any_of(groups, [](const Group& group) { return !group.label.empty(); });
}

}  // namespace ashlar::tools::dump
