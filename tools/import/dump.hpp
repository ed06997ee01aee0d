// A JSON dump by Ashlar, VMA 3 or VMA 2, and where its waste is.
#pragma once

#include "compare/memory_map.hpp"

#include <array>
#include <filesystem>
#include <numeric>
#include <optional>
#include <string_view>

namespace ashlar::tools::dump {

/// The category of a free range in a block. The first that applies is used.
enum class Gap : std::uint8_t { empty_block, block_end, hole, padding };

struct GapName {
    std::string_view key;
    std::string_view label;
};

inline constexpr std::array<GapName, 4> gap_names{{{"empty_block_bytes", "empty blocks"},
                                                   {"block_end_bytes", "ends of blocks"},
                                                   {"hole_bytes", "holes"},
                                                   {"padding_bytes", "padding"}}};

/// A smaller gap before an allocation is padding.
inline constexpr std::uint64_t min_hole_bytes = 4096;

/// Of a block, a pool or the whole dump.
struct Occupancy {
    std::string name;
    std::uint32_t map_index = 0;  ///< Of the block or the group in `Dump::block_map`.
    std::uint64_t blocks = 0;
    std::uint64_t allocations = 0;
    std::uint64_t live_bytes = 0;
    std::uint64_t largest_gap_bytes = 0;
    std::array<std::uint64_t, gap_names.size()> gap_bytes{};  ///< By `Gap`.

    std::uint64_t get_wasted_bytes() const {
        return std::accumulate(gap_bytes.begin(), gap_bytes.end(), std::uint64_t{0});
    }
    std::uint64_t get_committed_bytes() const { return live_bytes + get_wasted_bytes(); }
};

/// A text attribute of allocations, by which they are totalled.
struct Attribute {
    const char* dump_key;
    std::string_view report_key;
    std::string_view plural_report_key;
};

inline constexpr std::array<Attribute, 3> attributes{
    {{"Tag", "tag", "tags"}, {"Name", "name", "names"}, {"Origin", "origin", "origins"}}};

/// An allocation, or a slice or an alias of one.
struct Allocation {
    std::uint64_t size = 0;
    std::uint64_t own_bytes = 0;  ///< `size` minus the sizes of its slices; 0 for an alias.
    std::optional<std::uint64_t> frame;
    std::array<std::uint32_t, attributes.size()> label_indices{};  ///< By attribute, into `Dump::labels`.
    compare::MapKind kind = compare::MapKind::other;
};

struct Dump {
    std::string name;
    std::string device;                   ///< Empty for VMA 2.
    std::vector<Allocation> allocations;  ///< By block and offset. Each precedes its slices and aliases.
    std::vector<std::string>
        labels;  ///< The distinct attribute values. The first is empty, for an absent attribute.
    compare::BlockMap block_map;
    std::vector<std::string>
        block_keys;  ///< By block, its key in the file. Empty for a dedicated allocation.

    Occupancy total;
    // The most wasteful come first.
    std::vector<Occupancy> pools;
    std::vector<Occupancy> worst_blocks;  ///< Up to five that have waste.
};

inline constexpr std::size_t max_dump_bytes = std::size_t{256} << 20;
inline constexpr std::size_t max_dump_depth = 16;

/// Throws a `std::runtime_error` that names the file, the JSON path and the cause.
Dump read_dump(const std::filesystem::path& file);

}  // namespace ashlar::tools::dump
