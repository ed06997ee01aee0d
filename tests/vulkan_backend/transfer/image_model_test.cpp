// Random region writes and reads on images of varied formats, checked against arrays of texel blocks.
#include "support/frame_fixture.hpp"

namespace ashlar::test {
namespace {

struct Shape {
    VkFormat format;
    std::uint32_t block_bytes;
    std::uint32_t block_side;
    VkExtent3D extent;
    std::uint32_t levels;
    std::uint32_t layers;
};

constexpr Shape shapes[] = {
    {VK_FORMAT_R8G8B8A8_UNORM, 4, 1, {61, 47, 1}, 6, 3},
    {VK_FORMAT_R8_UINT, 1, 1, {33, 19, 21}, 4, 1},
    {VK_FORMAT_R8G8B8_UNORM, 3, 1, {75, 50, 1}, 3, 2},
    {VK_FORMAT_R32G32B32_UINT, 12, 1, {41, 30, 1}, 2, 1},
    {VK_FORMAT_BC1_RGB_UNORM_BLOCK, 8, 4, {150, 90, 1}, 8, 2},
    {VK_FORMAT_BC7_UNORM_BLOCK, 16, 4, {99, 130, 1}, 3, 1},
    {VK_FORMAT_D16_UNORM, 2, 1, {90, 70, 1}, 2, 1},
};

/// max_staging_bytes is below each image's size, so initialization takes several frames.
constexpr UploaderOptions tight_staging{.first_stage_size = 1000, .max_staging_bytes = 10 * kib};

class ImageModelTest {
public:
    ImageModelTest(FrameLoop& loop, Allocator& allocator, const Shape& shape)
        : loop_(loop), shape_(shape), info_(make_texture_info(0, 0, shape.format)) {
        info_.imageType = shape.extent.depth > 1 ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D;
        info_.extent = shape.extent;
        info_.mipLevels = shape.levels;
        info_.arrayLayers = shape.layers;
        image_ = unwrap_result(allocator.create_image(info_));
    }

    void run() {
        initialize();
        for (int round = 0; round < 5; ++round) {
            for (int count = 0; count < 8; ++count) write(sample_region());
            const ImageRegion region = sample_region();
            Bytes expected;
            for_each_row(region, [&](const unsigned char* row, std::size_t size) {
                expected.insert(expected.end(), row, row + size);
            });
            REQUIRE(are_bytes_equal(loop_.read_back_bytes(image_, info_, sampled_layout, region), expected));
        }
        for (std::uint32_t level = 0; level < shape_.levels; ++level)
            REQUIRE(are_bytes_equal(
                loop_.read_back_bytes(image_, info_, sampled_layout, ImageRegion{.level = level}),
                levels_[level]));
    }

private:
    std::uint32_t count_blocks(std::uint32_t texels) const {
        return (texels + shape_.block_side - 1) / shape_.block_side;
    }
    VkExtent3D get_level_extent(std::uint32_t level) const {
        const auto get_level_size = [&](std::uint32_t full) { return std::max(full >> level, 1U); };
        return {get_level_size(shape_.extent.width), get_level_size(shape_.extent.height),
                get_level_size(shape_.extent.depth)};
    }

    /// Calls `attempt(resume_at)` once per frame until it succeeds, and returns the frame count.
    template <class Attempt>
    int upload_until_complete(const Attempt& attempt) {
        int frames = 1;
        Upload upload = attempt(0);
        for (; upload.error() == Error::staging_full && frames < 1000; ++frames) {
            loop_.advance_frame();
            upload = attempt(upload.taken);
        }
        unwrap_result(upload);
        return frames;
    }

    void initialize() {
        Bytes all_levels;
        for (std::uint32_t level = 0; level < shape_.levels; ++level) {
            const VkExtent3D extent = get_level_extent(level);
            levels_.push_back(make_random_bytes(count_blocks(extent.width) * count_blocks(extent.height) *
                                                    extent.depth * shape_.layers * shape_.block_bytes,
                                                random_()));
            all_levels.insert(all_levels.end(), levels_.back().begin(), levels_.back().end());
        }
        CHECK(upload_until_complete([&](std::uint64_t resume_at) {
                  return loop_.uploader.initialize(image_, info_, all_levels.data(), all_levels.size(),
                                                   {.resume_at = resume_at});
              }) > 1);
    }

