#pragma once

#include "device/device.hpp"

namespace ashlar::tools {

/// Records and submits one command buffer a frame, with several frames in flight, using only Vulkan 1.0.
/// Frames count from 1. Failures throw. Not thread-safe.
class FrameQueue {
public:
    explicit FrameQueue(const Device& device, std::uint32_t frames_in_flight = 2);
    FrameQueue(const FrameQueue&) = delete;
    FrameQueue& operator=(const FrameQueue&) = delete;
    /// Waits for the submitted frames.
    ~FrameQueue();

    /// The command buffer of frame `get_recording_frame()`. A frame's first call waits until its slot is
    /// free.
    VkCommandBuffer begin();
    /// Submits frame `get_recording_frame()`, empty if it was not begun, and increments the frame number.
    void submit();
    /// Discards the commands recorded since `begin()`. The frame keeps its number.
    void discard();
    /// Waits for all submitted frames. A frame that is being recorded stays open.
    void wait_idle() { wait_for_frame(recording_frame_ - 1); }

    /// The number of the frame that the next `submit()` submits.
    std::uint64_t get_recording_frame() const { return recording_frame_; }
    /// The newest frame that `begin()` or `wait_idle()` has waited for, or 0. It doesn't depend on timing.
    std::uint64_t get_completed_frame() const { return completed_frame_; }

private:
    struct Slot {
        VkCommandPool pool = VK_NULL_HANDLE;
        VkCommandBuffer commands = VK_NULL_HANDLE;
        VkFence fence = VK_NULL_HANDLE;
    };

    Slot& get_slot(std::uint64_t frame) { return slots_[frame % slots_.size()]; }
    void create_slot_objects(Slot& slot);
    void wait_for_frame(std::uint64_t frame);

    const Device& device_;
    std::vector<Slot> slots_;
    std::uint64_t recording_frame_ = 1;
    std::uint64_t completed_frame_ = 0;
    bool is_recording_ = false;
};

}  // namespace ashlar::tools
