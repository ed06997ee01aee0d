// Two indexes of placed items. Each answers which bytes are occupied in any of a range of sections.
#pragma once

#include "allocator/aliasing/conflict_graph.hpp"

namespace ashlar::detail {

struct ByteRange {
    std::uint64_t begin;
    std::uint64_t end;
};

/// Sorted and disjoint.
using ByteRangeSet = HostArray<ByteRange>;

inline Status insert_byte_range(ByteRangeSet& set, ByteRange range) {
    ByteRange* const first = std::partition_point(
        set.begin(), set.end(), [&](const ByteRange& other) { return other.end < range.begin; });
    ByteRange* last = first;
    for (; last != set.end() && last->begin <= range.end; ++last)
        range = {(std::min)(range.begin, last->begin), (std::max)(range.end, last->end)};
    if (first != last) {
        *first = range;
        set.erase(first + 1, last);
        return {};
    }
    const std::ptrdiff_t index = first - set.begin();
    ASHLAR_TRY(set.reserve((std::max)(set.size() + 1, std::size_t{8})));
    set.push_reserved(range);
    *(std::move_backward(set.begin() + index, set.end() - 1, set.end()) - 1) = range;
    return {};
}

/// Ranges sorted by `begin`, which may overlap.
struct ByteRangeCursor {
    const ByteRange* next;
    const ByteRange* end;
};

/// A segment tree over the sections, for problems in which an item conflicts with few of the others.
class OccupancyTree {
public:
    static constexpr std::size_t max_cursor_count = std::size_t{3} * 32;  // three nodes a level

    explicit OccupancyTree(const HostMemory& host) : nodes_(host) {}

    Status initialize(const ConflictGraph& graph) {
        while (leaf_count_ < graph.get_section_count()) leaf_count_ *= 2;
        ASHLAR_TRY(nodes_.reserve(2 * leaf_count_));
        while (nodes_.size() < 2 * leaf_count_)
            nodes_.push_reserved({ByteRangeSet(graph.host), ByteRangeSet(graph.host)});
        return {};
    }

    // Two ranges of sections overlap if and only if one contains the first section of the other.
    Status insert_range(SectionRange sections, ByteRange range) {
        Status status;
        visit_sets(sections, &Node::beginning, &Node::spanning, [&](ByteRangeSet& set) {
            if (status) status = insert_byte_range(set, range);
        });
        return status;
    }

    void add_cursors(SectionRange sections, HostArray<ByteRangeCursor>& cursors) {
        visit_sets(sections, &Node::spanning, &Node::beginning, [&](const ByteRangeSet& set) {
            if (!set.empty()) cursors.push_reserved({set.begin(), set.end()});
        });
    }

    static std::uint64_t get_query_work() { return 0; }

private:
    struct Node {
        ByteRangeSet beginning;  ///< Of the items whose first section is under this node.
        ByteRangeSet spanning;   ///< Of the items that span this node, but not its parent.
    };

    /// Visits `path_set` of the nodes above the first section, and `cover_set` of the nodes that cover the
    /// rest.
    template <class Visit>
    void visit_sets(SectionRange sections, ByteRangeSet Node::* path_set, ByteRangeSet Node::* cover_set,
                    const Visit& visit) {
        std::size_t left = leaf_count_ + sections.begin;
        for (std::size_t index = left; index != 0; index /= 2) visit(nodes_[index].*path_set);
        for (std::size_t right = leaf_count_ + sections.end; left < right; left /= 2, right /= 2) {
            if (left % 2 != 0) visit(nodes_[left++].*cover_set);
            if (right % 2 != 0) visit(nodes_[--right].*cover_set);
        }
    }

    std::size_t leaf_count_ = 1;
    HostArray<Node> nodes_;
};

/// All items by offset. A query reads each without a branch, which costs a tenth of merging the tree's sets.
class OccupancyList {
public:
    static constexpr std::size_t max_cursor_count = 1;

    explicit OccupancyList(const HostMemory& host) : entries_(host), matches_(host) {}

    Status initialize(const ConflictGraph& graph) {
        ASHLAR_TRY(entries_.reserve(graph.items.size()));
        return matches_.grow_to(graph.items.size());
    }

    Status insert_range(SectionRange sections, ByteRange range) {
        Entry* const position =
            std::partition_point(entries_.begin(), entries_.end(),
                                 [&](const Entry& entry) { return entry.range.begin <= range.begin; });
        entries_.push_reserved({});
        std::move_backward(position, entries_.end() - 1, entries_.end());
        *position = {range, sections};
        return {};
    }

    void add_cursors(SectionRange sections, HostArray<ByteRangeCursor>& cursors) {
        ByteRange* end = matches_.data();
        for (const Entry& entry : entries_) {
            *end = entry.range;
            end += (std::max)(entry.sections.begin, sections.begin) <
                   (std::min)(entry.sections.end, sections.end);
        }
        cursors.push_reserved({matches_.data(), end});
    }

    std::uint64_t get_query_work() const { return entries_.size(); }

private:
    struct Entry {
        ByteRange range;
        SectionRange sections;
    };

    HostArray<Entry> entries_;
    HostArray<ByteRange> matches_;
};

}  // namespace ashlar::detail
