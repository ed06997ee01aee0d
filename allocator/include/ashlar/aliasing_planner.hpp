// Assigns offsets to items with known lifetimes, so that items that are never live together share memory.
// It needs no device. transient_resources.hpp applies it to buffers and images.
#pragma once

#include <ashlar/detail/xlib_status.hpp>
#include <ashlar/host_array.hpp>

#include <cstdint>
#include <optional>

namespace ashlar {

namespace detail {
class AliasingSolver;
}  // namespace detail

/// Live during [begin, end), in any unit of time. An item with `begin == end` has only explicit conflicts.
struct AliasingItem {
    std::uint64_t size = 0;
    std::uint64_t alignment = 1;
    std::int64_t begin = 0;
    std::int64_t end = 0;
};

/// The indices of two items that must not share memory whatever their lifetimes, as on two queues.
struct AliasingConflict {
    std::uint32_t first = 0;
    std::uint32_t second = 0;
};

struct AliasingProblem {
    const AliasingItem* items = nullptr;
    std::size_t item_count = 0;
    const AliasingConflict* conflicts = nullptr;
    std::size_t conflict_count = 0;
    /// The search ends at the first layout within it. Without a capacity, it minimises the height.
    std::optional<std::uint64_t> capacity;
};

struct AliasingPlan {
    /// One for each item. Always a valid layout, even if its height exceeds the capacity.
    HostArray<std::uint64_t> offsets;
    /// The highest end of an item.
    std::uint64_t height = 0;
    /// The peak sum of live sizes, or the largest sum of an explicit conflict if that is more.
    std::uint64_t lower_bound = 0;
    /// Proven: no layout has a lower height. With alignment, that may be above `lower_bound`.
    bool is_optimal = false;
    /// Proven: no layout is within the capacity.
    bool is_infeasible = false;
};

/// A unit of work is one item or time section visited, which takes about 2 ns.
inline constexpr std::uint64_t default_aliasing_work = 100'000;

/// The plan depends only on the problem and on the total work, never on the clock. Not thread-safe.
class AliasingPlanner {
public:
    /// Copies the problem and computes a greedy layout: largest first, into the tightest gap. Fails with
    /// `zero_size`, `bad_alignment`, `size_overflow` or `bad_lifetime`.
    static Result<AliasingPlanner> create(const AliasingProblem& problem, const HostMemory& host = {});

    /// Continues for `work` more units: with other greedy orders if the problem is large, and then with the
    /// exact search. After a failure, the plan is still valid.
    Status improve_plan(std::uint64_t work = default_aliasing_work);
    /// The plan is within the capacity, proven optimal or proven infeasible, or the problem is too large to
    /// search. `improve_plan` then does nothing.
    bool is_finished() const;
    const AliasingPlan& get_plan() const;

private:
    struct SolverDeleter {
        void operator()(detail::AliasingSolver* solver) const;
    };

    std::unique_ptr<detail::AliasingSolver, SolverDeleter> solver_;
};

}  // namespace ashlar
