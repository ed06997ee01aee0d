// The allocator's state as JSON, in the schema that viewers of VMA's dumps read.
#pragma once

#include <ashlar/allocator.hpp>

namespace ashlar {

enum class DumpDetail : std::uint8_t {
    totals,       ///< The device, and statistics for each heap and memory type.
    allocations,  ///< Also every pool, block, allocation and gap.
};

/// Null-terminated UTF-8, in the allocator's host memory: drop it before the allocator. Bytes of a name that
/// are not UTF-8 become U+FFFD. Other threads may use the allocator concurrently; the dump is then not an
/// atomic snapshot.
Result<Owned<char>> json_dump(const Allocator& allocator, DumpDetail detail = DumpDetail::allocations);

}  // namespace ashlar
