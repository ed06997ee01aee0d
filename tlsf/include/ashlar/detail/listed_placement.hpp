#pragma once

#include <ashlar/detail/size_bins.hpp>
#include <ashlar/host_array.hpp>
#include <ashlar/placement.hpp>

#include <array>
#include <cstdint>

namespace ashlar::detail {

/// The records that TLSF, buddy and linear placement share: each span's segments listed by address, and the
/// holes of all spans listed by size. An algorithm adds its choice of hole. Its sources include
/// listed_nodes.hpp.
///
/// Closing a span is O(1), because each of its holes moves to the closed list only when a search finds it.
/// Reopening walks the span.
class ListedPlacement : public Placement {
public:
    Result<SpanId> add_span(std::uint64_t size) override;
    Status remove_span(SpanId span) final;
    Status close_span(SpanId span, std::uint64_t from) final;
    Status reopen_span(SpanId span) final;

    Result<Segment> find(RangeId id) const final;
    Status set_owner(RangeId id, void* owner) final;

    Status for_each(SpanId span, FunctionRef<void(const Segment&)> visit) const final;
    Status for_each_after(SpanId span, RangeId previous, FunctionRef<bool(const Segment&)> visit) const final;
    std::uint64_t get_skipped_hole_count() const final { return skipped_hole_count_; }
    Status validate() const override;

protected:
    using Bins = SizeBins;
    using Index = std::uint32_t;

    /// Node 0 is a writable sentinel that ends every list, which avoids null checks.
    static constexpr Index nil = 0;

    /// What a node is. A value below these is the size bin of a hole.
    enum Role : std::uint32_t {
        empty_span = Bins::count,  // plus the highest bit of its size
        closed_hole = empty_span + 63,
        span_end,
        unused,
        in_use = 1U << 31  // plus a serial number, which detects a stale id
    };

    struct BinLinks {
        Index previous;
        Index next;
    };

    /// A range or a hole. It ends where the next one begins.
    struct Node {
        std::uint64_t offset = 0;
        Index before = nil;  // the neighbours by address, in a ring through the span's end node
        Index after = nil;
        union {
            BinLinks links{};
            void* owner;
        };
        SpanId span{};
        std::uint32_t role = unused;

        bool is_hole() const { return role < span_end; }
    };

    /// Indices count in units of 8 bytes, which a processor scales for free as it forms an address.
    struct Nodes {
        static_assert(sizeof(Node) % 8 == 0);
        static constexpr Index step = sizeof(Node) / 8;

        explicit Nodes(const HostMemory& host) : all(host) {}
        /// Shallow const, like a span: one inlined function keeps unoptimised builds fast.
        ASHLAR_INLINE Node& operator[](Index index) const {
            assert(has(index));
            char* bytes = reinterpret_cast<char*>(const_cast<Node*>(all.data()));
            return *reinterpret_cast<Node*>(bytes + std::size_t{index} * 8);
        }
        bool has(Index index) const { return index % step == 0 && index / step < all.size(); }

        HostArray<Node> all;
    };

    struct Span {
        Index end = nil;  // nil once removed
        std::uint32_t next_removed = 0;
        std::uint64_t open_below = 0;
    };
    static constexpr std::uint64_t fully_open = UINT64_MAX;
    static constexpr std::uint32_t no_span = UINT32_MAX;

    explicit ListedPlacement(const HostMemory& host) : nodes_(host), spans_(host) {}

    // The search.
    bool fits(Index hole, const Request& request) const;
    bool is_open(Index hole, std::uint64_t alignment = 1) const;
    Index get_first_hole(unsigned bin) const { return first_hole_[bin]; }
    Index first_hole_from(unsigned bin) const { return first_hole_[bins_.find_first_occupied(bin)]; }
    Index find_empty_span(std::uint64_t size);
    Index scan(const Request& request, std::uint64_t min_hole_size);

    // The ranges.
    Range occupy(Index index, std::uint64_t size, void* owner);
    Range place(Index hole, std::uint64_t offset, const Request& request);
    void merge_and_file(Index index);
    Result<Range> split_range(RangeId id, std::uint64_t size);

    // The lists of holes.
    unsigned get_free_list_index(Index hole) const;
    void link(Index hole, unsigned role);
    void unlink(Index hole);
    void move_to_closed_list(Index hole);

    // The nodes.
    Status ensure_spare_nodes(std::size_t count);
    Index split_node(Index index, std::uint64_t offset);
    void merge_into_previous(Index index);
    bool is_live(RangeId id) const;
    static Index node_of(RangeId id) { return static_cast<Index>(id); }
    RangeId get_range_id(Index index) const {
        return RangeId{std::uint64_t{nodes_[index].role} << 32 | index};
    }
    std::uint64_t size_of(Index index) const;

    bool has_span(SpanId span) const;
    Span& get_span(SpanId span) { return spans_[static_cast<std::size_t>(span)]; }
    const Span& get_span(SpanId span) const { return spans_[static_cast<std::size_t>(span)]; }

    /// Whether a hole has the shape that the algorithm keeps. By default, no hole follows it.
    virtual bool validate_hole(Index hole) const { return !nodes_[nodes_[hole].after].is_hole(); }

    Nodes nodes_;
    HostArray<Span> spans_;
    std::uint32_t closed_span_count_ = 0;
    std::uint64_t skipped_hole_count_ = 0;
    std::uint32_t unused_node_count_ = 0;

private:
    Status add_unused_nodes(std::size_t count);
    Index take_node();
    void release_node(Index index);
    template <class Visit>
    Status visit_segments(SpanId span, RangeId previous, const Visit& visit) const;
    Status set_open_below(SpanId span, std::uint64_t limit);

    bool validate_span(SpanId span, std::size_t& node_count, std::size_t& hole_count) const;
    bool validate_free_list(unsigned role, std::size_t& hole_count) const;

    std::uint32_t first_removed_span_ = no_span;
    Index first_unused_node_ = nil;
    std::uint32_t serial_ = 0;
    Bins bins_;
    Index first_hole_[span_end]{};
};

}  // namespace ashlar::detail
