#include "vulkan_backend/device/barrier_recorder.hpp"

namespace ashlar::detail {
namespace {

constexpr VkAccessFlags memory_access = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;

}  // namespace

void BarrierRecorder::record_before_copies(VkCommandBuffer commands) {
    record(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_MEMORY_WRITE_BIT,
           VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT);
}

void BarrierRecorder::record_after_copies(VkCommandBuffer commands, bool may_release) {
    // An ownership release must not use the HOST stage (vkCmdPipelineBarrier-srcStageMask-09633).
    if (may_release) {
        record(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT,
               VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, memory_access);
    }
    record(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT,
           VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT,
           memory_access | VK_ACCESS_HOST_READ_BIT | VK_ACCESS_HOST_WRITE_BIT);
}

void BarrierRecorder::record_acquire(VkCommandBuffer commands) {
    if (buffers.empty() && images.empty()) return;
    // ALL_COMMANDS chains with the semaphore's wait, whatever its stage mask.
    record(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
           memory_access);
}

void BarrierRecorder::record(VkCommandBuffer commands, VkPipelineStageFlags source_stages,
                             VkAccessFlags source_access, VkPipelineStageFlags destination_stages,
                             VkAccessFlags destination_access) {
    const auto set_access = [&](auto& barriers) {
        for (auto& barrier : barriers) {
            barrier.srcAccessMask = source_access;
            barrier.dstAccessMask = destination_access;
        }
        return static_cast<std::uint32_t>(barriers.size());
    };
    const VkMemoryBarrier memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, source_access,
                                 destination_access};
    vk_.vkCmdPipelineBarrier(commands, source_stages, destination_stages, 0, 1, &memory, set_access(buffers),
                             buffers.data(), set_access(images), images.data());
    buffers.clear();
    images.clear();
}

}  // namespace ashlar::detail
