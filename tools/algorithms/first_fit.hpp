// Address-ordered first fit: a request gets the first hole that holds it, by span id and then by offset.
#pragma once

#include <ashlar/indexed_placement.hpp>

#include <algorithm>
#include <tuple>

namespace ashlar::tools {

/// The holes are in a treap by address, in which each entry has the largest size in its subtree.
class FirstFit final : public IndexedPlacement {
public:
    explicit FirstFit(const HostMemory& host) : IndexedPlacement(host), entries_(host) {}

private:
    /// Id 0 is the empty tree.
    struct Entry {
        Hole hole;
        std::uint64_t max_size = 0;
        std::uint32_t left = 0;
        std::uint32_t right = 0;
    };

    Status reserve_holes(std::size_t id_count) override { return entries_.grow_to(id_count); }

    void insert_hole(const Hole& hole) override {
        entries_[hole.id] = {hole, hole.size};
        const auto [lower, upper] = split_tree(root_, hole);
        root_ = merge_trees(merge_trees(lower, hole.id), upper);
    }

    void erase_hole(const Hole& hole) override { root_ = erase_from_tree(root_, hole); }

    std::optional<Hole> find_hole(const Request& request) override {
        // A quick search must take bounded time. After 64 holes that fail by their alignment, it considers
        // only those that hold any padding.
        std::size_t remaining_attempts = request.search == Search::quick ? 64 : SIZE_MAX;
        const std::uint32_t id = find_in_tree(root_, request, remaining_attempts);
        return id != 0 ? std::optional(entries_[id].hole) : std::nullopt;
    }

    std::uint32_t find_in_tree(std::uint32_t tree, const Request& request,
                               std::size_t& remaining_attempts) const {
        const Entry& entry = entries_[tree];
        if (entry.max_size < request.size + (remaining_attempts != 0 ? 0 : request.alignment - 1)) return 0;
        if (const std::uint32_t id = find_in_tree(entry.left, request, remaining_attempts)) return id;
        if (can_place(entry.hole, request)) return tree;
        if (entry.hole.size >= request.size && remaining_attempts != 0) --remaining_attempts;
        return find_in_tree(entry.right, request, remaining_attempts);
    }

    static bool is_before(const Hole& lhs, const Hole& rhs) {
        return std::tie(lhs.span, lhs.offset) < std::tie(rhs.span, rhs.offset);
    }
    /// Fibonacci hashing, with the high bits folded in so that regular strides of ids stay balanced.
    static std::uint64_t compute_priority(std::uint64_t id) {
        constexpr std::uint64_t multiplier = 0x9E3779B97F4A7C15;
        const std::uint64_t hash = id * multiplier;
        return (hash ^ (hash >> 32)) * multiplier;
    }

    /// Returns `tree`, with `child` as its `side`.
    std::uint32_t set_child(std::uint32_t tree, std::uint32_t Entry::* side, std::uint32_t child) {
        Entry& entry = entries_[tree];
        entry.*side = child;
        entry.max_size =
            std::max({entry.hole.size, entries_[entry.left].max_size, entries_[entry.right].max_size});
        return tree;
    }

    /// The holes before `pivot`, and the rest.
    std::pair<std::uint32_t, std::uint32_t> split_tree(std::uint32_t tree, const Hole& pivot) {
        if (tree == 0) return {};
        if (is_before(entries_[tree].hole, pivot)) {
            const auto [lower, upper] = split_tree(entries_[tree].right, pivot);
            return {set_child(tree, &Entry::right, lower), upper};
        }
        const auto [lower, upper] = split_tree(entries_[tree].left, pivot);
        return {lower, set_child(tree, &Entry::left, upper)};
    }

    std::uint32_t merge_trees(std::uint32_t lower, std::uint32_t upper) {
        if (lower == 0 || upper == 0) return lower | upper;
        return compute_priority(lower) > compute_priority(upper)
                   ? set_child(lower, &Entry::right, merge_trees(entries_[lower].right, upper))
                   : set_child(upper, &Entry::left, merge_trees(lower, entries_[upper].left));
    }

    std::uint32_t erase_from_tree(std::uint32_t tree, const Hole& hole) {
        const Entry& entry = entries_[tree];
        if (tree == hole.id) return merge_trees(entry.left, entry.right);
        const auto side = is_before(hole, entry.hole) ? &Entry::left : &Entry::right;
        return set_child(tree, side, erase_from_tree(entry.*side, hole));
    }

    HostArray<Entry> entries_;
    std::uint32_t root_ = 0;
};

}  // namespace ashlar::tools
