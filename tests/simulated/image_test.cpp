#include "device_fixture.hpp"

namespace {

constexpr VkImageLayout undefined = VK_IMAGE_LAYOUT_UNDEFINED;
constexpr VkImageLayout general = VK_IMAGE_LAYOUT_GENERAL;
constexpr VkImageAspectFlags color = VK_IMAGE_ASPECT_COLOR_BIT;

VkBufferImageCopy make_base_level_region(VkExtent3D extent, VkDeviceSize offset = 0) {
    return {.bufferOffset = offset, .imageSubresource = {color, 0, 0, 1}, .imageExtent = extent};
}

struct ImageFixture : DeviceFixture {
    VkImage create_general_image(const VkImageCreateInfo& info, VkImageAspectFlags aspects = color) {
        VkImage handle = bind_image(create_image(info), allocate(local_type));
        transition_layout(handle, undefined, general, {aspects, 0, ~0U, 0, ~0U});
        return handle;
    }
    void upload(VkImage handle, const VkBufferImageCopy& region, const Bytes& bytes,
                VkImageLayout layout = general) {
        vk.vkCmdCopyBufferToImage(commands, create_mapped_buffer(bytes).buffer, handle, layout, 1, &region);
        submit_and_wait();
    }
    Bytes download(VkImage handle, const VkBufferImageCopy& region, std::size_t size) {
        const MappedBuffer target = create_mapped_buffer(Bytes(size, 0));
        vk.vkCmdCopyImageToBuffer(commands, handle, general, target.buffer, 1, &region);
        submit_and_wait();
        return target.get_bytes();
    }
};

}  // namespace

TEST_CASE_METHOD(ImageFixture, "an upload, an image copy and a download preserve texels") {
    struct Case {
        VkFormat format;
        std::uint32_t depth;
        VkImageAspectFlags all_aspects, aspect;
        VkExtent3D second_level;
        std::size_t bytes;  // Of one layer of that level.
    };
    constexpr VkImageAspectFlags stencil = VK_IMAGE_ASPECT_STENCIL_BIT;
    for (const Case& test : {
             Case{VK_FORMAT_R8G8B8_UNORM, 1, color, color, {10, 6, 1}, 180},
             Case{VK_FORMAT_R32G32B32_SFLOAT, 1, color, color, {10, 6, 1}, 720},
             Case{VK_FORMAT_R16G16B16A16_SFLOAT, 6, color, color, {10, 6, 3}, 1440},
             Case{VK_FORMAT_BC7_UNORM_BLOCK, 1, color, color, {10, 6, 1}, 96},
             Case{VK_FORMAT_D24_UNORM_S8_UINT,
                  1,
                  VK_IMAGE_ASPECT_DEPTH_BIT | stencil,
                  stencil,
                  {10, 6, 1},
                  60},
             Case{VK_FORMAT_G8_B8R8_2PLANE_420_UNORM, 1, color, VK_IMAGE_ASPECT_PLANE_1_BIT, {5, 3, 1}, 30},
         }) {
        CAPTURE(test.format);
        VkImageCreateInfo info = make_image_info({20, 12, test.depth}, test.format);
        info.mipLevels = 3;
        info.arrayLayers = test.depth > 1 ? 1 : 2;
        VkImage from = create_general_image(info, test.all_aspects);
        VkImage to = create_general_image(info, test.all_aspects);
        const VkImageSubresourceLayers layers{test.aspect, 1, 0, info.arrayLayers};
        const VkBufferImageCopy region{.imageSubresource = layers, .imageExtent = test.second_level};
        const Bytes texels = make_byte_sequence(test.bytes * info.arrayLayers);
        upload(from, region, texels);
        const VkImageCopy whole{
            .srcSubresource = layers, .dstSubresource = layers, .extent = test.second_level};
        vk.vkCmdCopyImage(commands, from, general, to, general, 1, &whole);
        record_barrier();
        CHECK(download(to, region, texels.size()) == texels);
    }
}

TEST_CASE_METHOD(ImageFixture, "regions honour offsets and row lengths") {
    VkImage handle = create_general_image(make_image_info({4, 3, 1}, VK_FORMAT_R8_UNORM));
    upload(handle, {1, 3, 0, {color, 0, 0, 1}, {1, 1, 0}, {2, 2, 1}}, {9, 1, 2, 9, 3, 4});
    CHECK(download(handle, make_base_level_region({4, 3, 1}), 12) ==
          Bytes{0, 0, 0, 0, 0, 1, 2, 0, 0, 3, 4, 0});
}

