#pragma once

#include "device/check.hpp"
#include "device/frame_queue.hpp"
#include "harness/suite.hpp"

#include <array>

namespace ashlar::bench {

/// Submits the commands of `record`, waits for them, and returns their GPU time.
template <class Record>
double measure_gpu_us(const Device& device, FrameQueue& queue, Record record) {
    const VolkDeviceTable& vk = device.vk;
    const VkQueryPoolCreateInfo info{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                     .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                     .queryCount = 2};
    VkQueryPool queries = VK_NULL_HANDLE;
    check(vk.vkCreateQueryPool(device.device, &info, nullptr, &queries), "vkCreateQueryPool");
    const std::shared_ptr<void> cleanup_guard(
        nullptr, [&](void*) { vk.vkDestroyQueryPool(device.device, queries, nullptr); });

    VkCommandBuffer commands = queue.begin();
    vk.vkCmdResetQueryPool(commands, queries, 0, 2);
    vk.vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, queries, 0);
    record(commands);
    vk.vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, queries, 1);
    queue.submit();
    queue.wait_idle();

    std::array<std::uint64_t, 2> ticks{};
    check(vk.vkGetQueryPoolResults(device.device, queries, 0, 2, sizeof ticks, ticks.data(), sizeof ticks[0],
                                   VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
          "vkGetQueryPoolResults");
    return static_cast<double>(ticks[1] - ticks[0]) * device.properties.limits.timestampPeriod / 1000;
}

}  // namespace ashlar::bench