    void write(const ImageRegion& region) {
        Bytes data;
        for_each_row(region, [&](unsigned char* row, std::size_t size) {
            std::memcpy(row, make_random_bytes(size, random_()).data(), size);
            data.insert(data.end(), row, row + size);
        });
        upload_until_complete([&](std::uint64_t resume_at) {
            return loop_.uploader.write(image_, info_, data.data(), data.size(),
                                        {.region = region, .resume_at = resume_at});
        });
    }

    /// Returns the offset and length of a subrange of [0, size) that is aligned to `step` or ends at `size`.
    std::pair<std::uint32_t, std::uint32_t> sample_span(std::uint32_t size, std::uint32_t step = 1) {
        const std::uint32_t steps = (size + step - 1) / step;
        const auto first = static_cast<std::uint32_t>(random_() % steps);
        const auto count = static_cast<std::uint32_t>(1 + random_() % (steps - first));
        return {first * step, std::min(count * step, size - first * step)};
    }

    ImageRegion sample_region() {
        const std::uint32_t level = random_() % 2 == 0 ? 0 : sample_span(shape_.levels).first;
        const VkExtent3D extent = get_level_extent(level);
        const auto [x, width] = sample_span(extent.width, shape_.block_side);
        const auto [y, height] = sample_span(extent.height, shape_.block_side);
        const auto [z, depth] = sample_span(extent.depth);
        const auto [layer, layers] = sample_span(shape_.layers);
        return {level,
                layer,
                layers,
                {static_cast<int>(x), static_cast<int>(y), static_cast<int>(z)},
                {width, height, depth}};
    }

    template <class Visit>
    void for_each_row(const ImageRegion& region, const Visit& visit) {
        const VkExtent3D extent = get_level_extent(region.level);
        const std::uint32_t left = count_blocks(static_cast<std::uint32_t>(region.offset.x));
        const std::uint32_t top = count_blocks(static_cast<std::uint32_t>(region.offset.y));
        const std::uint32_t front = region.first_layer + static_cast<std::uint32_t>(region.offset.z);
        for (std::uint32_t slice = front; slice < front + region.layer_count * region.extent.depth; ++slice) {
            for (std::uint32_t row = top; row < top + count_blocks(region.extent.height); ++row) {
                const std::size_t block =
                    (slice * count_blocks(extent.height) + row) * count_blocks(extent.width) + left;
                visit(&levels_[region.level][block * shape_.block_bytes],
                      count_blocks(region.extent.width) * shape_.block_bytes);
            }
        }
    }

    FrameLoop& loop_;
    const Shape shape_;
    VkImageCreateInfo info_;
    Image image_;
    std::vector<Bytes> levels_;
    std::mt19937_64 random_{6};
};

}  // namespace

TEST_CASE("image uploads and readbacks match the model on every layout") {
    const std::string name = GENERATE(from_range(list_layout_names()));
    FrameFixture fixture(name, tight_staging);
    for (const Shape& shape : shapes) {
        CAPTURE(name, shape.format);
        ImageModelTest(fixture, fixture.allocator, shape).run();
    }
}

TEST_CASE("image uploads and readbacks match the model on a real driver, with no validation error") {
    run_on_real_driver([](const tools::Device& device, Allocator& allocator) {
        const auto get_format_properties = device.instance_function<PFN_vkGetPhysicalDeviceFormatProperties>(
            "vkGetPhysicalDeviceFormatProperties");
        FrameLoop loop(device, allocator, tight_staging);
        int tested_format_count = 0;
        for (const Shape& shape : shapes) {
            CAPTURE(shape.format);
            VkFormatProperties properties{};
            get_format_properties(device.physical_device, shape.format, &properties);
            if ((properties.optimalTilingFeatures & VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT) == 0) continue;
            ImageModelTest(loop, allocator, shape).run();
            ++tested_format_count;
        }
        CHECK(tested_format_count >= 3);  // three of the formats are mandatory
    });
}

}  // namespace ashlar::test
