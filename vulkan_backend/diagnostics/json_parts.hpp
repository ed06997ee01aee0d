// The pieces of a dump that an allocator and a virtual block have in common. Each writes members of the
// object that is open.
#pragma once

#include "allocator/statistics/block_statistics.hpp"
#include "vulkan_backend/diagnostics/json_writer.hpp"

namespace ashlar::detail {

inline void write_statistics(JsonWriter& json, std::string_view key, const BlockStatistics& statistics) {
    json.write_key(key).open('{');
    json.write_key("BlockCount").write_number(statistics.blocks.count);
    json.write_key("BlockBytes").write_number(statistics.blocks.bytes);
    json.write_key("AllocationCount").write_number(statistics.allocations.count);
    json.write_key("AllocationBytes").write_number(statistics.allocations.bytes);
    json.write_key("UnusedRangeCount").write_number(statistics.gaps.count);
    if (statistics.allocations.count > 1) {
        json.write_key("AllocationSizeMin").write_number(statistics.allocations.min_size);
        json.write_key("AllocationSizeMax").write_number(statistics.allocations.max_size);
    }
    if (statistics.gaps.count > 1) {
        json.write_key("UnusedRangeSizeMin").write_number(statistics.gaps.min_size);
        json.write_key("UnusedRangeSizeMax").write_number(statistics.gaps.max_size);
    }
    json.close('}');
}

inline void write_block_totals(JsonWriter& json, const BlockStatistics& block) {
    json.write_key("TotalBytes").write_number(block.blocks.bytes);
    json.write_key("UnusedBytes").write_number(block.gaps.bytes);
    json.write_key("Allocations").write_number(block.allocations.count);
    json.write_key("UnusedRanges").write_number(block.gaps.count);
}

/// An element of "Suballocations".
inline void write_gap(JsonWriter& json, std::uint64_t offset, std::uint64_t size) {
    json.open('{');
    json.write_key("Offset").write_number(offset);
    json.write_key("Type").write_string("FREE");
    json.write_key("Size").write_number(size);
    json.close('}');
}

}  // namespace ashlar::detail
