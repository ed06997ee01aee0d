#include "algorithms/algorithms.hpp"
#include "support/allocator_fixture.hpp"
#include "support/host_callbacks.hpp"

namespace ashlar::test {

TEST_CASE("create_buffer creates, allocates and binds, and the handle owns the buffer and its memory") {
    AllocatorFixture fixture;
    int tag = 0;
    Buffer buffer = fixture.create_buffer(1000, {.name = "rock", .user_data = &tag});
    const tools::BoundRange bound = fixture.device.bound_range(buffer.handle());
    CHECK(
        (bound.memory == buffer.memory() && bound.offset == buffer.offset() && bound.size == buffer.size()));
    CHECK(buffer.user_data() == &tag);
    CHECK(buffer.image() == VK_NULL_HANDLE);

    Buffer other = fixture.create_buffer(64);
    other = std::move(buffer);
    CHECK(fixture.device.live().buffers == 1);
    CHECK(std::string(other.name()) == "rock");
    other.reset();
    CHECK(fixture.device.live().buffers == 0);
}

TEST_CASE("an empty handle returns null values and not_allocated") {
    Buffer empty;
    CHECK((!empty.handle() && !empty.memory() && !empty.data() && empty.size() == 0 &&
           empty.memory_flags() == 0));
    int word = 0;
    for (const Error error :
         {empty.map().error(), empty.unmap().error(), empty.flush().error(), empty.pin().error(),
          empty.write(&word, 4).error(), empty.set_name("x").error(), empty.device_address().error()})
        CHECK(error == Error::not_allocated);
}

TEST_CASE("invalid requests return a specific Error and create no Vulkan object") {
    AllocatorFixture fixture;
    Allocator& allocator = fixture.allocator;
    CHECK(allocator.create_buffer(make_buffer_info(0)).error() == Error::zero_size);
    CHECK(allocator.create_image(make_image_info(0, 4)).error() == Error::zero_size);
    CHECK(allocator.allocate(make_requirements(0)).error() == Error::zero_size);
    CHECK(allocator.allocate(make_requirements(64, 48), {.min_alignment = 64}).error() ==
          Error::bad_alignment);
    CHECK(allocator.create_buffer(make_buffer_info(64), {.min_alignment = 3}).error() ==
          Error::bad_alignment);
    CHECK(allocator.allocate({64, 64, 0}).error() == Error::no_memory_type);
    VkBufferCreateInfo sparse = make_buffer_info(mib);
    sparse.flags = VK_BUFFER_CREATE_SPARSE_BINDING_BIT;
    CHECK(allocator.create_buffer(sparse).error() == Error::sparse_resource);
    CHECK(fixture.device.live() == tools::LiveObjects{});

    CHECK(Allocator::create({}).error() == Error::missing_handle);
    AllocatorOptions options = tools::make_allocator_options(fixture.device);
    options.get_instance_proc_addr = nullptr;
    CHECK(Allocator::create(options).error() == Error::missing_function);
}

TEST_CASE("adopt rejects a stale ReleasedAllocation, also after its record is reused") {
    AllocatorFixture fixture;
    const ReleasedAllocation released = fixture.create_buffer(64).release();
    unwrap_result(fixture.allocator.adopt(released)).reset();
    CHECK(fixture.allocator.adopt(released).error() == Error::not_allocated);

    Buffer successor = fixture.create_buffer(64);
    REQUIRE(successor.record() == released.record);
    CHECK(fixture.allocator.adopt(released).error() == Error::not_allocated);
    const ReleasedAllocation second = successor.release();
    CHECK(fixture.allocator.adopt(released).error() == Error::not_allocated);
    CHECK(fixture.allocator.adopt(second));
}

TEST_CASE("allocator destruction reports leaks by name and frees them, and surviving handles reset safely") {
    CountingHost host;
    const VkAllocationCallbacks callbacks = make_allocation_callbacks(host);
    AllocatorFixture fixture([&](AllocatorOptions& options) { options.host_callbacks = &callbacks; });
    Pool pool = unwrap_result(fixture.allocator.create_pool({.memory_type = SmallBar::upload_type}));
    Buffer late = fixture.create_buffer(64, {.pool = pool, .name = "late"});
    static_cast<void>(fixture.create_image(make_image_info(8, 8), {.name = "lost"}).release());

    fixture.allocator = {};
    std::ranges::sort(fixture.problems);
    CHECK(std::exchange(fixture.problems, {}) == std::vector<std::string>{"leaked: late", "leaked: lost"});
    CHECK(fixture.device.live() == tools::LiveObjects{});
    pool.reset();
    late.reset();
    CHECK(host.get_live_bytes() == 0);
}

namespace {

void check_host_memory_is_flat(std::uint64_t frames) {
    for (const Algorithm& algorithm : tools::get_algorithms()) {
        CAPTURE(algorithm.name);
        CountingHost host;
        const VkAllocationCallbacks callbacks = make_allocation_callbacks(host);
        {
            AllocatorFixture fixture([&](AllocatorOptions& options) {
                options.host_callbacks = &callbacks;
                options.policy.algorithm = algorithm;
                options.destruction = Destruction::deferred;
            });
            std::size_t bytes_after_warm_up = 0;
            for (std::uint64_t frame = 2; frame <= frames; ++frame) {
                unwrap_result(fixture.allocator.advance(frame, frame - 2));
                for (const std::uint64_t size : {100U, 3000U, 50'000U, 100'000U, 200'000U})
                    fixture.create_buffer(size, {.name = "per frame"});
                if (frame == 500) bytes_after_warm_up = host.get_live_bytes();
            }
            CHECK(host.get_live_bytes() <= bytes_after_warm_up + kib);  // tolerance for one block record
        }
        CHECK(host.get_live_bytes() == 0);
    }
}

}  // namespace

TEST_CASE("host memory grows by at most 1 KiB between frames 500 and 1,500") {
    check_host_memory_is_flat(1500);
}
TEST_CASE("host memory grows by at most 1 KiB between frames 500 and 1,000,000", "[.long]") {
    check_host_memory_is_flat(1'000'000);
}

}  // namespace ashlar::test
