// These tests inspect the recorded commands without executing them.
#include "support/frame_fixture.hpp"

#include <span>

namespace ashlar::test {
namespace {

/// A queue family ownership transfer: both families, then a buffer's offset and size or an image's layouts.
using OwnershipTransfer = std::tuple<std::uint32_t, std::uint32_t, std::uint64_t, std::uint64_t>;
std::vector<OwnershipTransfer> ownership_transfers;
std::vector<VkBufferImageCopy> image_copies;

void spy_on_commands(AllocatorOptions& options) {
    use_small_blocks(options);
    ownership_transfers.clear();
    image_copies.clear();
    options.functions.vkCmdPipelineBarrier =
        [](VkCommandBuffer, VkPipelineStageFlags source_stages, VkPipelineStageFlags destination_stages,
           VkDependencyFlags, std::uint32_t, const VkMemoryBarrier*, std::uint32_t buffer_count,
           const VkBufferMemoryBarrier* buffers, std::uint32_t image_count,
           const VkImageMemoryBarrier* images) {
            const std::size_t before = ownership_transfers.size();
            for (const auto& barrier : std::span(buffers, buffer_count))
                ownership_transfers.emplace_back(barrier.srcQueueFamilyIndex, barrier.dstQueueFamilyIndex,
                                                 barrier.offset, barrier.size);
            for (const auto& barrier : std::span(images, image_count))
                ownership_transfers.emplace_back(barrier.srcQueueFamilyIndex, barrier.dstQueueFamilyIndex,
                                                 barrier.oldLayout, barrier.newLayout);
            std::erase_if(ownership_transfers, [](const OwnershipTransfer& transfer) {
                return std::get<0>(transfer) == std::get<1>(transfer);
            });
            // vkCmdPipelineBarrier-srcStageMask-09633 and -09634
            if (ownership_transfers.size() != before)
                CHECK(((source_stages | destination_stages) & VK_PIPELINE_STAGE_HOST_BIT) == 0);
        };
    options.functions.vkCmdCopyBuffer = [](VkCommandBuffer, VkBuffer, VkBuffer, std::uint32_t,
                                           const VkBufferCopy*) {};
    options.functions.vkCmdCopyBufferToImage = [](VkCommandBuffer, VkBuffer, VkImage, VkImageLayout,
                                                  std::uint32_t count, const VkBufferImageCopy* regions) {
        image_copies.insert(image_copies.end(), regions, regions + count);
    };
}

constexpr UploaderOptions on_transfer_queue{.queue_family = 2, .consumer_family = 0};

}  // namespace

TEST_CASE("record releases the written ranges, and record_acquire acquires the same ranges once") {
    FrameFixture fixture(discrete_gpu, on_transfer_queue, spy_on_commands);
    const Bytes data = make_random_bytes(400);
    const Buffer buffer = fixture.create_buffer(1000);
    for (const std::uint64_t offset : {500U, 100U, 150U})
        unwrap_result(fixture.uploader.write(buffer, data.data(), 100, {.offset = offset}));
    const VkImageCreateInfo info = make_texture_info(10, 10);
    unwrap_result(fixture.uploader.initialize(fixture.create_image(info), info, data.data(), 400));

    const std::uint32_t families[] = {0, 2};
    VkBufferCreateInfo concurrent = make_buffer_info(400);
    concurrent.sharingMode = VK_SHARING_MODE_CONCURRENT;
    concurrent.queueFamilyIndexCount = 2;
    concurrent.pQueueFamilyIndices = families;
    unwrap_result(
        fixture.uploader.initialize(unwrap_result(fixture.allocator.create_buffer(concurrent)), data));

    const std::vector<OwnershipTransfer> expected{
        {2, 0, 100, 150}, {2, 0, 500, 100}, {2, 0, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, sampled_layout}};
    fixture.finish();
    CHECK(std::exchange(ownership_transfers, {}) == expected);
    CHECK(fixture.device.live().images == 1);  // the handle is destroyed, but the acquire is pending
    unwrap_result(fixture.uploader.record_acquire(fixture.commands));
    CHECK(std::exchange(ownership_transfers, {}) == expected);
    unwrap_result(fixture.uploader.record_acquire(fixture.commands));
    CHECK(ownership_transfers.empty());
    fixture.finish();
    CHECK(fixture.device.live().images == 0);
}

TEST_CASE("a multi-frame image upload is split at image_granularity, and released after its last part") {
    UploaderOptions options = on_transfer_queue;
    options.max_staging_bytes = 1000;
    options.image_granularity = {8, 8, 8};
    FrameFixture fixture(discrete_gpu, options, spy_on_commands);
    const VkImageCreateInfo info = make_texture_info(10, 60);
    const Image image = fixture.create_image(info);
    const Bytes data = make_random_bytes(2400);
    Upload upload(Error::staging_full);
    for (int frame = 0; frame < 3; ++frame, fixture.finish()) {
        CHECK(ownership_transfers.empty());
        upload = fixture.uploader.initialize(image, info, data.data(), 2400, {.resume_at = upload.taken});
    }
    REQUIRE_OK(upload);
    CHECK(ownership_transfers.size() == 1);
    REQUIRE(image_copies.size() == 3);
    CHECK(image_copies[1].imageOffset.y == 24);
    CHECK(image_copies[2].imageOffset.y == 48);
    CHECK(image_copies[2].imageExtent.height == 12);
}

TEST_CASE("a region must be aligned to image_granularity, in texel blocks") {
    const auto get_error = [](std::uint32_t granularity, std::int32_t x, std::uint32_t width) {
        FrameFixture fixture(discrete_gpu, {.image_granularity = {granularity, granularity, granularity}},
                             spy_on_commands);
        const VkImageCreateInfo info = make_texture_info(40, 4, VK_FORMAT_BC1_RGB_UNORM_BLOCK);
        const ImageRegion region{.offset = {x, 0, 0}, .extent = {width, 4, 1}};
        return fixture.uploader
            .write(fixture.create_image(info), info, make_random_bytes(80).data(), 2 * width, {region})
            .error();
    };
    CHECK(get_error(4, 16, 16) == Error::none);
    CHECK(get_error(4, 32, 8) == Error::none);
    CHECK(get_error(4, 4, 16) == Error::partial_block);
    CHECK(get_error(4, 16, 8) == Error::partial_block);
    CHECK(get_error(0, 0, 40) == Error::none);
    CHECK(get_error(0, 0, 32) == Error::partial_block);
    CHECK(get_error(0, 32, 8) == Error::partial_block);
}

TEST_CASE("a transfer queue returns needs_consumer_queue for depth formats and released images") {
    FrameFixture fixture(discrete_gpu, on_transfer_queue, spy_on_commands);
    const Bytes data = make_random_bytes(400);
    const VkImageCreateInfo depth = make_texture_info(10, 10, VK_FORMAT_D32_SFLOAT);
    CHECK(fixture.uploader.initialize(fixture.create_image(depth), depth, data.data(), 400).error() ==
          Error::needs_consumer_queue);

    const VkImageCreateInfo info = make_texture_info(10, 10);
    const Image image = fixture.create_image(info);
    const auto initialize = [&] {
        return fixture.uploader.initialize(image, info, data.data(), 400).error();
    };
    CHECK(initialize() == Error::none);
    CHECK(initialize() == Error::needs_consumer_queue);
    fixture.record();
    CHECK(initialize() == Error::needs_consumer_queue);
    unwrap_result(fixture.uploader.record_acquire(fixture.commands));
    CHECK(fixture.uploader.write(image, info, data.data(), 400).error() == Error::needs_consumer_queue);
    CHECK(initialize() == Error::none);
}

TEST_CASE("a buffer does not move between a transfer queue write and record_acquire") {
    FrameFixture fixture(discrete_gpu, on_transfer_queue, spy_on_commands);
    std::vector<Buffer> buffers = fixture.create_buffers(40, 16 * kib, {.movable = true});
    std::mt19937_64 random(1);
    erase_random(buffers, random);
    for (const Buffer& buffer : buffers) unwrap_result(fixture.uploader.write(buffer, "x", 1));
    fixture.record();
    AllocationView moved;
    const auto count_moves = [&] {
        const auto on_moved = [&](const Moved& move) { moved = move.resource; };
        return unwrap_result(unwrap_result(Defragmenter::create(fixture.allocator))
                                 .step(fixture.commands, {}, on_moved))
            .moves;
    };
    CHECK(count_moves() == 0);
    unwrap_result(fixture.uploader.record_acquire(fixture.commands));
    REQUIRE(count_moves() > 0);
    const Buffer& in_flight = *std::find(buffers.begin(), buffers.end(), moved);
    CHECK(fixture.uploader.write(in_flight, "x", 1).error() == Error::moving);
}

}  // namespace ashlar::test
