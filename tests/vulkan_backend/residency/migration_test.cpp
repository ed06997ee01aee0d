// What a migration preserves, also when it fails or races with other calls.
#include "support/counting_host.hpp"
#include "support/threads.hpp"
#include "vulkan_backend/residency/residency_fixture.hpp"

#include <thread>

namespace ashlar::test {

TEST_CASE("migrate moves a buffer and an image both ways with their contents") {
    const std::string layout_name = GENERATE(as<std::string>{}, discrete_gpu,
                                             "nvidia-gtx-960m-granularity-64k", "amd-rx-7800-xt-radv-rebar");
    ResidencyFixture fixture(
        64 * mib, [](AllocatorOptions& options) { options.checks = Checks::all(); }, layout_name);
    const Bytes bytes = make_random_bytes(4 * 20 * 20);
    const VkImageCreateInfo info = make_texture_info(20, 20);
    const Image image = fixture.create_texture(info, bytes);
    const Buffer buffer = fixture.create_buffer(bytes.size(), {.movable = true});
    unwrap_result(fixture.uploader.initialize(buffer, bytes));
    fixture.finish();

    for (const MemoryDomain domain : {MemoryDomain::host, MemoryDomain::device_local}) {
        VkBuffer old_handle = buffer.handle();
        VkBuffer reported_handle = VK_NULL_HANDLE;
        unwrap_result(fixture.residency.migrate(fixture.commands, buffer, domain, [&](const Moved& moved) {
            reported_handle = moved.old_buffer;
        }));
        CHECK(reported_handle == old_handle);
        CHECK(fixture.migrate(image, domain) == Error::none);
        CHECK(fixture.migrate(image, domain) == Error::none);
        const bool is_local = domain == MemoryDomain::device_local;
        CHECK(fixture.migrate(image, is_local ? MemoryDomain::host : MemoryDomain::device_local) ==
              Error::moving);
        CHECK(is_device_local(buffer) == is_local);
        CHECK(is_device_local(image) == is_local);
        CHECK(are_bytes_equal(fixture.read_back_bytes(buffer), bytes));
        CHECK(are_bytes_equal(fixture.read_back_bytes(image, info, sampled_layout), bytes));
    }
}

TEST_CASE("Residency rejects invalid arguments") {
    ResidencyFixture fixture(4 * mib);
    CHECK(Residency::create(fixture.allocator).error() == Error::residency_exists);
    CHECK(Residency::create(fixture.allocator, {.headroom = NAN}).error() == Error::bad_fraction);
    CHECK(Residency::create(fixture.allocator, {.idle_frames = 0}).error() == Error::zero_size);
    CHECK(fixture.residency.step(nullptr, {}, fixture.ignore_moves).error() == Error::missing_handle);
    CHECK(fixture.residency.step(fixture.commands, {.max_bytes = 0}, fixture.ignore_moves).error() ==
          Error::zero_size);
    CHECK(fixture.residency.roll_back(fixture.ignore_moves).error() == Error::no_open_pass);
    CHECK(fixture.migrate({}, MemoryDomain::host) == Error::not_allocated);
    CHECK(fixture.migrate(fixture.create_buffer(kib), MemoryDomain::host) == Error::not_movable);
    CHECK(fixture.migrate(fixture.create_buffer(8 * mib, {.movable = true}), MemoryDomain::device_local) ==
          Error::over_budget);
    AllocatorFixture other;
    CHECK(fixture.migrate(other.create_buffer(kib), MemoryDomain::host) == Error::wrong_allocator);
    CHECK(unwrap_result(Residency::create(other.allocator))
              .step(fixture.commands, {}, fixture.ignore_moves)
              .error() == Error::clock_stopped);
    fixture.residency = {};
    CHECK(Residency::create(fixture.allocator));
}

TEST_CASE("roll_back undoes each migration of the frame") {
    ResidencyFixture fixture(64 * mib);
    const std::vector<Buffer> buffers = fixture.create_movable_buffers(20);
    const Bytes bytes = make_random_bytes(mib);
    for (const Buffer& buffer : buffers) unwrap_result(fixture.uploader.initialize(buffer, bytes));
    fixture.finish();
    fixture.set_budget(8 * mib);
    CHECK(fixture.migrate(buffers[7], MemoryDomain::host) == Error::none);
    const std::uint64_t move_count =
        1 +
        unwrap_result(fixture.residency.step(fixture.commands, fixture.limits, fixture.ignore_moves)).moves;
    CHECK(count_device_local(buffers) == 15);

    fixture.queue.discard();
    fixture.commands = fixture.queue.begin();
    std::uint64_t reverted_count = 0;
    unwrap_result(fixture.residency.roll_back([&](const Moved&) { ++reverted_count; }));
    CHECK(reverted_count == move_count);
    CHECK(count_device_local(buffers) == 20);
    fixture.run_frames(20);
    CHECK(fixture.get_device_bytes() <= 8 * mib);
    for (const Buffer& buffer : buffers) CHECK(are_bytes_equal(fixture.read_back_bytes(buffer), bytes));
}

TEST_CASE("roll_back does not report a new resource in the record of one that was dropped meanwhile") {
    ResidencyFixture fixture(64 * mib,
                             [](AllocatorOptions& options) { options.destruction = Destruction::immediate; });
    std::vector<Buffer> buffers = fixture.create_movable_buffers(2);
    for (const Buffer& buffer : buffers) CHECK(fixture.migrate(buffer, MemoryDomain::host) == Error::none);
    fixture.queue.discard();
    fixture.commands = fixture.queue.begin();
    int report_count = 0;
    unwrap_result(fixture.residency.roll_back([&](const Moved&) {
        ++report_count;
        buffers[1].reset();
        buffers[1] = fixture.create_buffer(mib);
    }));
    CHECK(report_count == 1);
}

TEST_CASE("roll_back leaves the migrations of a submitted frame") {
    const std::uint32_t timeline_count = GENERATE(1U, 2U);
    ResidencyFixture fixture(64 * mib,
                             [&](AllocatorOptions& options) { options.timelines = timeline_count; });
    const Buffer buffer = fixture.create_buffer(kib, {.movable = true});
    CHECK(fixture.migrate(buffer, MemoryDomain::host) == Error::none);
    fixture.advance_frame();
    if (timeline_count == 2) CHECK(!fixture.residency.step(nullptr, {}, fixture.ignore_moves));
    CHECK(fixture.residency.roll_back(fixture.ignore_moves).error() == Error::no_open_pass);
    CHECK(!is_device_local(buffer));
}

TEST_CASE("a spilled resource is promoted again after a roll_back") {
    ResidencyFixture fixture(16 * mib);
    std::vector<Buffer> fixed_buffers = fixture.create_buffers(16, mib);
    const Buffer buffer = fixture.create_buffer(mib, {.movable = true});
    fixed_buffers.clear();
    fixture.finish();
    REQUIRE(unwrap_result(fixture.residency.step(fixture.commands, {}, fixture.ignore_moves)).moves == 1);
    fixture.queue.discard();
    fixture.commands = fixture.queue.begin();
    unwrap_result(fixture.residency.roll_back(fixture.ignore_moves));
    CHECK(!is_device_local(buffer));
    fixture.run_frames(20);
    CHECK(is_device_local(buffer));
}

TEST_CASE("a step that fails still reports the demotions that have failed") {
    ResidencyFixture fixture(64 * mib);
    const Buffer large_buffer = fixture.create_buffer(8 * mib, {.movable = true});
    const std::vector<Buffer> buffers = fixture.create_movable_buffers(2);
    fixture.set_budget(1);
    fixture.device.fail_nth_call("vkCreateBuffer", 1, VK_ERROR_OUT_OF_HOST_MEMORY);
    CHECK(!fixture.residency.step(fixture.commands, fixture.limits, fixture.ignore_moves));
    CHECK(std::ranges::count(fixture.failed_demotions, AllocationView(large_buffer)) == 1);
}

TEST_CASE("a step loses nothing, whichever call fails") {
    const bool is_host_failure = GENERATE(false, true);
    const Bytes bytes = make_random_bytes(64 * kib);
    bool has_failed = true;
    for (std::size_t call_index = 0; has_failed; ++call_index) {
        CAPTURE(is_host_failure, call_index);
        CountingHost host;
        ResidencyFixture fixture(mib, [&](AllocatorOptions& options) {
            use_small_blocks(options);
            options.host_memory = host.get_host_memory();
        });
        const std::vector<Buffer> buffers = fixture.create_movable_buffers(6, bytes.size());
        for (const Buffer& buffer : buffers) unwrap_result(fixture.uploader.initialize(buffer, bytes));
        fixture.finish();
        fixture.set_budget(200 * kib);

        is_host_failure ? host.fail_after(call_index) : fixture.device.fail_nth_call(call_index + 1);
        const auto totals = fixture.residency.step(fixture.commands, {}, fixture.ignore_moves);
        has_failed = host.has_failed() || fixture.device.injected_failure_count() != 0;
        host.stop_failing();
        fixture.device.fail_nth_call(0);
        CHECK((totals || (has_failed && count_device_local(buffers) == buffers.size())));
        fixture.run_frames(20);
        CHECK(fixture.get_device_bytes() <= 200 * kib);
        for (const Buffer& buffer : buffers) CHECK(are_bytes_equal(fixture.read_back_bytes(buffer), bytes));
    }
}

TEST_CASE("a staged write stays ordered before an in-place write after a demotion to mappable memory") {
    ResidencyFixture fixture(64 * mib, defer_destruction, "amd-rx-7800-xt-radv-rebar");
    const Buffer buffer = fixture.create_buffer(kib, {.movable = true});
    Uploader uploader = unwrap_result(Uploader::create(fixture.allocator));
    const Bytes first = make_random_bytes(kib, 1);
    const Bytes second = make_random_bytes(kib, 2);
    unwrap_result(uploader.initialize(buffer, first));
    CHECK(fixture.migrate(buffer, MemoryDomain::host) == Error::none);
    fixture.finish();
    CHECK(has_memory_flags(buffer, host_visible));
    unwrap_result(uploader.write(buffer, second.data(), kib, {.is_idle = true}));
    unwrap_result(uploader.record(fixture.commands));
    CHECK(are_bytes_equal(fixture.read_back_bytes(buffer), second));
}

TEST_CASE("other threads create, mark and drop resources during steps", "[threads]") {
    ResidencyFixture fixture(4 * mib, [](AllocatorOptions& options) {
        defer_destruction(options);
        options.policy.max_block_size = 256 * kib;
    });
    std::atomic<int> running_count = 3;
    std::atomic<std::uint64_t> step_count = 0;
    std::uint64_t promoted_bytes = 0;
    run_on_threads(4, [&](unsigned thread_index) {
        for (; thread_index == 0 && running_count != 0; ++step_count) {
            const auto totals = fixture.residency.step(fixture.commands, {}, fixture.ignore_moves);
            promoted_bytes += unwrap_result(totals).promoted_bytes;
            fixture.advance_frame();
        }
        if (thread_index == 0) return;
        std::mt19937_64 random(thread_index);
        std::vector<Buffer> buffers(64);
        for (std::size_t round = 0; round < 60; ++round) {
            for (int index = 0; index < 8; ++index)
                buffers[random() % buffers.size()] = fixture.create_buffer(64 * kib, {.movable = true});
            for (std::size_t index = 0; index < 8; ++index)
                buffers[(round + index) % buffers.size()].mark_used();
            for (const std::uint64_t last_count = step_count; step_count == last_count;)
                std::this_thread::yield();
        }
        --running_count;
    });
    CHECK(promoted_bytes != 0);
}

}  // namespace ashlar::test
