// Best fit: a request gets the smallest hole that holds it.
#pragma once

#include <ashlar/detail/listed_nodes.hpp>

namespace ashlar::tools {

class BestFit final : public detail::ListedPlacement {
public:
    explicit BestFit(const HostMemory& host) : ListedPlacement(host) {}

    Result<Range> allocate(const Request& request) override {
        ASHLAR_TRY(check_extent(request.size, request.alignment));
        if (request.search == Search::upper) return Error::unsupported;
        ASHLAR_TRY(ensure_spare_nodes(2));  // for the holes before and after the range

        Index hole =
            request.search == Search::lowest ? scan(request, request.size) : find_smallest_hole(request);
        if (hole == nil) hole = find_empty_span(request.size);
        if (hole == nil) return Error::no_space;
        return place(hole, align_up(nodes_[hole].offset, request.alignment), request);
    }

    Result<std::uint64_t> free(RangeId id) override {
        if (!is_live(id)) return Error::not_allocated;
        const std::uint64_t size = size_of(node_of(id));
        merge_and_file(node_of(id));
        return size;
    }

    Result<Range> split(RangeId id, std::uint64_t size) override { return split_range(id, size); }

private:
    /// Holes are in bins by size, so the first bin with a hole that fits has the smallest.
    Index find_smallest_hole(const Request& request) const {
        // A quick search must take bounded time, so it visits at most 64 holes per bin.
        const std::size_t max_holes_per_bin = request.search == Search::quick ? 64 : SIZE_MAX;
        Index best = nil;
        for (Index first = first_hole_from(Bins::containing(request.size)); first != nil && best == nil;
             first = first_hole_from(nodes_[first].role + 1)) {
            Index hole = first;
            for (std::size_t visited_count = 0; hole != nil && visited_count < max_holes_per_bin;
                 ++visited_count) {
                const bool is_smaller = best == nil || size_of(hole) < size_of(best);
                if (is_smaller && fits(hole, request) && is_open(hole, request.alignment)) best = hole;
                hole = nodes_[hole].links.next;
            }
        }
        return best;
    }
};

}  // namespace ashlar::tools
