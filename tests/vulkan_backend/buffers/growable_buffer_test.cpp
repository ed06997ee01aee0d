#include "device/sparse_binds.hpp"
#include "support/frame_fixture.hpp"

namespace ashlar::test {
namespace {

constexpr auto ignore_growth = [](const Moved&) {};

/// Random writes, reads and growths in random frames, against a byte array.
void check_growth_model(const tools::Device& device, Allocator& allocator, bool is_sparse,
                        std::uint64_t seed) {
    FrameLoop loop(device, allocator);
    GrowableBuffer buffer = unwrap_result(GrowableBuffer::create(
        allocator,
        {.initial_capacity = 100, .sparse_capacity = is_sparse ? 4 * mib : 0, .sparse_page_size = 64 * kib}));
    std::mt19937_64 random(seed);
    Bytes expected;
    std::vector<std::pair<Ticket, Bytes>> tickets;
    for (int step = 0; step < 40; ++step) {
        const std::size_t offset = random() % 2 == 0 ? expected.size() : random() % (expected.size() + 1);
        const Bytes bytes = make_random_bytes(sample_log_uniform(random, 4, 100 * kib), random());
        expected.resize(std::max(expected.size(), offset + bytes.size()));
        std::ranges::copy(bytes, expected.begin() + static_cast<std::ptrdiff_t>(offset));
        unwrap_result(buffer.reserve(loop.commands, expected.size(), ignore_growth));
        tools::submit_pending_binds(device, buffer);
        unwrap_result(loop.uploader.write(buffer, bytes.data(), bytes.size(), {.offset = offset}));
        if (random() % 4 != 0) continue;

        tickets.emplace_back(unwrap_result(loop.readback.read(buffer, 0, expected.size())), expected);
        if (!is_sparse && buffer.get_capacity() < mib)
            unwrap_result(buffer.reserve(loop.commands, buffer.get_capacity() + 1, ignore_growth));
        loop.advance_frame();
    }
    tickets.emplace_back(unwrap_result(loop.readback.read(buffer, 0, expected.size())), expected);
    buffer = {};
    loop.finish();
    for (const auto& [ticket, bytes] : tickets) CHECK(are_bytes_equal(get_ticket_bytes(ticket), bytes));
}

}  // namespace

TEST_CASE("pending writes and reads follow a GrowableBuffer, also after it is dropped") {
    const std::string layout_name = GENERATE(as<std::string>{}, discrete_gpu, unified_gpu);
    const bool is_sparse = GENERATE(false, true);
    for (std::uint64_t seed = 0; seed < 4; ++seed) {
        CAPTURE(layout_name, is_sparse, seed);
        AllocatorFixture fixture(load_layout(layout_name), [&](AllocatorOptions& options) {
            options.destruction = seed % 2 == 0 ? Destruction::immediate : Destruction::deferred;
        });
        check_growth_model(fixture.device, fixture.allocator, is_sparse, seed);
    }
}

TEST_CASE("a GrowableBuffer keeps its contents on a real driver") {
    const bool prefers_sparse = GENERATE(false, true);
    run_on_real_driver([&](const tools::Device& device, Allocator& allocator) {
        check_growth_model(device, allocator, prefers_sparse && device.features.sparse_residency_buffer, 1);
    });
}

TEST_CASE("a GrowableBuffer doubles, reports its new handle, and retires the old one on the clock") {
    FrameFixture fixture(discrete_gpu, {}, nullptr);
    GrowableBuffer buffer = unwrap_result(GrowableBuffer::create(
        fixture.allocator,
        {.usage = VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT, .initial_capacity = 1000, .name = "lights"}));
    VkBuffer old_handle = buffer.get_handle();
    const VkDeviceAddress old_address = buffer.get_device_address();
    std::vector<Moved> moves;
    const auto reserve = [&](std::uint64_t size) {
        unwrap_result(
            buffer.reserve(fixture.commands, size, [&](const Moved& moved) { moves.push_back(moved); }));
        return buffer.get_capacity();
    };
    CHECK(reserve(1000) == 1000);
    CHECK(reserve(1001) == 2000);
    REQUIRE(moves.size() == 1);
    CHECK(moves[0].old_buffer == old_handle);
    CHECK(moves[0].resource.buffer() == buffer.get_handle());
    CHECK(moves[0].resource.name() == std::string("lights"));
    CHECK(buffer.get_device_address() != old_address);
    CHECK(reserve(5000) == 5000);
    CHECK(fixture.device.live().buffers == 3);
    fixture.finish();
    CHECK(fixture.device.live().buffers == 1);
}

TEST_CASE("an idle write after a growth is not overwritten by the growth's copy") {
    FrameFixture fixture(unified_gpu);
    GrowableBuffer buffer =
        unwrap_result(GrowableBuffer::create(fixture.allocator, {.initial_capacity = kib}));
    unwrap_result(fixture.uploader.initialize(buffer, make_random_bytes(kib, 1)));
    unwrap_result(buffer.reserve(fixture.commands, 2 * kib, ignore_growth));
    const Bytes expected = make_random_bytes(2 * kib, 2);
    unwrap_result(fixture.uploader.initialize(buffer, expected));
    CHECK(are_bytes_equal(fixture.read_back_bytes(buffer), expected));
}

TEST_CASE("a sparse GrowableBuffer keeps its handle and address, and commits only what it needs") {
    AllocatorFixture fixture;
    GrowableBuffer buffer = unwrap_result(GrowableBuffer::create(
        fixture.allocator, {.usage = VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT, .sparse_capacity = gib + 1}));
    VkBuffer handle = buffer.get_handle();
    const VkDeviceAddress address = buffer.get_device_address();
    CHECK(address != 0);
    for (std::uint64_t size = mib + 1; size <= gib + 1; size += mib) {
        unwrap_result(buffer.reserve(nullptr, size, [](const Moved&) { FAIL("a sparse buffer has moved"); }));
        REQUIRE(buffer.get_capacity() >= size);
        REQUIRE(fixture.device.committed_bytes() <= size + size / 8 + 16 * mib);
    }
    CHECK(buffer.get_pending_binds().bindCount == fixture.device.live().memory);
    CHECK(buffer.get_pending_binds().bindCount < 32);
    tools::submit_pending_binds(fixture.device, buffer);
    CHECK(buffer.get_pending_binds().bindCount == 0);
    CHECK(buffer.get_handle() == handle);
    CHECK(buffer.get_device_address() == address);
    CHECK(buffer.reserve(nullptr, gib + 2, ignore_growth).error() == Error::out_of_range);
}

TEST_CASE(
    "a GrowableBuffer that can't double takes half of the remaining bytes, and a failure changes nothing") {
    FrameFixture fixture(unified_gpu, {},
                         [](AllocatorOptions& options) { options.policy.heap_limits.fill(44 * mib); });
    GrowableBuffer buffer =
        unwrap_result(GrowableBuffer::create(fixture.allocator, {.initial_capacity = 16 * mib}));
    VkBuffer handle = buffer.get_handle();
    CHECK(buffer.reserve(fixture.commands, 40 * mib, ignore_growth).error() == Error::out_of_device_memory);
    CHECK(buffer.reserve(fixture.commands, UINT64_MAX, ignore_growth).error() == Error::size_overflow);
    CHECK(buffer.reserve(nullptr, 17 * mib, ignore_growth).error() == Error::missing_handle);
    CHECK(buffer.get_handle() == handle);
    CHECK(buffer.get_capacity() == 16 * mib);
    unwrap_result(buffer.reserve(fixture.commands, 17 * mib, ignore_growth));
    CHECK(buffer.get_capacity() == (17 + 28) * mib / 2);
    fixture.finish();
}

TEST_CASE("a GrowableBuffer does not spill for its spare capacity") {
    FrameFixture fixture("nvidia-rtx-4060-laptop-rebar", {},
                         [](AllocatorOptions& options) { options.policy.heap_limits[0] = 44 * mib; });
    GrowableBuffer buffer =
        unwrap_result(GrowableBuffer::create(fixture.allocator, {.initial_capacity = 16 * mib}));
    unwrap_result(buffer.reserve(fixture.commands, 17 * mib, ignore_growth));
    CHECK(buffer.get_capacity() > 17 * mib);
    CHECK(fixture.allocator.history().spills == 0);
    fixture.finish();
}

TEST_CASE("GrowableBuffer rejects invalid options and uses") {
    AllocatorFixture fixture;
    const auto create = [&](const GrowableBufferOptions& options) {
        return GrowableBuffer::create(fixture.allocator, options);
    };
    CHECK(create({.initial_capacity = 0}).error() == Error::zero_size);
    CHECK(create({.sparse_capacity = kib}).error() == Error::out_of_range);
    CHECK(create({.sparse_capacity = gib, .sparse_page_size = 0}).error() == Error::zero_size);
    CHECK(create({.initial_capacity = 64 * gib, .sparse_capacity = 64 * gib}).error() ==
          Error::out_of_device_memory);
    CHECK(fixture.device.live() == tools::LiveObjects{});

    tools::FrameQueue queue(fixture.device);
    GrowableBuffer buffer = unwrap_result(create({}));
    CHECK(buffer.reserve(queue.begin(), mib, ignore_growth).error() == Error::clock_stopped);
    CHECK(GrowableBuffer().reserve(queue.begin(), mib, ignore_growth).error() == Error::not_allocated);
    Uploader uploader = unwrap_result(Uploader::create(fixture.allocator, {.consumer_family = 1}));
    CHECK(uploader.initialize(buffer, Bytes(4)).error() == Error::needs_consumer_queue);
    CHECK(uploader.initialize(GrowableBuffer(), Bytes(4)).error() == Error::not_allocated);

    AllocatorFixture plain(
        [](AllocatorOptions& options) { options.features.sparse_residency_buffer = false; });
    CHECK(GrowableBuffer::create(plain.allocator, {.sparse_capacity = gib}).error() ==
          Error::feature_not_enabled);
}

}  // namespace ashlar::test
