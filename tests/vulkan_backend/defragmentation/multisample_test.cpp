#include "device/frame_queue.hpp"
#include "device/vulkan_device.hpp"
#include "support/fragmentation.hpp"

namespace ashlar::test {

// Buffer copies cannot access multisampled images, so the test clears, moves, resolves and reads them.
TEST_CASE("multisampled images keep their contents through a move on a real driver") {
    const tools::VulkanDevice device({.validate = true});
    const VolkDeviceTable& vk = device.vk;
    {
        Allocator allocator = unwrap_result(Allocator::create(tools::make_allocator_options(device)));
        Defragmenter defragmenter =
            unwrap_result(Defragmenter::create(allocator, {.queue_family = device.queue_family}));
        constexpr VkImageUsageFlags usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT |
                                            VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
        VkImageCreateInfo info = make_image_info(96, 96, usage);
        const Image resolved = unwrap_result(allocator.create_image(info));
        info.samples = VK_SAMPLE_COUNT_4_BIT;
        std::vector<Image> images(100);
        for (Image& image : images)
            image = unwrap_result(
                allocator.create_image(info, {.movable = true, .dedicated = Dedicated::if_required}));
        std::mt19937_64 random(1);
        erase_random(images, random);
        const Buffer readback = unwrap_result(
            allocator.create_buffer(make_buffer_info(4 * images.size()), {.intent = Intent::readback}));

        tools::FrameQueue queue(device);
        VkCommandBuffer commands = queue.begin();
        unwrap_result(allocator.advance(1, 0));
        constexpr VkImageLayout write_layout = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
        constexpr VkImageLayout read_layout = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
        constexpr VkImageSubresourceRange subresource_range{VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};
        const auto record_barrier = [&](const Image& image, VkImageLayout from, VkImageLayout to) {
            constexpr VkAccessFlags any = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
            const VkMemoryBarrier memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, any, any};
            const VkImageMemoryBarrier layout{VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                              nullptr,
                                              any,
                                              any,
                                              from,
                                              to,
                                              VK_QUEUE_FAMILY_IGNORED,
                                              VK_QUEUE_FAMILY_IGNORED,
                                              image.handle(),
                                              subresource_range};
            vk.vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT,
                                    VK_PIPELINE_STAGE_TRANSFER_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                                    &memory, 0, nullptr, 1, &layout);
        };
        for (std::size_t index = 0; index < images.size(); ++index) {
            record_barrier(images[index], VK_IMAGE_LAYOUT_UNDEFINED, write_layout);
            const VkClearColorValue color{{static_cast<float>(index + 1) / 255}};
            vk.vkCmdClearColorImage(commands, images[index].handle(), write_layout, &color, 1,
                                    &subresource_range);
            record_barrier(images[index], write_layout, read_layout);
            unwrap_result(images[index].set_layout(read_layout));
        }

        CHECK(unwrap_result(defragmenter.step(commands, {}, ignore_moves)).moves > 5);

        constexpr VkImageSubresourceLayers layer{VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};
        record_barrier(resolved, VK_IMAGE_LAYOUT_UNDEFINED, write_layout);
        for (std::size_t index = 0; index < images.size(); ++index) {
            const VkImageResolve resolve{layer, {}, layer, {}, info.extent};
            vk.vkCmdResolveImage(commands, images[index].handle(), read_layout, resolved.handle(),
                                 write_layout, 1, &resolve);
            record_barrier(resolved, write_layout, read_layout);
            const VkBufferImageCopy last_texel{4 * index, 0, 0, layer, {95, 95, 0}, {1, 1, 1}};
            vk.vkCmdCopyImageToBuffer(commands, resolved.handle(), read_layout, readback.handle(), 1,
                                      &last_texel);
            record_barrier(resolved, read_layout, write_layout);
        }
        queue.submit();
        queue.wait_idle();
        unwrap_result(readback.invalidate());
        for (std::size_t index = 0; index < images.size(); ++index)
            CHECK(std::to_integer<std::size_t>(readback.data()[4 * index]) == index + 1);
    }
    CHECK(device.validation_errors() == no_messages);
}

}  // namespace ashlar::test
