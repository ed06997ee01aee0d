// The simplest way to write a placement algorithm: keep an index of the holes, and choose one per request.
#pragma once

#include <ashlar/detail/listed_nodes.hpp>

#include <optional>

namespace ashlar {

/// A maximal free interval of a span that has at least one range.
struct Hole {
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
    SpanId span{};
    /// Unique among the current holes, above 0, and below the latest `id_count` of `reserve_holes`.
    std::uint32_t id = 0;
};

/// Meets the `Placement` contract, and leaves only the choice of a hole to its subclass. It splits and merges
/// holes, and uses an empty span if `find_hole` finds nothing.
class IndexedPlacement : public detail::ListedPlacement {
public:
    explicit IndexedPlacement(const HostMemory& host) : ListedPlacement(host) {}

    Result<Range> allocate(const Request& request) final {
        ASHLAR_TRY(check_extent(request.size, request.alignment));
        if (request.search == Search::upper) return Error::unsupported;
        ASHLAR_TRY(reserve_nodes(2));  // for the holes before and after the range

        const std::optional<Hole> hole = request.search == Search::lowest ? std::nullopt : find_hole(request);
        if (hole) ASHLAR_TRY(validate_choice(*hole, request));
        const Index node = hole ? to_node(*hole) : scan(request, request.size);
        if (node == nil) return Error::no_space;

        erase_if_indexed(node);
        const Range range = place(node, align_up(nodes_[node].offset, request.alignment), request);
        insert_if_indexed(nodes_[node_of(range.id)].before);
        insert_if_indexed(nodes_[node_of(range.id)].after);
        return range;
    }

    Result<std::uint64_t> free(RangeId id) final {
        if (!is_live(id)) return Error::not_allocated;
        const Index node = node_of(id);
        const std::uint64_t size = size_of(node);
        Index predecessor = nodes_[node].before;
        erase_if_indexed(predecessor);
        erase_if_indexed(nodes_[node].after);
        if (nodes_[predecessor].is_hole())
            predecessor = nodes_[predecessor].before;  // It survives the merge.
        merge_and_file(node);
        insert_if_indexed(nodes_[predecessor].after);
        return size;
    }

    Result<Range> split(RangeId id, std::uint64_t size) final {
        ASHLAR_TRY(reserve_nodes(1));
        return split_range(id, size);
    }

protected:
    virtual void insert_hole(const Hole& hole) = 0;
    /// `hole` equals the argument of an earlier `insert_hole`.
    virtual void erase_hole(const Hole& hole) = 0;
    /// Returns an inserted hole for which `can_place` is true, or nullopt. The range starts at the hole's
    /// first aligned offset. It is not called for `Search::lowest`.
    virtual std::optional<Hole> find_hole(const Request& request) = 0;
    /// Lets an index that is an array by `Hole::id` grow where a failure can be reported. Optional.
    virtual Status reserve_holes(std::size_t /*id_count*/) { return {}; }

    /// Whether the request fits the hole after alignment, and defragmentation has not closed that offset.
    bool can_place(const Hole& hole, const Request& request) const {
        return fits(to_node(hole), request) && is_open(to_node(hole), request.alignment);
    }

private:
    static Index to_node(const Hole& hole) { return hole.id * Nodes::step; }
    Hole to_hole(Index node) const {
        return {nodes_[node].offset, size_of(node), nodes_[node].span, node / Nodes::step};
    }

    /// The hole of an empty span has the span's end node on both sides.
    bool is_indexed(Index node) const {
        return nodes_[node].is_hole() && nodes_[node].before != nodes_[node].after;
    }
    void insert_if_indexed(Index node) {
        if (is_indexed(node)) insert_hole(to_hole(node));
    }
    void erase_if_indexed(Index node) {
        if (is_indexed(node)) erase_hole(to_hole(node));
    }

    Status reserve_nodes(std::size_t count) {
        ASHLAR_TRY(ensure_spare_nodes(count));
        return reserve_holes(nodes_.all.size());
    }

    Status validate_choice(const Hole& hole, const Request& request) const {
        const Index node = to_node(hole);
        const bool is_current = nodes_.has(node) && is_indexed(node) && nodes_[node].offset == hole.offset &&
                                size_of(node) == hole.size && nodes_[node].span == hole.span;
        if (is_current && can_place(hole, request)) return {};
        return detail::make_failure(
            Error::broken_invariant, "find_hole returned the hole with offset {} and size {}, {}",
            hole.offset, hole.size,
            is_current ? "for which can_place is false" : "which was erased or never inserted");
    }
};

}  // namespace ashlar
