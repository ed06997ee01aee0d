#include "device/frame_queue.hpp"

#include "device/check.hpp"

#include <stdexcept>

namespace ashlar::tools {

FrameQueue::FrameQueue(const Device& device, std::uint32_t frames_in_flight)
    : device_(device), slots_(frames_in_flight) {
    if (slots_.empty()) throw std::invalid_argument("a frame queue needs at least one frame in flight");
}

FrameQueue::~FrameQueue() {
    // Not wait_idle(), which throws on a lost device.
    for (std::uint64_t frame = completed_frame_ + 1; frame < recording_frame_; ++frame) {
        device_.vk.vkWaitForFences(device_.device, 1, &get_slot(frame).fence, VK_TRUE, UINT64_MAX);
    }
    for (const Slot& slot : slots_) {
        if (slot.fence) device_.vk.vkDestroyFence(device_.device, slot.fence, nullptr);
        if (slot.pool) device_.vk.vkDestroyCommandPool(device_.device, slot.pool, nullptr);
    }
}

/// Creates the slot's missing objects. Called on first use, so that the destructor cleans up after a failure.
void FrameQueue::create_slot_objects(Slot& slot) {
    const VkFenceCreateInfo fence{.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    if (!slot.fence)
        check(device_.vk.vkCreateFence(device_.device, &fence, nullptr, &slot.fence), "vkCreateFence");

    const VkCommandPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                       .flags = VK_COMMAND_POOL_CREATE_TRANSIENT_BIT,
                                       .queueFamilyIndex = device_.queue_family};
    if (!slot.pool) {
        check(device_.vk.vkCreateCommandPool(device_.device, &pool, nullptr, &slot.pool),
              "vkCreateCommandPool");
    }
    const VkCommandBufferAllocateInfo commands{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                               .commandPool = slot.pool,
                                               .level = VK_COMMAND_BUFFER_LEVEL_PRIMARY,
                                               .commandBufferCount = 1};
    check(device_.vk.vkAllocateCommandBuffers(device_.device, &commands, &slot.commands),
          "vkAllocateCommandBuffers");
}

VkCommandBuffer FrameQueue::begin() {
    Slot& slot = get_slot(recording_frame_);
    if (is_recording_) return slot.commands;
    if (!slot.commands) create_slot_objects(slot);
    if (recording_frame_ > slots_.size()) wait_for_frame(recording_frame_ - slots_.size());

    check(device_.vk.vkResetCommandPool(device_.device, slot.pool, 0), "vkResetCommandPool");
    const VkCommandBufferBeginInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                        .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    check(device_.vk.vkBeginCommandBuffer(slot.commands, &info), "vkBeginCommandBuffer");
    is_recording_ = true;
    return slot.commands;
}

void FrameQueue::submit() {
    VkCommandBuffer commands = begin();
    is_recording_ = false;
    check(device_.vk.vkEndCommandBuffer(commands), "vkEndCommandBuffer");
    VkFence fence = get_slot(recording_frame_).fence;
    check(device_.vk.vkResetFences(device_.device, 1, &fence), "vkResetFences");
    const VkSubmitInfo info{
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
    check(device_.vk.vkQueueSubmit(device_.queue, 1, &info, fence), "vkQueueSubmit");
    ++recording_frame_;
}

void FrameQueue::discard() {
    if (!is_recording_) return;
    is_recording_ = false;
    check(device_.vk.vkResetCommandPool(device_.device, get_slot(recording_frame_).pool, 0),
          "vkResetCommandPool");
}

void FrameQueue::wait_for_frame(std::uint64_t frame) {
    for (; completed_frame_ < frame; ++completed_frame_) {
        check(device_.vk.vkWaitForFences(device_.device, 1, &get_slot(completed_frame_ + 1).fence, VK_TRUE,
                                         UINT64_MAX),
              "vkWaitForFences");
    }
}

}  // namespace ashlar::tools
