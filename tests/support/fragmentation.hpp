#pragma once

#include "support/allocator_fixture.hpp"

namespace ashlar::test {

inline constexpr auto ignore_moves = [](const Moved&) {};

/// Makes `count` movable allocations with sizes from `next_size`, and frees a random half.
template <class NextSize>
std::vector<Allocation> allocate_fragmented(Allocator& allocator, std::size_t count,
                                            const NextSize& next_size, AllocationOptions options = {}) {
    std::mt19937_64 random(count);
    options.movable = true;
    std::vector<Allocation> allocations(count);
    for (Allocation& allocation : allocations)
        allocation = unwrap_result(
            allocator.allocate(make_requirements(next_size(random)), options, ResourceKind::buffer));
    erase_random(allocations, random);
    return allocations;
}

inline std::uint64_t sample_mixed_size(std::mt19937_64& random) {
    return sample_log_uniform(random, 256, 256 * kib);
}

inline std::vector<Buffer> create_fragmented_buffers(AllocatorFixture& fixture, std::size_t count,
                                                     std::uint64_t size, AllocationOptions options = {}) {
    options.movable = true;
    std::vector<Buffer> buffers = fixture.create_buffers(count, size, options);
    std::mt19937_64 random(count);
    erase_random(buffers, random);
    fixture.allocator.drain();
    return buffers;
}

/// Runs passes until the compactor is done, and calls `on_move` for each move.
template <class OnMove = void (*)(Move&)>
MoveTotals run_compaction(
    Allocator& allocator, const MoveLimits& limits = {}, const OnMove& on_move = [](Move&) {}) {
    Compactor compactor = unwrap_result(Compactor::create(allocator));
    while (!compactor.is_done()) {
        for (Move& move : unwrap_result(compactor.begin_pass(limits))) on_move(move);
        unwrap_result(compactor.end_pass());
    }
    return compactor.totals();
}

inline double compute_waste_ratio(const Usage& usage) {
    return static_cast<double>(usage.wasted_bytes()) / static_cast<double>(usage.committed_bytes());
}

}  // namespace ashlar::test
