#include "replay/staging.hpp"

#include "device/allocator_options.hpp"
#include "support/unwrap.hpp"

#include <algorithm>

namespace ashlar::tools {

Staging::Staging(const Device& device, ChunkCallback produce, ChunkCallback consume)
    : device_(device),
      produce_(std::move(produce)),
      consume_(std::move(consume)),
      allocator_(
          unwrap_result(Allocator::create(make_allocator_options(device)), "creating the staging allocator")),
      upload_buffer_(create_transfer_buffer(Intent::upload, VK_BUFFER_USAGE_TRANSFER_SRC_BIT)),
      download_buffer_(create_transfer_buffer(Intent::readback, VK_BUFFER_USAGE_TRANSFER_DST_BIT)),
      queue_(device, batch_count) {}

Staging::TransferBuffer Staging::create_transfer_buffer(Intent intent, VkBufferUsageFlags usage) {
    const VkBufferCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = batch_count * batch_bytes, .usage = usage};
    return {unwrap_result(allocator_.create_buffer(info, {.intent = intent, .dedicated = Dedicated::always}),
                          "allocating staging memory for verification")};
}

void Staging::upload(const Resource& resource) {
    VkImage image = resource.get_image();
    constexpr VkImageLayout copying = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
    if (image) change_layout(device_, begin_batch(), image, VK_IMAGE_LAYOUT_UNDEFINED, copying);
    copy(resource, Direction::upload);
    if (image) change_layout(device_, begin_batch(), image, copying, steady_layout);
}

void Staging::download(const Resource& resource) {
    if (VkImage image = resource.get_image()) {
        change_layout(device_, begin_batch(), image, steady_layout, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
    } else {
        record_barrier(VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_READ_BIT);
    }
    copy(resource, Direction::download);
}

void Staging::submit() {
    if (!is_open_) return;
    // The host reads this batch's downloads, and a later batch writes over them.
    record_barrier(VK_PIPELINE_STAGE_HOST_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT,
                   VK_ACCESS_HOST_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT);
    is_open_ = false;
    upload_buffer_.used_bytes = download_buffer_.used_bytes = 0;
    queue_.submit();
}

void Staging::finish() {
    submit();
    queue_.wait_idle();
    for (std::uint32_t age = 0; age < batch_count; ++age)
        consume_downloads((get_batch_index() + age) % batch_count);
}

/// Opening a batch waits for the last one that used its memory.
VkCommandBuffer Staging::begin_batch() {
    VkCommandBuffer open = queue_.begin();
    if (!std::exchange(is_open_, true)) consume_downloads(get_batch_index());
    return open;
}

void Staging::copy(const Resource& resource, Direction direction) {
    TransferBuffer& transfer_buffer = direction == Direction::upload ? upload_buffer_ : download_buffer_;
    for (std::uint64_t position = 0; position < resource.get_content_bytes();) {
        if (batch_bytes - transfer_buffer.used_bytes < resource.row_bytes) submit();
        begin_batch();
        const std::uint64_t free_bytes =
            (batch_bytes - transfer_buffer.used_bytes) / resource.row_bytes * resource.row_bytes;
        const auto size =
            static_cast<std::size_t>(std::min(free_bytes, resource.get_content_bytes() - position));
        const std::uint64_t offset = get_batch_index() * batch_bytes + transfer_buffer.used_bytes;
        const Chunk chunk{resource.line, position, {transfer_buffer.buffer.data() + offset, size}};
        if (direction == Direction::upload) {
            produce_(chunk);
        } else {
            pending_downloads_[get_batch_index()].push_back(chunk);
        }
        record_copy(resource, direction, chunk, offset);
        transfer_buffer.used_bytes += align_up(size, texel_bytes);
        position += size;
    }
}

void Staging::record_copy(const Resource& resource, Direction direction, const Chunk& chunk,
                          std::uint64_t offset) {
    const VolkDeviceTable& vk = device_.vk;
    const bool is_upload = direction == Direction::upload;
    VkBuffer staged = (is_upload ? upload_buffer_ : download_buffer_).buffer.handle();
    if (VkBuffer buffer = resource.get_buffer()) {
        const VkBufferCopy region{is_upload ? offset : chunk.position, is_upload ? chunk.position : offset,
                                  chunk.bytes.size()};
        vk.vkCmdCopyBuffer(begin_batch(), is_upload ? staged : buffer, is_upload ? buffer : staged, 1,
                           &region);
        return;
    }
    VkImage image = resource.get_image();
    const auto first_row = static_cast<std::int32_t>(chunk.position / resource.row_bytes);
    const auto rows = static_cast<std::uint32_t>(chunk.bytes.size() / resource.row_bytes);
    const VkBufferImageCopy region{.bufferOffset = offset,
                                   .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                   .imageOffset = {0, first_row, 0},
                                   .imageExtent = {resource.row_bytes / texel_bytes, rows, 1}};
    if (is_upload) {
        vk.vkCmdCopyBufferToImage(begin_batch(), staged, image, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, 1,
                                  &region);
    } else {
        vk.vkCmdCopyImageToBuffer(begin_batch(), image, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, staged, 1,
                                  &region);
    }
}

/// Makes the writes of earlier copies visible to `next_access`.
void Staging::record_barrier(VkPipelineStageFlags next_stage, VkAccessFlags next_access) {
    const VkMemoryBarrier memory{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                 .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                 .dstAccessMask = next_access};
    device_.vk.vkCmdPipelineBarrier(begin_batch(), VK_PIPELINE_STAGE_TRANSFER_BIT, next_stage, 0, 1, &memory,
                                    0, nullptr, 0, nullptr);
}

void Staging::consume_downloads(std::uint64_t finished_batch) {
    std::vector<Chunk>& chunks = pending_downloads_[finished_batch];
    if (chunks.empty()) return;
    const std::byte* begin = chunks.front().bytes.data();
    const std::byte* end = chunks.back().bytes.data() + chunks.back().bytes.size();
    unwrap_result(download_buffer_.buffer.invalidate(finished_batch * batch_bytes,
                                                     static_cast<std::uint64_t>(end - begin)),
                  "reading staging memory");
    for (const Chunk& chunk : chunks) consume_(chunk);
    chunks.clear();
}

}  // namespace ashlar::tools
