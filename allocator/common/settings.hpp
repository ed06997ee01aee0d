#pragma once

#include <ashlar/memory_types.hpp>

#include <cstdint>

namespace ashlar::detail {

/// The device's properties and the caller's options, fixed when an allocator is created.
struct Settings {
    MemoryTypes types;
    Policy policy;
    HostMemory host;
    std::uint64_t granularity = 1;
    std::uint64_t atom_size = 1;
    std::uint64_t max_allocation_size = UINT64_MAX;
    std::uint32_t max_memory_objects = UINT32_MAX;
    /// Bytes left free after each range, for a canary.
    std::uint64_t margin = 0;
    bool has_priorities = false;
    bool reports_budgets = false;
    bool is_shared_by_threads = true;
};

}  // namespace ashlar::detail
