#pragma once

#include "allocator/defragmentation/defragmentation_planner.hpp"
#include "vulkan_backend/context/context.hpp"
#include "vulkan_backend/device/barrier_recorder.hpp"

namespace ashlar::detail {

/// Records the barriers and copies of a list of moves. Buffers are copied through their block buffers, so
/// that allocations that are adjacent at both the source and the destination share one region.
class MoveCommands {
public:
    explicit MoveCommands(Context& context);

    /// Performs every step that can fail. Each destination must have its resource.
    Status prepare(const HostArray<PlannedMove>& moves);
    /// `moves` must be the list that was passed to `prepare`.
    void record(VkCommandBuffer commands, const HostArray<PlannedMove>& moves);

private:
    struct BufferCopy {
        VkBuffer source;
        VkBuffer destination;
        VkBufferCopy region;
    };

    Status add_buffer_copy(const PlannedMove& move);
    Status add_image_barriers(const PlannedMove& move);
    void copy_buffers(VkCommandBuffer commands);
    void copy_image(VkCommandBuffer commands, const PlannedMove& move) const;

    Context& context_;
    HostArray<BufferCopy> copies_;
    std::uint64_t last_range_end_ = 0;  // of the last copy's destination
    HostArray<VkBufferCopy> regions_;
    BarrierRecorder before_;
    BarrierRecorder after_;
};

}  // namespace ashlar::detail
