#pragma once

#include <ashlar/allocator.hpp>
#include <ashlar/detail/xlib_status.hpp>

#include <optional>

namespace ashlar {

struct DefragmenterOptions {
    /// Of the queue that the steps are submitted to. It must have graphics if multisampled depth images move.
    std::uint32_t queue_family = 0;
    /// One pool; the allocator's own blocks, with an empty PoolRef; or by default all.
    std::optional<PoolRef> pool;
    /// Blocks are not compacted while holes are less than this fraction of their bytes, unless a request has
    /// failed as `fragmented`.
    double min_waste = 0.125;
};

/// A resource that has a new Vulkan handle. Views and descriptors of the old one are stale.
struct Moved {
    AllocationView resource;
    /// One of these is the handle that it had. It lives until the clock passes the step.
    VkBuffer old_buffer = VK_NULL_HANDLE;
    VkImage old_image = VK_NULL_HANDLE;
};

/// Compacts movable buffers and images, in one call a frame. It never waits for the GPU: old resources retire
/// on the allocator's clock, so `Allocator::advance` must be called.
///
/// One thread uses it at a time, while others may allocate and free. It must not outlive its allocator or
/// pool.
class Defragmenter {
public:
    using OnMoved = FunctionRef<void(const Moved&)>;

    static Result<Defragmenter> create(Allocator& allocator, const DefragmenterOptions& options = {});
    Defragmenter();
    Defragmenter(Defragmenter&& other) noexcept;
    Defragmenter& operator=(Defragmenter&& other) noexcept;
    ~Defragmenter();

    /// Records barriers and copies, outside a render pass, switches the handles and calls `on_moved` for
    /// each. Submit the commands as part of the work that the clock is recording: after all work that uses
    /// the old handles, and before any that uses the new. If it fails, nothing was recorded or moved.
    /// `on_moved` may drop resources; one that another thread drops meanwhile may still be reported.
    Result<MoveTotals> step(VkCommandBuffer commands, const MoveLimits& limits, OnMoved on_moved);

    /// Undoes the last step, whose commands will not be submitted, and calls `on_moved` for each handle that
    /// is switched back, even one that was pinned since. Call it before the clock advances, and while no
    /// other thread uses what the step has moved.
    Status roll_back(OnMoved on_moved);

    /// Whether a run is in progress. Between runs, a step only checks whether to start one.
    bool is_running() const;
    /// Ends the run. Committed moves are not reverted.
    void stop();

private:
    struct State;
    Owned<State> state_;
};

}  // namespace ashlar