TEST_CASE_METHOD(ImageFixture, "a clear sets every texel") {
    VkImage handle = create_general_image(make_image_info({2, 1, 1}));
    const VkClearColorValue orange{{1, 0.5F, 0, 1}};
    const VkImageSubresourceRange range{color, 0, 1, 0, 1};
    vk.vkCmdClearColorImage(commands, handle, general, &orange, 1, &range);
    record_barrier();
    CHECK(download(handle, make_base_level_region({2, 1, 1}), 8) ==
          Bytes{255, 128, 0, 255, 255, 128, 0, 255});
}

TEST_CASE_METHOD(ImageFixture, "a raw byte copy or a transition from UNDEFINED corrupts an optimal image") {
    const VkBufferImageCopy region = make_base_level_region({16, 16, 1});
    const Bytes texels = make_byte_sequence(1024);
    VkImage from = create_general_image(make_image_info({16, 16, 1}));
    VkImage to = create_general_image(make_image_info({16, 16, 1}));
    upload(from, region, texels);
    const auto create_alias_buffer = [&](VkImage handle) {
        return bind_buffer(create_buffer(1024), gpu.bound_range(handle).memory);
    };
    copy_buffer(create_alias_buffer(from), create_alias_buffer(to), {0, 0, 1024});
    record_barrier();
    CHECK(download(to, region, 1024) != texels);
    CHECK(download(from, region, 1024) == texels);
    transition_layout(from, undefined, general);
    CHECK(download(from, region, 1024) != texels);
}

TEST_CASE_METHOD(ImageFixture, "layouts are tracked for each subresource") {
    constexpr VkImageLayout transfer_dst = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
    VkImageCreateInfo info = make_image_info({2, 2, 1});
    info.mipLevels = 2;
    VkImage handle = create_general_image(info);
    transition_layout(handle, general, transfer_dst, {color, 1, 1, 0, 1});
    upload(handle, make_base_level_region({2, 2, 1}), Bytes(16));
    CHECK_VALIDATION_ERROR("vkCmdCopyBufferToImage-dstImageLayout-00180",
                           upload(handle, make_base_level_region({2, 2, 1}), Bytes(16), transfer_dst));
    CHECK_VALIDATION_ERROR("VkImageMemoryBarrier-oldLayout-01197",
                           transition_layout(handle, general, general), submit_and_wait());
    CHECK_VALIDATION_ERROR("VkImageMemoryBarrier-newLayout-01198",
                           transition_layout(handle, general, undefined), submit_and_wait());
    CHECK_VALIDATION_ERROR("invalid-subresource",
                           transition_layout(handle, undefined, general, {color, 2, 1, 0, 1}));
    CHECK_VALIDATION_ERROR("VkImageMemoryBarrier-image-03320",
                           create_general_image(make_image_info({2, 2, 1}, VK_FORMAT_D24_UNORM_S8_UINT),
                                                VK_IMAGE_ASPECT_DEPTH_BIT));
}

TEST_CASE_METHOD(ImageFixture, "invalid image copies are validation errors") {
    VkImage rgb = create_general_image(make_image_info({2, 2, 1}, VK_FORMAT_R8G8B8_UNORM));
    CHECK_VALIDATION_ERROR("vkCmdCopyBufferToImage-dstImage-07975",
                           upload(rgb, make_base_level_region({2, 2, 1}, 4), Bytes(16)));
    CHECK_VALIDATION_ERROR("vkCmdCopyBufferToImage-pRegions-00171",
                           upload(rgb, make_base_level_region({2, 2, 1}), Bytes(11)));
    CHECK_VALIDATION_ERROR("vkCmdCopyBufferToImage-imageSubresource-07971",
                           upload(rgb, make_base_level_region({3, 2, 1}), Bytes(18)));
    VkImage compressed = create_general_image(make_image_info({8, 8, 1}, VK_FORMAT_BC1_RGB_UNORM_BLOCK));
    CHECK_VALIDATION_ERROR("partial-texel-block",
                           upload(compressed, make_base_level_region({6, 8, 1}), Bytes(32)));
    VkImage sampled =
        create_general_image(make_image_info({1, 1, 1}, VK_FORMAT_R8_UNORM, VK_IMAGE_USAGE_SAMPLED_BIT));
    CHECK_VALIDATION_ERROR("vkCmdCopyImageToBuffer-srcImage-00186",
                           download(sampled, make_base_level_region({1, 1, 1}), 1));
    const VkImageCopy in_place{{color, 0, 0, 1}, {}, {color, 0, 0, 1}, {}, {2, 2, 1}};
    CHECK_VALIDATION_ERROR("vkCmdCopyImage-pRegions-00124",
                           vk.vkCmdCopyImage(commands, rgb, general, rgb, general, 1, &in_place),
                           submit_and_wait());
}
