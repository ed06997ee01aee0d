// Two-level segregated fit: Masmano, Ripoll, Crespo and Real, "TLSF: a new dynamic memory allocator for
// real-time systems", ECRTS 2004.
#pragma once

#include <ashlar/detail/listed_placement.hpp>

namespace ashlar {

/// Allocates and frees in O(1), with no rounding: a range takes exactly its size, and padding stays free.
/// One index covers the holes of all spans. Host memory: 32 bytes for each range and each hole.
///
/// A `thorough` search walks the holes that may fit when a quick one has failed; a `lowest` one always does.
/// Not thread-safe: the caller locks.
class Tlsf final : public detail::ListedPlacement {
public:
    explicit Tlsf(const HostMemory& host = {}) : ListedPlacement(host) {}

    Result<Range> allocate(const Request& request) override;
    Result<std::uint64_t> free(RangeId id) override;
    Result<Range> split(RangeId id, std::uint64_t size) override { return split_range(id, size); }

    // Defined in detail/tlsf_inline.hpp. The caller checks the arguments.
    bool has_range(RangeId id) const;
    Result<Range> allocate_inline(const Request& request);
    std::uint64_t free_inline(RangeId live);

private:
    Index probe(const Request& request) const;
    Index search(std::uint64_t size, std::uint64_t alignment, Search search_mode, Index hole);
};

inline constexpr Algorithm tlsf_algorithm = Algorithm::of<Tlsf>("tlsf");

}  // namespace ashlar
