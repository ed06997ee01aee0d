#include "specification/fixtures.hpp"

namespace ashlar::test {
namespace {

/// Destroys every second image, and returns the move count of one defragmentation step.
std::uint64_t count_moves(TransferFixture& fixture, std::vector<Image>& images) {
    for (std::size_t index = 0; index < images.size(); index += 2) images[index] = {};
    fixture.finish();
    fixture.finish();
    Defragmenter defragmenter =
        unwrap_result(Defragmenter::create(fixture.allocator, {.queue_family = fixture.device.queue_family}));
    const MoveTotals totals = unwrap_result(defragmenter.step(fixture.commands, {}, [](const Moved&) {}));
    fixture.finish();
    return totals.moves;
}

}  // namespace

TEST_CASE("with maintenance9, barriers cover every depth slice of a 2D_ARRAY_COMPATIBLE image") {
    TransferFixture fixture({.maintenance9 = true});
    VkImageCreateInfo info = make_texture_info(32, 32);
    info.flags = VK_IMAGE_CREATE_2D_ARRAY_COMPATIBLE_BIT;
    info.imageType = VK_IMAGE_TYPE_3D;
    info.extent.depth = 4;
    info.mipLevels = 2;
    const Bytes expected = make_random_bytes(16 * kib);
    std::vector<Image> images(64);
    for (Image& image : images) {
        image = fixture.create_image(info, {.movable = true});
        unwrap_result(fixture.uploader.initialize(image, info, expected.data(), expected.size()));
    }
    unwrap_result(fixture.uploader.write(images[1], info, expected.data(), expected.size()));
    CHECK(count_moves(fixture, images) > 0);
    for (const Image& image : images) {
        if (image) CHECK(are_bytes_equal(fixture.read_back_bytes(image, info, sampled_layout), expected));
    }
}

TEST_CASE(
    "an image does not move in an initial or unknown layout, or in a layout of only one of its aspects") {
    const auto [format, layout, expected] = GENERATE(table<VkFormat, int, bool>({
        {VK_FORMAT_R8G8B8A8_UNORM, newer::zero_initialized_layout, false},
        {VK_FORMAT_R8G8B8A8_UNORM, 1000999000, false},
        {VK_FORMAT_D32_SFLOAT_S8_UINT, VK_IMAGE_LAYOUT_DEPTH_READ_ONLY_OPTIMAL, false},
        {VK_FORMAT_D32_SFLOAT, VK_IMAGE_LAYOUT_DEPTH_READ_ONLY_OPTIMAL, true},
    }));
    AllocatorFixture fixture(use_small_blocks);
    std::vector<Image> images(64);
    for (Image& image : images) {
        image = fixture.create_image(make_texture_info(64, 64, format), {.movable = true});
        unwrap_result(image.set_layout(static_cast<VkImageLayout>(layout)));
    }
    for (std::size_t index = 0; index < images.size(); index += 2) images[index] = {};
    Compactor compactor = unwrap_result(Compactor::create(fixture.allocator));
    const auto moves = unwrap_result(compactor.begin_pass());
    CHECK((moves.begin() != moves.end()) == expected);
}

TEST_CASE("an upload transitions all subresources out of ZERO_INITIALIZED, and preserves the zeros") {
    TransferFixture fixture;
    VkImageCreateInfo info = make_texture_info(4, 4);
    info.mipLevels = 2;
    info.initialLayout = newer::zero_initialized_layout;
    const Image image = fixture.create_image(info);
    const Bytes data = make_random_bytes(64);
    CHECK(fixture.uploader.write(image, info, data.data(), 64, {.old_layout = info.initialLayout}).error() ==
          Error::bad_layout);
    CHECK(fixture.uploader.initialize(image, info, data.data(), 64, {.layout = info.initialLayout}).error() ==
          Error::bad_layout);
    unwrap_result(fixture.uploader.initialize(image, info, data.data(), 64));
    CHECK(fixture.read_back_bytes(image, info, sampled_layout, ImageRegion{.level = 1}) == Bytes(16));
}

TEST_CASE("depth and stencil aspects are transferred in separate layouts") {
    TransferFixture fixture({.separate_depth_stencil_layouts = true});
    const VkImageCreateInfo info = make_texture_info(4, 4, VK_FORMAT_D32_SFLOAT_S8_UINT);
    const Image image = fixture.create_image(info);
    const ImageRegion depth{.aspect = VK_IMAGE_ASPECT_DEPTH_BIT};
    const ImageRegion stencil{.aspect = VK_IMAGE_ASPECT_STENCIL_BIT};
    constexpr VkImageLayout depth_layout = VK_IMAGE_LAYOUT_DEPTH_READ_ONLY_OPTIMAL;
    constexpr VkImageLayout stencil_layout = VK_IMAGE_LAYOUT_STENCIL_READ_ONLY_OPTIMAL;
    const Bytes expected_depth = make_random_bytes(64);
    const Bytes expected_stencil = make_random_bytes(16, 2);
    unwrap_result(fixture.uploader.write(image, info, expected_depth.data(), 64,
                                         {depth, VK_IMAGE_LAYOUT_UNDEFINED, depth_layout}));
    unwrap_result(fixture.uploader.write(image, info, expected_stencil.data(), 16,
                                         {stencil, VK_IMAGE_LAYOUT_UNDEFINED, stencil_layout}));
    CHECK(fixture.read_back_bytes(image, info, depth_layout, depth) == expected_depth);
    CHECK(fixture.read_back_bytes(image, info, stencil_layout, stencil) == expected_stencil);
    CHECK(fixture.readback.read(image, info, depth_layout, stencil).error() == Error::bad_layout);
    CHECK(fixture.uploader.initialize(image, info, make_random_bytes(80).data(), 80, {.layout = depth_layout})
              .error() == Error::bad_layout);
}

TEST_CASE("an aspect can be transferred only if its own usage has the transfer bits") {
    TransferFixture fixture;
    const bool is_stencil_transferable = GENERATE(true, false);
    VkImageCreateInfo info = make_texture_info(4, 4, VK_FORMAT_D32_SFLOAT_S8_UINT);
    VkImageStencilUsageCreateInfo stencil{VK_STRUCTURE_TYPE_IMAGE_STENCIL_USAGE_CREATE_INFO, nullptr,
                                          VK_IMAGE_USAGE_SAMPLED_BIT};
    info.pNext = &stencil;
    ImageRegion allowed{.aspect = VK_IMAGE_ASPECT_DEPTH_BIT};
    ImageRegion forbidden{.aspect = VK_IMAGE_ASPECT_STENCIL_BIT};
    if (is_stencil_transferable) {
        std::swap(info.usage, stencil.stencilUsage);
        std::swap(allowed, forbidden);
    }
    const Image image = fixture.create_image(info);
    const Bytes expected = make_random_bytes(is_stencil_transferable ? 16 : 64);
    unwrap_result(fixture.uploader.write(image, info, expected.data(), expected.size(),
                                         {allowed, VK_IMAGE_LAYOUT_UNDEFINED}));
    CHECK(fixture.read_back_bytes(image, info, sampled_layout, allowed) == expected);
    CHECK(fixture.readback.read(image, info, sampled_layout, forbidden).error() == Error::missing_usage);
}

TEST_CASE("a transfer queue moves depth images only if they have one sample") {
    TransferFixture fixture({.transfer_queue_granularity = VkExtent3D{0, 0, 0}}, 1);
    VkImageCreateInfo info = make_texture_info(32, 32, VK_FORMAT_D32_SFLOAT);
    info.samples = GENERATE(VK_SAMPLE_COUNT_1_BIT, VK_SAMPLE_COUNT_4_BIT);
    std::vector<Image> images(256);
    for (Image& image : images) {
        image = fixture.create_image(info, {.movable = true});
        const VkImageMemoryBarrier barrier{.newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                           .image = image.handle(),
                                           .subresourceRange = {VK_IMAGE_ASPECT_DEPTH_BIT, 0, 1, 0, 1}};
        fixture.device.vk.vkCmdPipelineBarrier(fixture.commands, VK_PIPELINE_STAGE_TRANSFER_BIT,
                                               VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, nullptr, 0, nullptr, 1,
                                               &barrier);
        unwrap_result(image.set_layout(VK_IMAGE_LAYOUT_GENERAL));
        unwrap_result(image.set_queue_family(1));
    }
    fixture.finish();
    CHECK((count_moves(fixture, images) > 0) == (info.samples == VK_SAMPLE_COUNT_1_BIT));
}

TEST_CASE("a transfer queue enforces minImageTransferGranularity and rejects depth formats") {
    TransferFixture fixture({.transfer_queue_granularity = VkExtent3D{8, 8, 8}}, 1);
    const VkImageCreateInfo info = make_texture_info(20, 16);
    const Image image = fixture.create_image(info);
    const ImageRegion aligned{.offset = {16, 8, 0}};
    const ImageRegion unaligned{.offset = {4, 0, 0}, .extent = {4, 8, 1}};
    const Bytes expected = make_random_bytes(128);
    unwrap_result(
        fixture.uploader.write(image, info, expected.data(), 128, {aligned, VK_IMAGE_LAYOUT_UNDEFINED}));
    CHECK(fixture.read_back_bytes(image, info, sampled_layout, aligned) == expected);
    CHECK(fixture.uploader.write(image, info, expected.data(), 128, {unaligned}).error() ==
          Error::partial_block);
    CHECK(fixture.readback.read(image, info, sampled_layout, unaligned).error() == Error::partial_block);

    const VkImageCreateInfo depth_info = make_texture_info(8, 4, VK_FORMAT_D32_SFLOAT);
    const Image depth = fixture.create_image(depth_info);
    CHECK(fixture.uploader.initialize(depth, depth_info, expected.data(), 128).error() ==
          Error::needs_consumer_queue);
    CHECK(fixture.readback.read(depth, depth_info, sampled_layout).error() == Error::needs_consumer_queue);
    CHECK(Readback::create(fixture.allocator, {.queue_family = 2}).error() == Error::out_of_range);
}

}  // namespace ashlar::test
