#include "support/frame_fixture.hpp"
#include "support/threads.hpp"

#include <map>

namespace ashlar::test {

TEST_CASE("slices are aligned to any stride, and overlap no live slice or slice of a frame in flight") {
    FrameFixture fixture;
    SlicePool pool =
        unwrap_result(SlicePool::create(fixture.allocator, {.buffer_size = 64 * kib, .idle_frames = 1}));
    const std::uint64_t alignment = fixture.device.properties.limits.minStorageBufferOffsetAlignment;
    struct UsedRange {
        std::uint64_t end;
        std::uint64_t freed_frame = UINT64_MAX;
    };
    std::map<std::pair<VkBuffer, std::uint64_t>, UsedRange> used_ranges;
    std::vector<Slice> slices;
    std::mt19937_64 random(1);
    for (int frame = 0; frame < 40; ++frame, fixture.advance_frame()) {
        std::erase_if(used_ranges, [&](const auto& entry) {
            return entry.second.freed_frame <= fixture.queue.get_completed_frame();
        });
        for (int count = frame % 10 < 5 ? 30 : 1; count > 0; --count) {
            const std::uint64_t size = sample_log_uniform(random, 1, 100 * kib);
            const std::uint64_t stride = 1 + random() % 100;
            const Slice& slice = slices.emplace_back(unwrap_result(pool.allocate(size, stride)));
            const std::uint64_t end = slice.offset() + size;
            REQUIRE(
                (slice.size() == size && slice.offset() % stride == 0 && slice.offset() % alignment == 0));
            REQUIRE(end <= BufferRef(slice).buffer.buffer_size());
            const auto next_range = used_ranges.lower_bound({slice.buffer(), end});
            if (next_range != used_ranges.begin() && std::prev(next_range)->first.first == slice.buffer())
                REQUIRE(std::prev(next_range)->second.end <= slice.offset());
            used_ranges[{slice.buffer(), slice.offset()}] = {end};
        }
        std::erase_if(slices, [&](const Slice& slice) {
            if (random() % 2 == 0) return false;
            used_ranges.at({slice.buffer(), slice.offset()}).freed_frame =
                fixture.queue.get_recording_frame();
            return true;
        });
    }
    slices.clear();
    fixture.advance_frame(3);
    pool.collect();
    CHECK(pool.capacity() == 0);
}

TEST_CASE("a slice from an existing buffer makes no Vulkan call, and has a valid address and mapping") {
    FrameFixture fixture(tiler_gpu);
    SlicePool pool = unwrap_result(
        SlicePool::create(fixture.allocator, {.usage = VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT,
                                              .buffer_size = mib,
                                              .intent = Intent::readback}));
    const Slice first = unwrap_result(pool.allocate(100));
    const std::uint64_t calls = fixture.device.fallible_call_count();
    const Slice second = unwrap_result(pool.allocate(100, 12));
    CHECK(fixture.device.fallible_call_count() == calls);
    CHECK(second.buffer() == first.buffer());
    CHECK(first.device_address() != 0);
    CHECK(second.device_address() - second.offset() == first.device_address() - first.offset());

    std::memcpy(second.data(), make_random_bytes(100).data(), 100);  // no explicit flush
    CHECK(are_bytes_equal(fixture.read_back_bytes(second), make_random_bytes(100)));
}

TEST_CASE("with max_buffers 1, allocate returns pool_full until the freed slice's frame completes") {
    const bool is_deferred = GENERATE(false, true);
    FrameFixture fixture(discrete_gpu, {},
                         is_deferred ? defer_destruction : AllocatorFixture::ConfigureOptions());
    SlicePool pool =
        unwrap_result(SlicePool::create(fixture.allocator, {.buffer_size = 1024, .max_buffers = 1}));
    Slice slice = unwrap_result(pool.allocate(1024));
    CHECK(pool.allocate(1).error() == Error::pool_full);
    if (!is_deferred)
        unwrap_result(fixture.uploader.initialize(
            slice, make_random_bytes(1024)));  // a pending upload also defers the free
    slice.reset();
    fixture.advance_frame();
    CHECK(pool.allocate(1).error() == Error::pool_full);
    fixture.advance_frame();
    CHECK(unwrap_result(pool.allocate(5000)).size() == 5000);
    CHECK(pool.capacity() == 5000);
}

TEST_CASE("cached small slices are reclaimed for a large slice and by trim") {
    AllocatorFixture fixture;
    SlicePool pool = unwrap_result(SlicePool::create(
        fixture.allocator, {.usage = VK_BUFFER_USAGE_VERTEX_BUFFER_BIT, .buffer_size = mib}));
    const Slice first = unwrap_result(pool.allocate(64));
    const std::uint64_t offset = unwrap_result(pool.allocate(1000)).offset();
    CHECK(unwrap_result(pool.allocate(990)).offset() == offset);
    CHECK(unwrap_result(pool.allocate(1000, 256)).offset() % 256 == 0);
    CHECK(unwrap_result(pool.allocate(mib - 64)).buffer() == first.buffer());

    const Slice rest = unwrap_result(pool.allocate(mib - 64));
    CHECK(unwrap_result(pool.allocate(1000)).buffer() != first.buffer());
    pool.trim();
    CHECK(pool.capacity() == mib);
    CHECK(unwrap_result(pool.allocate(1000)).buffer() != first.buffer());
    CHECK(pool.capacity() == 2 * mib);
}

TEST_CASE("before the first advance, slices are freed immediately and one empty buffer is retained") {
    AllocatorFixture fixture;
    SlicePool pool = unwrap_result(SlicePool::create(fixture.allocator, {.buffer_size = 1024}));
    std::vector<Slice> slices(5);
    for (Slice& slice : slices) slice = unwrap_result(pool.allocate(1000));
    CHECK(pool.capacity() == 5 * kib);
    slices.clear();
    CHECK(pool.capacity() == kib);
    pool.trim();
    CHECK(fixture.device.live().buffers == 0);
}

TEST_CASE("a slice and its pending transfers outlive the pool") {
    FrameFixture fixture(discrete_gpu, {}, {});
    Slice slice = unwrap_result(
        unwrap_result(SlicePool::create(fixture.allocator, {.buffer_size = mib})).allocate(100));
    unwrap_result(fixture.uploader.initialize(slice, make_random_bytes(100)));
    const Ticket ticket = unwrap_result(fixture.readback.read(slice));
    const std::size_t live = fixture.device.live().buffers;
    slice.reset();
    fixture.finish();
    CHECK(are_bytes_equal(get_ticket_bytes(ticket), make_random_bytes(100)));
    CHECK(fixture.device.live().buffers == live - 1);
}

TEST_CASE("SlicePool rejects invalid options and requests with a specific Error") {
    AllocatorFixture fixture;
    CHECK(SlicePool::create(fixture.allocator, {.buffer_size = 0}).error() == Error::zero_size);
    CHECK(SlicePool::create(fixture.allocator, {.max_buffers = 0}).error() == Error::bad_pool_options);
    SlicePool pool = unwrap_result(SlicePool::create(fixture.allocator));
    CHECK(pool.allocate(0).error() == Error::zero_size);
    CHECK(pool.allocate(UINT64_MAX).error() == Error::size_overflow);
    CHECK(pool.allocate(1024 * gib).error() == Error::out_of_device_memory);
    CHECK(pool.allocate(1, 0).error() == Error::bad_stride);
    CHECK(pool.allocate(1, bit(32) + 1).error() == Error::bad_stride);
    CHECK(pool.capacity() == 0);
    CHECK(unwrap_result(pool.allocate(1, bit(32))).offset() == 0);
}

TEST_CASE("four threads share a SlicePool and a BufferCache, each with its own Uploader and FrameRing",
          "[threads]") {
    AllocatorFixture fixture(load_layout(unified_gpu), defer_destruction);
    SlicePool pool = unwrap_result(SlicePool::create(
        fixture.allocator, {.buffer_size = 16 * kib, .intent = Intent::upload, .idle_frames = 1}));
    BufferCache cache = unwrap_result(BufferCache::create(fixture.allocator, {.intent = Intent::upload}));
    unwrap_result(fixture.allocator.advance(1, 0));
    run_on_threads(4, [&](unsigned thread) {
        Uploader uploader = unwrap_result(Uploader::create(fixture.allocator));
        FrameRing ring = unwrap_result(FrameRing::create(fixture.allocator, {.first_buffer_size = 4 * kib}));
        const Bytes data = make_random_bytes(1000, thread);
        std::array<std::pair<Slice, CachedBuffer>, 8> live_resources;
        for (std::uint64_t step = 0; step < 400; ++step) {
            auto& [slice, buffer] = live_resources[step % live_resources.size()];
            if (slice && (std::memcmp(slice.data(), data.data(), 1000) != 0 ||
                          std::memcmp(buffer->data(), data.data(), 1000) != 0))
                throw std::runtime_error("another thread overwrote a live slice or buffer");
            slice = unwrap_result(pool.allocate(1000, 12));
            buffer = unwrap_result(cache.acquire(1000, VK_BUFFER_USAGE_TRANSFER_DST_BIT));
            unwrap_result(uploader.initialize(slice, data));
            unwrap_result(uploader.initialize(*buffer, data));
            unwrap_result(ring.allocate(100));
            if (thread == 0) unwrap_result(fixture.allocator.advance(step + 2, step));
        }
    });
    fixture.allocator.drain();
    pool.trim();
    cache.trim();
    CHECK(fixture.device.live().buffers == 0);
}

}  // namespace ashlar::test
