#pragma once

#include "device/frame_queue.hpp"
#include "support/fragmentation.hpp"

namespace ashlar::test {

/// A defragmenter and a frame loop on unified memory, so that the host can verify buffer contents.
struct DefragmenterFixture : AllocatorFixture {
    explicit DefragmenterFixture(const ConfigureOptions& configure = {})
        : AllocatorFixture(load_layout("intel-uhd-windows"), configure) {}

    VkCommandBuffer begin_frame() {
        VkCommandBuffer commands = queue.begin();
        unwrap_result(allocator.advance(queue.get_recording_frame(), queue.get_completed_frame()));
        return commands;
    }
    MoveTotals step(const MoveLimits& limits = {}, Defragmenter::OnMoved on_moved = ignore_moves) {
        const MoveTotals totals = unwrap_result(defragmenter.step(begin_frame(), limits, on_moved));
        queue.submit();
        return totals;
    }
    void finish() {
        queue.wait_idle();
        begin_frame();
    }

    Defragmenter defragmenter = unwrap_result(Defragmenter::create(allocator));
    tools::FrameQueue queue{device};
};

inline void write_indices(const std::vector<Buffer>& buffers) {
    for (std::size_t index = 0; index < buffers.size(); ++index)
        unwrap_result(buffers[index].write(&index, sizeof index, 1000));
}

inline bool verify_indices(const std::vector<Buffer>& buffers) {
    for (std::size_t index = 0; index < buffers.size(); ++index) {
        std::size_t stored_index = index;
        if (buffers[index]) unwrap_result(buffers[index].read(&stored_index, sizeof stored_index, 1000));
        if (stored_index != index) return false;
    }
    return true;
}

}  // namespace ashlar::test
