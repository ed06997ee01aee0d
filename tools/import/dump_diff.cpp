#include "import/dump_diff.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <tuple>

namespace ashlar::tools::dump {
namespace {

std::vector<Group> compute_changes(const std::vector<Group>& old_groups,
                                   const std::vector<Group>& new_groups) {
    std::map<std::string_view, Group> groups;
    for (const Group& group : new_groups) {
        groups[group.label] += {.bytes = group.bytes,
                                .count = group.count,
                                .bytes_change = static_cast<std::int64_t>(group.bytes),
                                .count_change = static_cast<std::int64_t>(group.count)};
    }
    for (const Group& group : old_groups) {
        groups[group.label] += {.bytes_change = -static_cast<std::int64_t>(group.bytes),
                                .count_change = -static_cast<std::int64_t>(group.count)};
    }
    std::vector<Group> changes;
    for (const auto& [label, group] : groups) {
        if (group.bytes_change != 0 || group.count_change != 0) changes.emplace_back(group).label = label;
    }
    std::ranges::stable_sort(changes, std::greater(), &Group::bytes_change);
    return changes;
}

/// What must be equal for two allocations to be counterparts. The offset is 0 unless `includes_offset`.
auto make_match_key(const Dump& dump, std::size_t index, bool includes_offset) {
    const Allocation& allocation = dump.allocations[index];
    std::array<std::string_view, attributes.size()> labels;
    for (auto&& [label, label_index] : std::views::zip(labels, allocation.label_indices))
        label = dump.labels[label_index];
    // A slice pool's buffer is the same one with and without live slices.
    const compare::MapKind kind =
        allocation.kind == compare::MapKind::sliced_buffer ? compare::MapKind::buffer : allocation.kind;
    return std::tuple(allocation.size, includes_offset ? dump.block_map.locations[index].offset : 0,
                      allocation.frame, kind, labels);
}

std::vector<std::size_t> list_allocation_indices(const Dump& dump) {
    std::vector<std::size_t> indices(dump.allocations.size());
    std::iota(indices.begin(), indices.end(), 0);
    return indices;
}

std::vector<std::size_t> find_new_allocations(const Dump& old_dump, const Dump& new_dump) {
    std::vector<std::size_t> old_indices = list_allocation_indices(old_dump);
    std::vector<std::size_t> new_indices = list_allocation_indices(new_dump);
    // Among equal allocations, the one that kept its offset is the counterpart.
    for (const bool includes_offset : {true, false}) {
        const auto get_old_key = [&](std::size_t index) {
            return make_match_key(old_dump, index, includes_offset);
        };
        const auto get_new_key = [&](std::size_t index) {
            return make_match_key(new_dump, index, includes_offset);
        };
        std::ranges::stable_sort(old_indices, std::ranges::greater(), get_old_key);
        std::ranges::stable_sort(new_indices, std::ranges::greater(), get_new_key);
        std::vector<std::size_t> unmatched_old;
        std::vector<std::size_t> unmatched_new;
        std::ranges::set_difference(old_indices, new_indices, std::back_inserter(unmatched_old),
                                    std::ranges::greater(), get_old_key, get_new_key);
        std::ranges::set_difference(new_indices, old_indices, std::back_inserter(unmatched_new),
                                    std::ranges::greater(), get_new_key, get_old_key);
        old_indices = std::move(unmatched_old);
        new_indices = std::move(unmatched_new);
    }
    return new_indices;
}

}  // namespace

Diff compute_diff(Dump old_dump, Dump new_dump) {
    Totals changes;
    std::ranges::transform(compute_totals(old_dump), compute_totals(new_dump), changes.begin(),
                           compute_changes);
    std::vector<std::size_t> new_allocation_indices = find_new_allocations(old_dump, new_dump);
    return {std::move(old_dump), std::move(new_dump), std::move(changes), std::move(new_allocation_indices)};
}

}  // namespace ashlar::tools::dump
