#include "support/frame_fixture.hpp"

namespace ashlar::test {

TEST_CASE("the GPU reads each frame's FrameRing data, on every layout with 1 or 5 frames in flight") {
    const std::string name = GENERATE(from_range(list_layout_names()));
    const std::uint32_t frames_in_flight = GENERATE(1U, 5U);
    CAPTURE(name, frames_in_flight);
    FrameFixture fixture(name, {}, defer_destruction, frames_in_flight);
    FrameRing ring =
        unwrap_result(FrameRing::create(fixture.allocator, {.first_buffer_size = 4 * kib, .idle_frames = 2}));
    const VkPhysicalDeviceLimits& limits = fixture.device.properties.limits;
    const Buffer destination = fixture.create_buffer(mib);
    Bytes expected;
    std::mt19937_64 random(1);
    for (int frame = 0; frame < 20; ++frame, fixture.advance_frame()) {
        for (std::uint64_t count = random() % 10; count > 0; --count) {
            const Bytes data = make_random_bytes(sample_log_uniform(random, 1, 6 * kib), random());
            const FrameRange range = unwrap_result(ring.push(data.data(), data.size()));
            REQUIRE(range.offset % std::max(limits.minUniformBufferOffsetAlignment,
                                            limits.minStorageBufferOffsetAlignment) ==
                    0);
            const VkBufferCopy region{range.offset, expected.size(), data.size()};
            fixture.device.vk.vkCmdCopyBuffer(fixture.commands, range.buffer, destination.handle(), 1,
                                              &region);
            expected.insert(expected.end(), data.begin(), data.end());
        }
    }
    ring = {};  // destroyed with frames in flight
    CHECK(are_bytes_equal(fixture.read_back_bytes(destination, 0U, expected.size()), expected));
}

TEST_CASE("FrameRing applies the requested alignment and returns matching device addresses") {
    FrameFixture fixture;
    FrameRing ring = unwrap_result(
        FrameRing::create(fixture.allocator, {.usage = VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT}));
    const FrameRange first = unwrap_result(ring.allocate(1));
    CHECK(unwrap_result(ring.allocate(1)).offset == 16);
    const FrameRange third = unwrap_result(ring.allocate(1, 4096));
    CHECK(third.offset == 4096);
    CHECK(third.data == first.data + 4096);
    CHECK(first.device_address != 0);
    CHECK(third.device_address == first.device_address + 4096);
}

TEST_CASE("FrameRing shrinks to 512 KiB after a 10 MiB allocation expires") {
    FrameFixture fixture;
    FrameRing ring = unwrap_result(FrameRing::create(fixture.allocator, {.idle_frames = 5}));
    unwrap_result(ring.allocate(10 * mib));
    for (int frame = 0; frame < 10; ++frame, fixture.advance_frame()) unwrap_result(ring.allocate(100));
    CHECK(ring.capacity() == 512 * kib);
    fixture.finish();
    ring.trim();
    CHECK(ring.capacity() == 0);
    CHECK(unwrap_result(ring.allocate(100)).offset == 0);
}

TEST_CASE("a 33 MiB request that grows by 1 KiB per frame keeps FrameRing capacity within 80 MiB") {
    FrameFixture fixture;
    FrameRing ring = unwrap_result(FrameRing::create(fixture.allocator));
    for (std::uint64_t frame = 0; frame < 30; ++frame, fixture.advance_frame()) {
        unwrap_result(ring.allocate(33 * mib + frame * kib));
        REQUIRE(ring.capacity() <= 80 * mib);
    }
}

TEST_CASE("FrameRing rejects invalid options and requests with a specific Error") {
    AllocatorFixture fixture;
    CHECK(FrameRing::create(fixture.allocator, {.usage = 0}).error() == Error::missing_usage);
    CHECK(FrameRing::create(fixture.allocator, {.first_buffer_size = 0}).error() == Error::zero_size);
    FrameRing ring = unwrap_result(FrameRing::create(fixture.allocator));
    CHECK(ring.allocate(1).error() == Error::clock_stopped);
    unwrap_result(fixture.allocator.advance(1, 0));
    unwrap_result(ring.allocate(1));
    CHECK(ring.allocate(0).error() == Error::zero_size);
    CHECK(ring.allocate(1, 3).error() == Error::bad_alignment);
    CHECK(ring.allocate(UINT64_MAX).error() == Error::size_overflow);
    CHECK(ring.allocate(1024 * gib).error() == Error::out_of_device_memory);
    CHECK(ring.push(nullptr, 1).error() == Error::missing_data);
    CHECK(unwrap_result(ring.allocate(1)).offset > 0);
}

}  // namespace ashlar::test
