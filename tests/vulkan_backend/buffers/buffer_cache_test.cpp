#include "support/frame_fixture.hpp"

namespace ashlar::test {
namespace {

constexpr VkBufferUsageFlags scratch_usage =
    VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;

}  // namespace

TEST_CASE("BufferCache reuses a buffer of matching usage and size after its frame completes") {
    FrameFixture fixture(discrete_gpu, {}, {});
    BufferCache cache = unwrap_result(BufferCache::create(fixture.allocator));
    VkBuffer first = unwrap_result(cache.acquire(1000, scratch_usage))->handle();
    fixture.advance_frame();
    CHECK(unwrap_result(cache.acquire(1000, scratch_usage))->handle() != first);
    fixture.advance_frame();
    CHECK(unwrap_result(cache.acquire(1000, VK_BUFFER_USAGE_TRANSFER_SRC_BIT))->handle() != first);
    CHECK(unwrap_result(cache.acquire(500, scratch_usage))->handle() != first);
    CHECK(unwrap_result(cache.acquire(900, scratch_usage))->handle() == first);
}

TEST_CASE("BufferCache rounds sizes up by at most 25%, with a minimum of 256 bytes") {
    FrameFixture fixture;
    BufferCache cache = unwrap_result(BufferCache::create(fixture.allocator));
    for (std::uint64_t size = 1; size < 20 * mib; size += size / 7 + 1) {
        const std::uint64_t actual_size = unwrap_result(cache.acquire(size, scratch_usage))->buffer_size();
        REQUIRE((actual_size >= size && actual_size <= std::max<std::uint64_t>(size + size / 4, 256)));
    }
}

TEST_CASE("BufferCache does not round up a size above 1 GiB") {
    FrameFixture fixture;
    BufferCache cache = unwrap_result(BufferCache::create(fixture.allocator));
    CHECK(unwrap_result(cache.acquire(gib + 1, scratch_usage))->buffer_size() == gib + 1);
}

TEST_CASE("BufferCache destroys an unused buffer after idle_frames") {
    const std::uint32_t idle_frames = GENERATE(0U, BufferCacheOptions().idle_frames, 10U);
    FrameFixture fixture;
    BufferCache cache = unwrap_result(BufferCache::create(fixture.allocator, {.idle_frames = idle_frames}));
    unwrap_result(cache.acquire(1000, scratch_usage));
    fixture.advance_frame(2);
    std::uint32_t frames = 0;
    for (cache.collect(); fixture.device.live().buffers != 0 && frames < 100; cache.collect(), ++frames)
        fixture.advance_frame();
    CHECK(frames == idle_frames);
}

TEST_CASE("BufferCache does not reuse a buffer with a pending transfer") {
    FrameFixture fixture;
    BufferCache cache = unwrap_result(BufferCache::create(fixture.allocator));
    Uploader late_uploader = unwrap_result(Uploader::create(fixture.allocator));
    CachedBuffer buffer = unwrap_result(cache.acquire(1000, scratch_usage));
    VkBuffer handle = buffer->handle();
    unwrap_result(late_uploader.initialize(*buffer, make_random_bytes(1000)));
    buffer.reset();
    fixture.advance_frame(4);
    unwrap_result(late_uploader.record(fixture.commands));
    for (int frame = 0; frame < 2; ++frame, fixture.advance_frame())
        CHECK(unwrap_result(cache.acquire(1000, scratch_usage))->handle() != handle);
}

TEST_CASE("a CachedBuffer that outlives its cache is destroyed after its frame completes") {
    FrameFixture fixture(discrete_gpu, {}, {});
    CachedBuffer buffer =
        unwrap_result(unwrap_result(BufferCache::create(fixture.allocator)).acquire(1000, scratch_usage));
    buffer.reset();
    CHECK(!*buffer);
    fixture.advance_frame();
    CHECK(fixture.device.live().buffers == 1);
    fixture.advance_frame();
    CHECK(fixture.device.live().buffers == 0);
}

TEST_CASE("BufferCache::acquire rejects a stopped clock, size 0, size overflow and usage 0") {
    AllocatorFixture fixture;
    BufferCache cache = unwrap_result(BufferCache::create(fixture.allocator));
    CHECK(cache.acquire(1, scratch_usage).error() == Error::clock_stopped);
    unwrap_result(fixture.allocator.advance(1, 0));
    CHECK(cache.acquire(0, scratch_usage).error() == Error::zero_size);
    CHECK(cache.acquire(UINT64_MAX, scratch_usage).error() == Error::size_overflow);
    CHECK(cache.acquire(1, 0).error() == Error::missing_usage);
}

}  // namespace ashlar::test
