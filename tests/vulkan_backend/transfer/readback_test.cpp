#include "support/frame_fixture.hpp"

namespace ashlar::test {

TEST_CASE("a ticket becomes ready when its frame completes, with one vkInvalidateMappedMemoryRanges call") {
    FrameFixture fixture(tiler_gpu);
    const Bytes data = make_random_bytes(100);
    const Buffer buffer = fixture.create_buffer(100);
    unwrap_result(fixture.uploader.initialize(buffer, data));
    const Ticket ticket = unwrap_result(fixture.readback.read(buffer, 40));
    unwrap_result(fixture.allocator.advance(1, 0));
    CHECK(ticket.data().error() == Error::not_ready);
    fixture.advance_frame();
    CHECK(ticket.data().error() == Error::not_ready);
    fixture.advance_frame();
    CHECK(are_bytes_equal(get_ticket_bytes(ticket), {data.begin() + 40, data.end()}));
    CHECK(fixture.device.call_count("vkInvalidateMappedMemoryRanges") == 1);
}

TEST_CASE("a ticket is ready only after every timeline completes") {
    FrameFixture fixture(discrete_gpu, {}, [](AllocatorOptions& options) { options.timelines = 2; });
    unwrap_result(fixture.allocator.advance_timeline(1, 500, 499));
    const Ticket ticket = unwrap_result(fixture.readback.read(fixture.create_buffer(100)));
    fixture.finish();
    CHECK(!ticket.is_ready());
    unwrap_result(fixture.allocator.advance_timeline(1, 500, 500));
    CHECK(ticket.is_ready());
}

TEST_CASE("a ticket's data remains valid after later reads, trim and destruction of the Readback") {
    FrameFixture fixture(tiler_gpu, {.first_stage_size = 256});
    const Buffer buffer = fixture.create_buffer(100);
    unwrap_result(fixture.uploader.initialize(buffer, make_random_bytes(100)));
    Ticket first = unwrap_result(fixture.readback.read(buffer));
    fixture.finish();
    for (std::uint64_t seed = 2; seed < 10; ++seed) {
        unwrap_result(fixture.uploader.write(buffer, make_random_bytes(100, seed).data(), 100));
        CHECK(are_bytes_equal(fixture.read_back_bytes(buffer), make_random_bytes(100, seed)));
        fixture.readback.trim();
    }
    CHECK(fixture.readback.capacity() == 256);
    fixture.readback = unwrap_result(Readback::create(fixture.allocator));
    CHECK(are_bytes_equal(get_ticket_bytes(first), make_random_bytes(100)));

    const std::size_t live = fixture.device.live().buffers;
    first.reset();
    CHECK(fixture.device.live().buffers == live - 1);
    CHECK(first.data().error() == Error::not_allocated);
}

TEST_CASE("a ticket that is destroyed early keeps its staging buffer alive until the copy completes") {
    FrameFixture fixture(discrete_gpu, {}, {});
    unwrap_result(fixture.readback.read(fixture.create_buffer(100)));
    fixture.readback.trim();
    fixture.advance_frame();
    fixture.readback.trim();
    CHECK(fixture.readback.capacity() == mib);
    fixture.advance_frame(62);
    CHECK(fixture.readback.capacity() == 0);
}

TEST_CASE("an invalid read returns a specific Error and records no command") {
    FrameFixture fixture;
    Readback& readback = fixture.readback;
    const Buffer buffer = fixture.create_buffer(100);
    CHECK(readback.read(buffer, 1, 100).error() == Error::out_of_range);
    CHECK(readback.read(buffer, 101).error() == Error::out_of_range);
    CHECK(readback.read(buffer, 100).error() == Error::zero_size);
    CHECK(readback.read(Buffer()).error() == Error::not_allocated);
    const VkImageCreateInfo info = make_texture_info(4, 4);
    CHECK(readback.read(fixture.create_image(info), info, VK_IMAGE_LAYOUT_UNDEFINED).error() ==
          Error::bad_layout);
    CHECK(readback.read(fixture.create_image(info), info, sampled_layout, {.level = 1}).error() ==
          Error::out_of_range);
    CHECK(readback.read(fixture.create_image(make_image_info(4, 4)), info, sampled_layout).error() ==
          Error::missing_usage);
    fixture.record();
    CHECK(fixture.device.call_count("vkCmdPipelineBarrier") == 0);
    CHECK(readback.capacity() == 0);
}

}  // namespace ashlar::test
