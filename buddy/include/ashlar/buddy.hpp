// The binary buddy system: Knowlton, "A fast storage allocator", Communications of the ACM, 1965.
#pragma once

#include <ashlar/detail/listed_placement.hpp>
#include <ashlar/detail/xlib_status.hpp>

namespace ashlar {

/// Divides each span into blocks whose size is a power of two and whose offset is a multiple of it. A hole
/// covers more than half of one block, or all of it if plain. Free space that does not is split at the
/// boundary between two buddies, and adjacent holes merge only if the result is again such a hole. A request
/// gets the smallest hole that fits. Allocating and freeing take O(1), or O(log size) if plain.
///
/// The holes of all spans are listed by size under one bitmap. So the unit is 1, and a span of any size is
/// added and removed in O(1). Host memory: 32 bytes for each hole, and 64 for each range.
///
/// Not thread-safe: the caller locks.
class Buddy final : public detail::ListedPlacement {
public:
    enum class Form : std::uint8_t {
        trimmed,  ///< A range takes exactly its size. The rest of its block stays free.
        plain,    ///< A range takes the next power of two, or all of a span that is shorter. No `split`.
    };

    explicit Buddy(const HostMemory& host = {}, Form form = Form::trimmed)
        : ListedPlacement(host), form_(form) {}

    Result<SpanId> add_span(std::uint64_t size) override;
    Result<Range> allocate(const Request& request) override;
    Result<std::uint64_t> free(RangeId id) override;
    Result<Range> split(RangeId id, std::uint64_t size) override;
    Status validate() const override;

private:
    bool can_be_hole(std::uint64_t start, std::uint64_t end) const;
    Index probe(const Request& request, std::uint64_t size) const;
    Index search(const Request& request, std::uint64_t size);
    std::uint64_t choose_offset(Index hole, const Request& request, std::uint64_t size) const;
    void link_as_holes(Index index, std::uint64_t start, std::uint64_t end);
    bool is_last_range(Index index) const;
    void merge_and_link(Index index);
    Status ensure_nodes_for_one_call();
    bool validate_hole(Index hole) const override;

    Form form_;
    /// Freeing a range may split it in two. One node per range is preallocated, so that it needs no memory.
    std::size_t range_count_ = 0;
};

inline constexpr Algorithm buddy_algorithm = Algorithm::of<Buddy>("buddy");
/// The textbook form, as a baseline.
inline constexpr Algorithm plain_buddy_algorithm{"buddy-plain",
                                                 [](const HostMemory& host) -> Owned<Placement> {
                                                     return make_owned<Buddy>(host, host, Buddy::Form::plain);
                                                 }};

}  // namespace ashlar
