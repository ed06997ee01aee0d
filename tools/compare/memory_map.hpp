// The locations of resources in blocks over a series of snapshots. A dump has one snapshot.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace ashlar::tools::compare {

/// The snapshot indices [first, end).
struct Lifetime {
    std::uint32_t first = 0;
    std::uint32_t end = 1;

    bool is_empty() const { return first == end; }
};

/// The first three values equal those of `trace::Kind`.
enum class MapKind : std::uint8_t { buffer, optimal_image, linear_image, other, slice, sliced_buffer, alias };

struct MapResource {
    std::uint64_t size = 0;
    MapKind kind = MapKind::other;
    Lifetime lifetime;
    std::string label;
};

struct MapBlock {
    std::uint64_t size = 0;
    std::uint32_t group = 0;
    Lifetime lifetime;
};

inline constexpr std::uint32_t no_block = UINT32_MAX;

struct MapLocation {
    std::uint32_t block = no_block;  ///< `no_block` if the allocation failed.
    std::uint64_t offset = 0;
};

/// One allocator's blocks, and the location of each resource of a list.
struct BlockMap {
    std::vector<std::string> groups;  ///< The names of the memory types or pools.
    std::vector<MapBlock> blocks;
    std::vector<MapLocation> locations;  ///< By resource.
};

}  // namespace ashlar::tools::compare
