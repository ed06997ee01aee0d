#pragma once

#include "device/check.hpp"
#include "device/device.hpp"

#include <ashlar/growable_buffer.hpp>

namespace ashlar::tools {

/// Submits the buffer's pending binds, and waits for them, since they are not ordered with later submissions.
inline void submit_pending_binds(const Device& device, GrowableBuffer& buffer) {
    const VkSparseBufferMemoryBindInfo binds = buffer.get_pending_binds();
    if (binds.bindCount == 0) return;
    const VkBindSparseInfo info{
        .sType = VK_STRUCTURE_TYPE_BIND_SPARSE_INFO, .bufferBindCount = 1, .pBufferBinds = &binds};
    check(device.vk.vkQueueBindSparse(device.queue, 1, &info, VK_NULL_HANDLE), "vkQueueBindSparse");
    buffer.clear_pending_binds();
    check(device.vk.vkQueueWaitIdle(device.queue), "waiting for sparse binds");
}

}  // namespace ashlar::tools
