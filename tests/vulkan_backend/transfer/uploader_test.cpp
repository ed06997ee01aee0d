#include "support/frame_fixture.hpp"

namespace ashlar::test {

TEST_CASE("initialize records no copy on unified memory and resizable BAR") {
    const auto [name, is_in_place] =
        GENERATE(table<std::string, bool>({{"amd-rx-6650-xt-windows", false},
                                           {"amd-rx-7800-xt-radv-rebar", true},
                                           {"amd-vega-11-apu-windows", true},
                                           {"apple-m2-moltenvk", true},
                                           {"arm-mali-g68", true},
                                           {"intel-uhd-windows", true},
                                           {"nvidia-gtx-1660-small-bar", false},
                                           {"nvidia-gtx-960m-granularity-64k", false},
                                           {"nvidia-rtx-4060-laptop-rebar", true},
                                           {"qualcomm-adreno-830", true},
                                           {"raspberry-pi-v3dv", true},
                                           {"swiftshader", true}}));
    CAPTURE(name);
    FrameFixture fixture(name);
    const MemoryFlags flags = name.ends_with("rebar") ? fixture.uploader.in_place_flags() : MemoryFlags{};
    if (!is_in_place) CHECK(fixture.uploader.in_place_flags().preferred == 0);
    SlicePool pool =
        unwrap_result(SlicePool::create(fixture.allocator, {.buffer_size = mib, .flags = flags}));
    const Bytes data = make_random_bytes(1000);
    const Slice slice = unwrap_result(pool.allocate(1000));
    const Buffer buffer = fixture.create_buffer(1000, {.flags = flags});
    unwrap_result(fixture.uploader.initialize(slice, data));
    unwrap_result(fixture.uploader.initialize(buffer, data));
    fixture.record();

    CHECK(has_memory_flags(buffer, device_local));
    CHECK(fixture.get_copy_count() == (is_in_place ? 0 : 2));
    CHECK((fixture.device.call_count("vkCmdPipelineBarrier") == 0) == is_in_place);
    CHECK((fixture.uploader.capacity() == 0) == is_in_place);
    CHECK(are_bytes_equal(fixture.read_back_bytes(slice), data));
    CHECK(are_bytes_equal(fixture.read_back_bytes(buffer), data));
}

TEST_CASE("a write of 4 MiB + 20,001 bytes is correct at any staging offset") {
    FrameFixture fixture(discrete_gpu, {.first_stage_size = 8 * mib});
    const Bytes before = make_random_bytes(GENERATE(4U, 64U, 100U));
    const Bytes data = make_random_bytes(4 * mib + 20'001);
    const Buffer first = fixture.create_buffer(before.size());
    const Buffer second = fixture.create_buffer(data.size());
    unwrap_result(fixture.uploader.initialize(first, before));
    unwrap_result(fixture.uploader.initialize(second, data));
    fixture.record();
    CHECK(are_bytes_equal(fixture.read_back_bytes(first), before));
    CHECK(are_bytes_equal(fixture.read_back_bytes(second), data));
}

TEST_CASE("a write is in place only if is_idle is set and no staged write overlaps it") {
    FrameFixture fixture(unified_gpu);
    const Buffer buffer = fixture.create_buffer(100);
    const auto is_staged = [&](std::uint64_t offset, bool is_idle) {
        const std::uint64_t before = fixture.get_copy_count();
        unwrap_result(
            fixture.uploader.write(buffer, "0123456789", 10, {.offset = offset, .is_idle = is_idle}));
        fixture.record();
        return fixture.get_copy_count() != before;
    };
    CHECK(is_staged(20, false));
    CHECK(!is_staged(10, true));
    CHECK(!is_staged(30, true));
    CHECK(is_staged(11, true));
    fixture.advance_frame();
    CHECK(is_staged(29, true));
    fixture.finish();
    CHECK(!is_staged(20, true));
}

TEST_CASE("a write to non-coherent memory is in place only if it covers whole atoms") {
    FrameFixture fixture(tiler_gpu);
    const std::uint64_t atom = fixture.device.properties.limits.nonCoherentAtomSize;
    const Buffer buffer = fixture.create_buffer(4 * atom + 1, {.intent = Intent::readback});
    REQUIRE(!has_memory_flags(buffer, host_coherent));
    const Bytes data = make_random_bytes(4 * atom + 1);
    unwrap_result(fixture.uploader.initialize(buffer, data));
    unwrap_result(fixture.uploader.write(buffer, &data[atom], atom, {.offset = atom, .is_idle = true}));
    CHECK(!fixture.uploader.has_pending());
    unwrap_result(fixture.uploader.write(buffer, &data[atom], atom - 1, {.offset = atom, .is_idle = true}));
    CHECK(fixture.uploader.has_pending());
    CHECK(are_bytes_equal(fixture.read_back_bytes(buffer), data));
}

TEST_CASE("a 1 MiB upload with max_staging_bytes 100 KiB resumes over several frames") {
    FrameFixture fixture(discrete_gpu, {.first_stage_size = 16 * kib, .max_staging_bytes = 100 * kib});
    const Bytes data = make_random_bytes(mib);
    const Buffer buffer = fixture.create_buffer(mib);
    Upload upload = fixture.uploader.initialize(buffer, data);
    CHECK(upload.error() == Error::staging_full);
    CHECK(upload.taken == 100 * kib);

    // The staging buffer is not reused until its frame completes.
    fixture.advance_frame();
    CHECK(fixture.uploader.initialize(buffer, data.data(), mib, upload.taken).taken == 100 * kib);
    for (int frame = 0; frame < 30 && !upload; ++frame) {
        fixture.advance_frame();
        upload = fixture.uploader.initialize(buffer, data.data(), mib, upload.taken);
        CHECK(fixture.uploader.capacity() <= 100 * kib);
    }
    REQUIRE_OK(upload);
    CHECK(are_bytes_equal(fixture.read_back_bytes(buffer), data));
}

TEST_CASE("staging capacity starts at 1 MiB, grows for a 6 MiB write, and is released after idle_frames") {
    const std::uint64_t max_staging_bytes = GENERATE(128 * mib, 6 * mib);
    FrameFixture fixture(discrete_gpu, {.max_staging_bytes = max_staging_bytes, .idle_frames = 10});
    const Bytes data = make_random_bytes(6 * mib);
    const Buffer buffer = fixture.create_buffer(6 * mib);
    const auto write_small_per_frame = [&](int frames) {
        for (; frames > 0; --frames, fixture.advance_frame())
            unwrap_result(fixture.uploader.write(buffer, data.data(), 100));
    };
    write_small_per_frame(1);
    CHECK(fixture.uploader.capacity() == mib);
    unwrap_result(fixture.uploader.write(buffer, data.data(), data.size() - kib));
    write_small_per_frame(5);
    CHECK(fixture.uploader.capacity() >= 6 * mib);
    write_small_per_frame(40);
    CHECK(fixture.uploader.capacity() <= 3 * mib);
    fixture.advance_frame(13);
    CHECK(fixture.uploader.capacity() == 0);

    write_small_per_frame(1);
    fixture.uploader.trim();
    CHECK(fixture.uploader.capacity() == mib);
    fixture.finish();
    fixture.uploader.trim();
    CHECK(fixture.uploader.capacity() == 0);
}

TEST_CASE("1-byte writes per frame do not retain the staging buffers of an earlier 1 MiB upload") {
    FrameFixture fixture(discrete_gpu, {.first_stage_size = kib, .max_staging_bytes = mib, .idle_frames = 5});
    const Buffer buffer = fixture.create_buffer(mib);
    unwrap_result(fixture.uploader.initialize(buffer, make_random_bytes(mib)));
    fixture.finish();
    for (int frame = 0; frame < 30; ++frame, fixture.advance_frame())
        unwrap_result(fixture.uploader.write(buffer, "x", 1));
    CHECK(fixture.uploader.capacity() == kib);
}

TEST_CASE("immediate destruction of a buffer is deferred until its pending write completes") {
    FrameFixture fixture(discrete_gpu, {}, {});
    Buffer buffer = fixture.create_buffer(100);
    unwrap_result(fixture.uploader.initialize(buffer, make_random_bytes(100)));
    const std::size_t live = fixture.device.live().buffers;
    buffer.reset();
    fixture.advance_frame();
    CHECK(fixture.device.live().buffers == live);
    fixture.advance_frame();
    CHECK(fixture.device.live().buffers == live - 1);
}

TEST_CASE("destroying an Uploader completes recorded writes and discards unrecorded ones") {
    FrameFixture fixture(discrete_gpu, {}, {});
    const Buffer buffer = fixture.create_buffer(100);
    unwrap_result(fixture.uploader.initialize(buffer, make_random_bytes(100, 1)));
    fixture.advance_frame();
    unwrap_result(fixture.uploader.write(buffer, make_random_bytes(100, 2).data(), 100));
    fixture.uploader = unwrap_result(Uploader::create(fixture.allocator));
    CHECK(are_bytes_equal(fixture.read_back_bytes(buffer), make_random_bytes(100, 1)));
}

TEST_CASE("drain recycles staging memory in a program that never calls advance") {
    AllocatorFixture fixture;
    tools::FrameQueue queue(fixture.device);
    Uploader uploader = unwrap_result(Uploader::create(fixture.allocator, {.max_staging_bytes = 1000}));
    const Buffer buffer = fixture.create_buffer(3000);
    const Bytes data = make_random_bytes(3000);
    for (std::uint64_t taken = 0; taken < 3000; taken += 1000) {
        CHECK(uploader.initialize(buffer, data.data(), 3000, taken).taken == taken + 1000);
        unwrap_result(uploader.record(queue.begin()));
        queue.submit();
        queue.wait_idle();
        fixture.allocator.drain();
    }
    CHECK(are_bytes_equal(FrameLoop(fixture.device, fixture.allocator).read_back_bytes(buffer), data));
}

TEST_CASE("an invalid buffer write returns a specific Error and changes no data") {
    FrameFixture fixture(GENERATE(discrete_gpu, unified_gpu));
    Uploader& uploader = fixture.uploader;
    SlicePool pool = unwrap_result(SlicePool::create(fixture.allocator, {.buffer_size = mib}));
    const Slice slice = unwrap_result(pool.allocate(100));
    const Buffer buffer = fixture.create_buffer(100);
    const Bytes good = make_random_bytes(100);
    const Bytes bad = make_random_bytes(101, 2);
    for (const BufferRef target : {BufferRef(buffer), BufferRef(slice)}) {
        unwrap_result(uploader.initialize(target, good));
        fixture.finish();
        CHECK(uploader.initialize(target, bad).error() == Error::out_of_range);
        for (const std::uint64_t offset : {std::uint64_t{99}, std::uint64_t{101}, UINT64_MAX})
            CHECK(uploader.write(target, bad.data(), 2, {offset, true}).error() == Error::out_of_range);
        CHECK(uploader.write(target, bad.data(), UINT64_MAX, {.offset = 1}).error() == Error::out_of_range);
        CHECK(uploader.write(target, nullptr, 1).error() == Error::missing_data);
        CHECK(uploader.write(target, bad.data(), 10, {.resume_at = 11}).error() == Error::bad_resume);
        CHECK(uploader.write(target, nullptr, 0).error() == Error::none);
        CHECK(!uploader.has_pending());
        CHECK(are_bytes_equal(fixture.read_back_bytes(target), good));
    }

    VkBufferCreateInfo no_transfer = make_buffer_info(100);
    no_transfer.usage = VK_BUFFER_USAGE_VERTEX_BUFFER_BIT;
    AllocatorFixture other;
    CHECK(uploader.initialize(unwrap_result(fixture.allocator.create_buffer(no_transfer)), good).error() ==
          Error::missing_usage);
    CHECK(uploader.initialize(other.create_buffer(100), good).error() == Error::wrong_allocator);
    CHECK(uploader.initialize(Buffer(), good).error() == Error::not_allocated);
    CHECK(uploader.initialize(Slice(), good).error() == Error::not_allocated);
    CHECK(uploader.record(VK_NULL_HANDLE).error() == Error::missing_handle);
    CHECK(Uploader::create(fixture.allocator, {.first_stage_size = 0}).error() == Error::zero_size);
    CHECK(Uploader::create(fixture.allocator, {.max_staging_bytes = 0}).error() == Error::zero_size);
}

TEST_CASE("a clock_backwards error recycles no staging buffer and completes no ticket") {
    FrameFixture fixture(discrete_gpu, {.max_staging_bytes = 100});
    fixture.advance_frame(4);
    const Buffer buffer = fixture.create_buffer(100);
    const Bytes data = make_random_bytes(100);
    unwrap_result(fixture.uploader.initialize(buffer, data));
    const Ticket ticket = unwrap_result(fixture.readback.read(buffer));
    fixture.advance_frame();

    CHECK(fixture.allocator.advance(5, 5).error() == Error::clock_backwards);
    CHECK(fixture.allocator.advance(7, 1).error() == Error::clock_backwards);
    CHECK(!ticket.is_ready());
    CHECK(fixture.uploader.write(buffer, "x", 1).error() == Error::staging_full);
    fixture.advance_frame();
    CHECK(are_bytes_equal(get_ticket_bytes(ticket), data));
}

}  // namespace ashlar::test
