#pragma once

#include "vulkan_backend/context/host_access.hpp"
#include "vulkan_backend/device/barrier_recorder.hpp"
#include "vulkan_backend/device/queue_limits.hpp"

namespace ashlar::detail {

/// The transfer that one call requested.
struct ImageTransfer {
    AllocationView image;
    VkImageSubresourceRange subresources{};
    /// The bounding box of its copies.
    VkOffset3D offset{};
    VkExtent3D extent{};
    VkImageLayout old_layout{};
    VkImageLayout new_layout{};
    QueueFamilyTransfer family_transfer;
    bool updates_movable_layout = false;
    /// Set by `prepare_image_transfer`.
    VkImageLayout copy_layout{};

    // Set by `ImageTransfers`.
    std::size_t first_copy = 0;
    std::size_t end_copy = 0;
    std::size_t batch = 0;
    bool shares_barriers = false;
};

/// Checks the image's usage and the layouts of a transfer that copies `copied_aspects` on a queue with
/// `limits`. Narrows the aspects of its barriers to those that the layouts apply to, and sets `copy_layout`.
Status prepare_image_transfer(const Context& context, const QueueLimits& limits, Direction direction,
                              const VkImageCreateInfo& info, VkImageAspectFlags copied_aspects,
                              ImageTransfer& transfer);

/// The pending copies between staging buffers and images, in one direction, with their layout transitions.
///
/// They are recorded in batches, each between two barriers. A transfer that conflicts with an earlier one is
/// assigned to a later batch, and all others share the first.
class ImageTransfers {
public:
    struct Copy {
        VkBuffer staging_buffer;
        VkBufferImageCopy region;
    };

    ImageTransfers(const Context& context, Direction direction);

    /// Copies are added one by one, and then either committed as one transfer or discarded.
    Status add_copy(const Copy& copy);
    void commit(ImageTransfer transfer);
    void discard_copies() { copies_.shrink_to(committed_copy_count_); }

    bool is_empty() const { return transfers_.empty(); }
    /// Whether one of its subresources has an ownership transfer that is pending or not acquired yet.
    bool has_ownership_transfer(const ImageTransfer& transfer, const BarrierRecorder& acquires) const;

    /// Performs every step that can fail. `acquires` is null unless there is an ownership transfer.
    Status prepare(BarrierRecorder& barriers, BarrierRecorder* acquires);
    /// Records at least one batch, and calls `record_buffer_copies` inside the first.
    void record(VkCommandBuffer commands, BarrierRecorder& barriers, BarrierRecorder* acquires,
                FunctionRef<void()> record_buffer_copies);

private:
    void assign_batches();
    void record_copies(VkCommandBuffer commands, const ImageTransfer& transfer);

    const Functions& vk_;
    const Direction direction_;
    HostArray<ImageTransfer> transfers_;
    HostArray<Copy> copies_;
    std::size_t committed_copy_count_ = 0;
    HostArray<VkBufferImageCopy> regions_;
};

}  // namespace ashlar::detail
