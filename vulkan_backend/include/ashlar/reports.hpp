// Text reports of what occupies the allocator's memory.
//
// Each is null-terminated, in the allocator's host memory: drop it before the allocator. Other threads may
// use the allocator concurrently; the report is then not an atomic snapshot.
#pragma once

#include <ashlar/allocator.hpp>

namespace ashlar {

/// Every live allocation and slice, grouped by origin and tag, largest first. Empty if there is none. The
/// allocator's destructor prints the same report to stderr unless `Hooks::on_problem` is set.
Result<Owned<char>> format_leak_report(const Allocator& allocator);

/// For the log of a failed allocation: each heap's budget and use, and up to `max_row_count` each of the
/// largest tags and the largest allocations. It allocates no device memory.
Result<Owned<char>> format_out_of_memory_report(const Allocator& allocator, std::size_t max_row_count = 10);

}  // namespace ashlar
