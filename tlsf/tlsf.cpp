#include <ashlar/detail/tlsf_inline.hpp>

namespace ashlar {

/// Continues the search from `hole`, the result of the first probe.
ASHLAR_NOINLINE Tlsf::Index Tlsf::search(std::uint64_t size, std::uint64_t alignment, Search search_mode,
                                         Index hole) {
    const Request request{size, alignment, nullptr, search_mode};
    for (; hole != nil && search_mode != Search::lowest; hole = probe(request)) {
        if (is_open(hole, alignment)) return hole;
        if (is_open(hole)) break;  // it starts in the open part, so other requests can use it
        move_to_closed_list(hole);
    }
    return scan(request, size);
}

Result<Range> Tlsf::allocate(const Request& request) {
    ASHLAR_TRY(check_extent(request.size, request.alignment));
    return allocate_inline(request);
}

Result<std::uint64_t> Tlsf::free(RangeId id) {
    if (ASHLAR_UNLIKELY(!has_range(id))) return Error::not_allocated;
    return free_inline(id);
}

}  // namespace ashlar
