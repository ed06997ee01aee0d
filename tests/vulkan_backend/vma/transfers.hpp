// GPU transfers that verify the memory and offset that the allocator reports.
#pragma once

#include "vma_fixture.hpp"

namespace ashlar::test {

using Bytes = std::vector<std::uint8_t>;

inline Bytes make_random_bytes(std::size_t size, std::uint32_t seed) {
    Bytes bytes(size);
    for (std::uint8_t& byte : bytes)
        byte = static_cast<std::uint8_t>((seed = seed * 1664525 + 1013904223) >> 24);
    return bytes;
}

/// Records a barrier from earlier transfers to later transfers and host reads.
inline void record_transfer_barrier(const tools::Device& device, VkCommandBuffer commands) {
    const VkMemoryBarrier barrier{
        VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_TRANSFER_WRITE_BIT,
        VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT | VK_ACCESS_HOST_READ_BIT};
    device.vk.vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT,
                                   VK_PIPELINE_STAGE_TRANSFER_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                                   &barrier, 0, nullptr, 0, nullptr);
}

inline void record_copy(const tools::Device& device, VkCommandBuffer commands, VkBuffer from, VkBuffer to,
                        VkDeviceSize size) {
    const VkBufferCopy region{0, 0, size};
    device.vk.vkCmdCopyBuffer(commands, from, to, 1, &region);
    record_transfer_barrier(device, commands);
}

/// Records, submits and waits.
inline void run_commands(const tools::Device& device, const std::function<void(VkCommandBuffer)>& record) {
    tools::FrameQueue queue(device, 1);
    record(queue.begin());
    queue.submit();
    queue.wait_idle();
}

inline void copy_buffer(const tools::Device& device, VkBuffer from, VkBuffer to, VkDeviceSize size) {
    run_commands(device, [&](VkCommandBuffer commands) { record_copy(device, commands, from, to, size); });
}

/// Returns the bytes that the commands of `record` write to a staging buffer.
inline Bytes download(VmaFixture& fixture, std::size_t size,
                      const std::function<void(VkCommandBuffer, VkBuffer)>& record) {
    const TestResource staging = fixture.create_buffer(size, readback_request);
    run_commands(*fixture.device, [&](VkCommandBuffer commands) {
        record(commands, staging.buffer);
        record_transfer_barrier(*fixture.device, commands);
    });
    Bytes bytes(size);
    unwrap_result(vmaCopyAllocationToMemory(fixture, staging.allocation, 0, bytes.data(), size));
    fixture.destroy(staging);
    return bytes;
}

inline Bytes download(VmaFixture& fixture, VkBuffer buffer, std::size_t size) {
    return download(fixture, size, [&](VkCommandBuffer commands, VkBuffer staging) {
        record_copy(*fixture.device, commands, buffer, staging, size);
    });
}

inline void upload(VmaFixture& fixture, VkBuffer buffer, const Bytes& bytes) {
    const TestResource staging = fixture.create_buffer(bytes.size(), cpu_only_request);
    unwrap_result(vmaCopyMemoryToAllocation(fixture, bytes.data(), staging.allocation, 0, bytes.size()));
    copy_buffer(*fixture.device, staging.buffer, buffer, bytes.size());
    fixture.destroy(staging);
}

inline VkBuffer create_unbound_buffer(const tools::Device& device, const VkBufferCreateInfo& info) {
    VkBuffer buffer = VK_NULL_HANDLE;
    unwrap_result(device.vk.vkCreateBuffer(device.device, &info, nullptr, &buffer));
    return buffer;
}

/// A square RGBA8 image. `record_fill` leaves it in TRANSFER_SRC_OPTIMAL.
struct Texture {
    VkImageCreateInfo make_create_info(VkImageUsageFlags usage = VK_IMAGE_USAGE_SAMPLED_BIT) const {
        return make_image_info(side, side,
                               usage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT);
    }
    std::size_t size() const { return std::size_t{4} * side * side; }
    VkBufferImageCopy make_copy_region() const {
        return {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1}, .imageExtent = {side, side, 1}};
    }

    void record_fill(const tools::Device& device, VkCommandBuffer commands, VkBuffer staging) const {
        VkImageMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                     .image = image,
                                     .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
        const auto transition_layout = [&](VkImageLayout layout, VkAccessFlags access) {
            barrier.oldLayout = std::exchange(barrier.newLayout, layout);
            barrier.srcAccessMask = std::exchange(barrier.dstAccessMask, access);
            device.vk.vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT,
                                           VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, nullptr, 0, nullptr, 1,
                                           &barrier);
        };
        transition_layout(VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, VK_ACCESS_TRANSFER_WRITE_BIT);
        const VkBufferImageCopy whole = make_copy_region();
        device.vk.vkCmdCopyBufferToImage(commands, staging, image, barrier.newLayout, 1, &whole);
        transition_layout(VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, VK_ACCESS_TRANSFER_READ_BIT);
    }

    Bytes read(VmaFixture& fixture) const {
        return download(fixture, size(), [&](VkCommandBuffer commands, VkBuffer staging) {
            const VkBufferImageCopy whole = make_copy_region();
            fixture.device->vk.vkCmdCopyImageToBuffer(commands, image, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
                                                      staging, 1, &whole);
        });
    }

    std::uint32_t side;
    VkImage image = VK_NULL_HANDLE;
};

}  // namespace ashlar::test
