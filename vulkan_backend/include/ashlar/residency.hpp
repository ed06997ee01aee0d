#pragma once

#include <ashlar/defragmenter.hpp>
#include <ashlar/detail/xlib_status.hpp>

namespace ashlar {

enum class MemoryDomain : std::uint8_t { device_local, host };

struct ResidencyOptions {
    /// Of the queue that the steps are submitted to, as for a `Defragmenter`.
    std::uint32_t queue_family = 0;
    /// The fraction of each budget that is kept free, for new resources and for the driver.
    double headroom = 0.0625;
    /// A resource is idle after this many steps without `mark_used`. One that is used again soon after its
    /// demotion gets a longer timeout, of up to 64 steps.
    std::uint32_t idle_frames = 4;

    // Callbacks, which may be null. They run in `step`, and may create and drop resources.
    void* context = nullptr;
    /// For each heap in the first step, and then for each heap whose `Budget::budget` has changed.
    void (*on_budget_changed)(void* context, std::uint32_t heap, const Budget& budget) = nullptr;
    /// The resource was chosen for demotion, but it exceeds `MoveLimits::max_bytes`, no host memory type
    /// accepts it, or host memory is full. Drop it, or replace it with a smaller one. It is reported at most
    /// once in 64 steps, also by a step that fails.
    void (*on_demotion_failed)(void* context, const AllocationView& resource) = nullptr;
};

struct MigrationTotals {
    std::uint64_t moves = 0;
    std::uint64_t demoted_bytes = 0;
    std::uint64_t promoted_bytes = 0;
    /// Moved within device-local memory, out of blocks that are being emptied.
    std::uint64_t relocated_bytes = 0;

    std::uint64_t get_moved_bytes() const { return demoted_bytes + promoted_bytes + relocated_bytes; }
};

/// Keeps the movable resources that are in use in device-local memory, and each device-local heap within its
/// budget. Report uses with `AllocationView::mark_used`. Resources that are mapped or in a pool don't
/// migrate, and on unified memory none does.
///
/// An allocator has at most one, which must not outlive it. One thread uses it at a time, while others may
/// allocate, free and mark.
class Residency {
public:
    using OnMoved = Defragmenter::OnMoved;

    static Result<Residency> create(Allocator& allocator, const ResidencyOptions& options = {});
    Residency();
    Residency(Residency&& other) noexcept;
    Residency& operator=(Residency&& other) noexcept;
    ~Residency();

    /// Call it once a frame, after `Allocator::advance`. The rules for `commands`, `limits` and `on_moved`
    /// are those of `Defragmenter::step`. If it fails, nothing was recorded or moved.
    Result<MigrationTotals> step(VkCommandBuffer commands, const MoveLimits& limits, OnMoved on_moved);

    /// Moves one resource, under the same rules, unless it is in `domain` already or memory is unified. Later
    /// steps treat it like any other. It displaces no resource, so it fails with `over_budget` if the heap is
    /// full. Other errors are `not_movable`, `moving` and `no_memory_type`.
    Status migrate(VkCommandBuffer commands, const AllocationView& resource, MemoryDomain domain,
                   OnMoved on_moved);

    /// Like `Defragmenter::roll_back`, for each `step` and `migrate` since the clock last advanced.
    Status roll_back(OnMoved on_moved);

private:
    class State;
    Owned<State> state_;
};

}  // namespace ashlar
