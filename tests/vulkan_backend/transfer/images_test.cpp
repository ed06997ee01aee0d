#include "support/frame_fixture.hpp"

namespace ashlar::test {

TEST_CASE("the required data size of a 25x13 level follows the format's texel block size") {
    const auto [format, bytes] =
        GENERATE(table<VkFormat, std::size_t>({{VK_FORMAT_R4G4_UNORM_PACK8, 25 * 13},
                                               {VK_FORMAT_A4R4G4B4_UNORM_PACK16, 25 * 13 * 2},
                                               {VK_FORMAT_R16G16B16_SFLOAT, 25 * 13 * 6},
                                               {VK_FORMAT_X8_D24_UNORM_PACK32, 25 * 13 * 4},
                                               {VK_FORMAT_S8_UINT, 25 * 13},
                                               {VK_FORMAT_D24_UNORM_S8_UINT, 25 * 13 * 5},
                                               {VK_FORMAT_EAC_R11G11_UNORM_BLOCK, 7 * 4 * 16},
                                               {VK_FORMAT_ASTC_8x5_SRGB_BLOCK, 4 * 3 * 16},
                                               {VK_FORMAT_ASTC_12x10_SFLOAT_BLOCK, 3 * 2 * 16}}));
    CAPTURE(format);
    FrameFixture fixture;
    // The simulated device lacks some of these formats, so nothing is recorded.
    const Image image = fixture.create_image(make_texture_info(25, 13));
    const Bytes data = make_random_bytes(bytes + 1);
    const VkImageCreateInfo info = make_texture_info(25, 13, format);
    CHECK(fixture.uploader.initialize(image, info, data.data(), bytes + 1).error() == Error::wrong_size);
    CHECK(fixture.uploader.initialize(image, info, data.data(), bytes).error() == Error::none);
}

TEST_CASE("initialize takes depth data before stencil data, and each aspect is read separately") {
    FrameFixture fixture;
    const VkImageCreateInfo info = make_texture_info(5, 3, VK_FORMAT_D16_UNORM_S8_UINT);
    const Image image = fixture.create_image(info);
    const Bytes data = make_random_bytes(45);
    unwrap_result(fixture.uploader.initialize(image, info, data.data(), 45));
    CHECK(are_bytes_equal(fixture.read_back_bytes(image, info, sampled_layout,
                                                  ImageRegion{.aspect = VK_IMAGE_ASPECT_DEPTH_BIT}),
                          {data.begin(), data.begin() + 30}));
    CHECK(are_bytes_equal(fixture.read_back_bytes(image, info, sampled_layout,
                                                  ImageRegion{.aspect = VK_IMAGE_ASPECT_STENCIL_BIT}),
                          {data.begin() + 30, data.end()}));
    CHECK(fixture.readback.read(image, info, sampled_layout).error() == Error::bad_aspect);
}

TEST_CASE("initialize with data for level 0 only transitions every level to the layout") {
    FrameFixture fixture;
    VkImageCreateInfo info = make_texture_info(8, 8);
    info.mipLevels = 4;
    const Image image = fixture.create_image(info);
    const Bytes data = make_random_bytes(256);
    unwrap_result(
        fixture.uploader.initialize(image, info, data.data(), 256, {.layout = VK_IMAGE_LAYOUT_GENERAL}));
    unwrap_result(fixture.uploader.write(image, info, data.data(), 4,
                                         {{.level = 3}, VK_IMAGE_LAYOUT_GENERAL, sampled_layout}));
    CHECK(are_bytes_equal(fixture.read_back_bytes(image, info, VK_IMAGE_LAYOUT_GENERAL), data));
    CHECK(are_bytes_equal(fixture.read_back_bytes(image, info, sampled_layout, ImageRegion{.level = 3}),
                          {data.begin(), data.begin() + 4}));
}

TEST_CASE("600 region writes to one image record at most 8 barriers") {
    FrameFixture fixture;
    const VkImageCreateInfo info = make_texture_info(1, 600);
    const Image image = fixture.create_image(info);
    const Bytes data = make_random_bytes(2400);
    unwrap_result(fixture.uploader.initialize(image, info, Bytes(2400).data(), 2400));
    fixture.record();
    for (int row = 0; row < 600; ++row) {
        unwrap_result(fixture.uploader.write(image, info, data.data() + 4 * row, 4,
                                             {.region = {.offset = {0, row, 0}, .extent = {1, 1, 1}}}));
    }
    fixture.record();
    CHECK(fixture.device.call_count("vkCmdPipelineBarrier") <= 8);
    CHECK(are_bytes_equal(fixture.read_back_bytes(image, info, sampled_layout), data));
}

TEST_CASE("pending image writes and reads remain valid after the image is moved or destroyed") {
    FrameFixture fixture(discrete_gpu, {}, use_small_blocks);
    Defragmenter defragmenter = unwrap_result(Defragmenter::create(fixture.allocator));
    const VkImageCreateInfo info = make_texture_info(64, 64);
    std::vector<Image> images(40);
    for (Image& image : images) {
        image = fixture.create_image(info, {.movable = true});
        unwrap_result(fixture.uploader.initialize(image, info, Bytes(16 * kib).data(), 16 * kib));
    }
    fixture.finish();
    std::mt19937_64 random(1);
    erase_random(images, random);
    fixture.finish();

    std::vector<Ticket> tickets;
    for (const Image& image : images) {
        unwrap_result(fixture.uploader.write(image, info, make_random_bytes(16 * kib, tickets.size()).data(),
                                             16 * kib));
        tickets.push_back(unwrap_result(fixture.readback.read(image, info, sampled_layout)));
    }
    CHECK(unwrap_result(defragmenter.step(fixture.commands, {}, [](const Moved&) {})).moves > 0);
    images.clear();
    fixture.finish();
    for (std::size_t index = 0; index < tickets.size(); ++index)
        CHECK(are_bytes_equal(get_ticket_bytes(tickets[index]), make_random_bytes(16 * kib, index)));
}

TEST_CASE("the default layout returns bad_layout for an image without SAMPLED usage") {
    FrameFixture fixture;
    const VkImageCreateInfo info = make_image_info(
        4, 4, VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT);
    const Image image = fixture.create_image(info);
    const Bytes data = make_random_bytes(64);
    constexpr VkImageLayout general = VK_IMAGE_LAYOUT_GENERAL;
    CHECK(fixture.uploader.initialize(image, info, data.data(), 64).error() == Error::bad_layout);
    CHECK(fixture.uploader.write(image, info, data.data(), 64, {.new_layout = general}).error() ==
          Error::bad_layout);
    CHECK(fixture.readback.read(image, info, sampled_layout).error() == Error::bad_layout);
    unwrap_result(fixture.uploader.initialize(image, info, data.data(), 64, {.layout = general}));
    CHECK(are_bytes_equal(fixture.read_back_bytes(image, info, general), data));
}

TEST_CASE("an invalid image write returns a specific Error and changes no data") {
    FrameFixture fixture(discrete_gpu, {.max_staging_bytes = 200});
    const VkImageCreateInfo info = make_texture_info(18, 16, VK_FORMAT_BC1_RGB_UNORM_BLOCK);
    const Image image = fixture.create_image(info);
    const Bytes good = make_random_bytes(160);
    unwrap_result(fixture.uploader.initialize(image, info, good.data(), 160));
    fixture.finish();

    const Bytes bad = make_random_bytes(1000, 2);
    const auto get_error = [&](const ImageWrite& write, std::uint64_t size = 160) {
        return fixture.uploader.write(image, info, bad.data(), size, write).error();
    };
    for (const ImageRegion& region :
         std::vector<ImageRegion>{{.level = 1},
                                  {.first_layer = 1},
                                  {.layer_count = 2},
                                  {.offset = {-4, 0, 0}},
                                  {.offset = {0, 16, 0}},
                                  {.offset = {0, 0, 1}},
                                  {.offset = {4, 0, 0}, .extent = {UINT32_MAX, 0, 0}},
                                  {.extent = {20, 16, 1}}})
        CHECK(get_error({region}) == Error::out_of_range);
    CHECK(get_error({{.layer_count = 0}}) == Error::zero_size);
    CHECK(get_error({{.offset = {2, 0, 0}}}) == Error::partial_block);
    CHECK(get_error({{.extent = {17, 0, 0}}}) == Error::partial_block);
    CHECK(get_error({{.aspect = VK_IMAGE_ASPECT_DEPTH_BIT}}) == Error::bad_aspect);
    CHECK(get_error({}, 159) == Error::wrong_size);
    CHECK(get_error({.new_layout = VK_IMAGE_LAYOUT_UNDEFINED}) == Error::bad_layout);
    CHECK(get_error({.resume_at = 8}) == Error::bad_resume);
    CHECK(fixture.uploader.write(image, info, nullptr, 160).error() == Error::missing_data);

    const auto get_initialize_error = [&](const VkImageCreateInfo& other) {
        return fixture.uploader.initialize(fixture.create_image(other), other, bad.data(), 400).error();
    };
    VkImageCreateInfo multisampled = make_texture_info(10, 10);
    multisampled.samples = VK_SAMPLE_COUNT_4_BIT;
    CHECK(get_initialize_error(multisampled) == Error::unsupported_format);
    CHECK(get_initialize_error(make_texture_info(10, 10, VK_FORMAT_G8_B8R8_2PLANE_420_UNORM)) ==
          Error::unsupported_format);
    CHECK(get_initialize_error(make_image_info(10, 10)) == Error::missing_usage);
    CHECK(get_initialize_error(make_texture_info(100, 1)) == Error::exceeds_staging);
    CHECK(!fixture.uploader.has_pending());
    CHECK(are_bytes_equal(fixture.read_back_bytes(image, info, sampled_layout), good));
}

}  // namespace ashlar::test
