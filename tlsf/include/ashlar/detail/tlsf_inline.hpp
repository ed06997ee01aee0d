// Inline definitions of TLSF's allocate and free, for the fast paths.
#pragma once

#include <ashlar/detail/listed_nodes.hpp>
#include <ashlar/tlsf.hpp>

namespace ashlar {

/// Checks the first hole of five bins at most. The last is large enough for any padding.
ASHLAR_INLINE Tlsf::Index Tlsf::probe(const Request& request) const {
    // Programs repeat exact sizes, and most holes are aligned, so the tightest hole usually fits. Sizes that
    // are not a multiple of their alignment leave misaligned holes. For those, with a small alignment,
    // probing only the request's own bin is faster and packs equally well.
    constexpr std::uint64_t small_alignment_limit = 256;
    const bool is_size_unaligned =
        padding_for(request.size, request.alignment) != 0 && request.alignment <= small_alignment_limit;
    const unsigned bin = Bins::containing(request.size);
    Index hole = is_size_unaligned ? get_first_hole(bin) : first_hole_from(bin);
    if (fits(hole, request)) return hole;

    // A large alignment rules out many holes. Three more probes reduce the waste among textures by a fifth.
    for (int attempt_count = is_size_unaligned ? 0 : 3; attempt_count != 0; --attempt_count) {
        if (hole == nil) return nil;
        hole = first_hole_from(nodes_[hole].role + 1);
        if (fits(hole, request)) return hole;
    }
    return first_hole_from(Bins::at_least(request.size + request.alignment - 1));
}

ASHLAR_INLINE Result<Range> Tlsf::allocate_inline(const Request& request) {
    ASHLAR_TRY(ensure_spare_nodes(2));

    Index hole = probe(request);
    if (ASHLAR_UNLIKELY(hole == nil || closed_span_count_ != 0 || request.search != Search::quick)) {
        if (request.search == Search::upper) return Error::unsupported;
        hole = hole == nil && request.search == Search::quick
                   ? find_empty_span(request.size)
                   : search(request.size, request.alignment, request.search, hole);
        if (hole == nil) return Error::no_space;
    }
    return place(hole, align_up(nodes_[hole].offset, request.alignment), request);
}

ASHLAR_INLINE bool Tlsf::has_range(RangeId id) const { return is_live(id); }

ASHLAR_INLINE std::uint64_t Tlsf::free_inline(RangeId live) {
    const std::uint64_t size = size_of(node_of(live));
    merge_and_file(node_of(live));
    return size;
}

}  // namespace ashlar
