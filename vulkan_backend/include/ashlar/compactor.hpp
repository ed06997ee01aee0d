// Move lists, for engines that do their own copying. `Defragmenter` does it for you.
#pragma once

#include <ashlar/allocator.hpp>
#include <ashlar/detail/xlib_status.hpp>

#include <optional>

namespace ashlar {

namespace detail {
class MoveExecutor;
}

/// Unless the move is skipped, the engine copies `source` to `destination` before the pass ends.
struct Move {
    AllocationView source;
    /// For a `Buffer` or an `Image`, its replacement is created and bound here already.
    AllocationView destination;
    bool is_skipped = false;

    /// The allocation is not moved.
    void skip() { is_skipped = true; }
    /// Frees the allocation and skips the move. Dropping the owner in any other way, on any thread, does the
    /// same.
    void destroy(Allocation owner) {
        owner.reset();
        skip();
    }
};

/// The moves of one pass, valid until it ends. The ranges of no two overlap.
struct MoveList {
    Move* moves = nullptr;
    std::size_t count = 0;

    Move* begin() const { return moves; }
    Move* end() const { return moves + count; }
};

/// Plans moves, pass by pass. One thread uses it at a time, while others may allocate and free. It must not
/// outlive its allocator or pool. It never moves allocations of VMA's interface.
class Compactor {
public:
    /// For one pool; for the allocator's own blocks, with an empty PoolRef; or by default for all.
    static Result<Compactor> create(Allocator& allocator, std::optional<PoolRef> pool = std::nullopt);
    Compactor();
    Compactor(Compactor&& other) noexcept;
    Compactor& operator=(Compactor&& other) noexcept;
    /// Skips the moves of an open pass.
    ~Compactor();

    /// After moves, the pass that finds nothing left also releases the allocator's empty blocks, except those
    /// from `Allocator::reserve`.
    Result<MoveList> begin_pass(const MoveLimits& limits = {});
    /// Switches the copied allocations to their destinations. The old ranges and resources are destroyed like
    /// dropped ones: at once, so the copies must have completed, or on the clock if destruction is deferred.
    Status end_pass();
    /// Whether the last pass found that no further block can be emptied. A further pass begins a new run.
    bool is_done() const;

    /// Since it was created.
    MoveTotals totals() const;

private:
    Owned<detail::MoveExecutor> executor_;
};

}  // namespace ashlar
