#include "safety/fixtures.hpp"
#include "support/defragmenter_fixture.hpp"

namespace ashlar::test {
namespace {

/// A movable buffer that is the only allocation in its block, while other blocks have holes that fit it.
struct SparseBlockFixture : DefragmenterFixture {
    SparseBlockFixture()
        : DefragmenterFixture(use_small_blocks), buffers(create_buffers(24, 16 * kib, {.movable = true})) {
        buffer = std::move(buffers.back());
        std::erase_if(buffers, [&](const Buffer& other) {
            return !other || other.memory() == buffer.memory() || other.offset() == 0;
        });
        for (const Buffer& other : buffers) unwrap_result(other.pin());
    }
    bool does_buffer_move() {
        VkBuffer before = buffer.handle();
        for (int count = 0; count < 8; ++count) step();
        finish();
        allocator.trim();
        return buffer.handle() != before;
    }

    std::vector<Buffer> buffers;
    Buffer buffer;
};

VkBuffer create_unbound_buffer(const tools::Device& device, std::uint64_t size) {
    const VkBufferCreateInfo info = make_buffer_info(size);
    VkBuffer buffer = VK_NULL_HANDLE;
    REQUIRE(device.vk.vkCreateBuffer(device.device, &info, nullptr, &buffer) == VK_SUCCESS);
    return buffer;
}

}  // namespace

TEST_CASE("an allocation does not move while a second resource is bound to it") {
    SparseBlockFixture fixture;
    Allocator& allocator = fixture.allocator;
    fixture.defragmenter = unwrap_result(Defragmenter::create(allocator, {.min_waste = 0}));
    const tools::Device& device = fixture.device;
    SECTION("a caller-created buffer") {
        VkBuffer second = create_unbound_buffer(device, kib);
        unwrap_result(allocator.bind_buffer(fixture.buffer, second));
        CHECK_FALSE(fixture.does_buffer_move());
        device.vk.vkDestroyBuffer(device.device, second, nullptr);
        unwrap_result(allocator.unbind(fixture.buffer));
        CHECK(allocator.unbind(fixture.buffer).error() == Error::not_mapped);
    }
    SECTION("65,536 successive aliases") {
        const Alias<VkBuffer> alias =
            unwrap_result(allocator.create_buffer_alias(fixture.buffer, make_buffer_info(kib)));
        for (int count = 0; count < 65536; ++count)
            unwrap_result(allocator.create_buffer_alias(fixture.buffer, make_buffer_info(kib)));
        CHECK_FALSE(fixture.does_buffer_move());
    }
    CHECK(fixture.does_buffer_move());
}

TEST_CASE("an alias keeps its memory alive") {
    AllocatorFixture fixture;
    Allocation memory =
        unwrap_result(fixture.allocator.allocate(make_requirements(mib), {.may_alias = true}));
    Alias<VkBuffer> alias =
        unwrap_result(fixture.allocator.create_buffer_alias(memory, make_buffer_info(kib)));
    memory.reset();
    fixture.allocator.trim();
    CHECK(fixture.allocator.usage().live_bytes == mib);
    alias.reset();
    CHECK(fixture.allocator.usage().live_bytes == 0);
}

TEST_CASE("a leaked alias has a null data pointer when it reuses a mapped allocation's record") {
    int report_count = 0;
    AllocatorFixture fixture([&](AllocatorOptions& options) {
        options.hooks.context = &report_count;
        options.hooks.on_problem = [](void* count, const char*, const AllocationView& leaked) {
            ++*static_cast<int*>(count);
            CHECK(leaked.data() == nullptr);
            CHECK(leaked.memory_flags() == 0);
            CHECK(leaked.flush().error() == Error::not_allocated);
        };
    });
    Buffer parent = fixture.create_buffer(64 * kib);
    unwrap_result(fixture.create_buffer(mib, {.intent = Intent::upload}).map());
    const Alias<VkBuffer> alias =
        unwrap_result(fixture.allocator.create_buffer_alias(parent, make_buffer_info(kib)));
    parent.reset();
    fixture.allocator = {};
    CHECK(report_count == 1);
}

TEST_CASE("an alias with different tiling must satisfy bufferImageGranularity") {
    tools::DeviceLayout layout = make_single_type_layout();
    layout.limits.buffer_image_granularity = 64 * kib;
    AllocatorFixture fixture(layout);
    const std::vector<Buffer> buffers = fixture.create_buffers(3, 32 * kib);
    CHECK(fixture.allocator.create_image_alias(buffers[1], make_image_info(16, 16)).error() ==
          Error::bad_alignment);
    CHECK(fixture.allocator.create_buffer_alias(buffers[1], make_buffer_info(kib)));
    const Buffer padded = fixture.create_buffer(32 * kib, {.may_alias = true});
    CHECK(fixture.allocator.create_image_alias(padded, make_image_info(16, 16)));
}

TEST_CASE("bind_image binds a disjoint image by its create info, and fails without that") {
    AllocatorFixture fixture;
    VkImageCreateInfo info = make_image_info(640, 480);
    info.flags = VK_IMAGE_CREATE_DISJOINT_BIT;
    info.format = VK_FORMAT_G8_B8R8_2PLANE_420_UNORM;
    const Allocation memory =
        unwrap_result(fixture.allocator.allocate(unwrap_result(fixture.allocator.image_requirements(info))));
    VkImage image = VK_NULL_HANDLE;
    REQUIRE(fixture.device.vk.vkCreateImage(fixture.device.device, &info, nullptr, &image) == VK_SUCCESS);
    CHECK(fixture.allocator.bind_image(memory, image).error() == Error::unsupported_format);
    unwrap_result(fixture.allocator.bind_image(memory, image, info));
    CHECK(fixture.device.bound_range(image, 1).memory == memory.memory());
    fixture.device.vk.vkDestroyImage(fixture.device.device, image, nullptr);
}

TEST_CASE("a defragmenter moves only the exclusive resources of its queue family") {
    const std::uint32_t default_family = GENERATE(0U, 1U);
    DefragmenterFixture fixture([&](AllocatorOptions& options) {
        use_small_blocks(options);
        options.queue_family = default_family;
    });
    fixture.defragmenter = unwrap_result(Defragmenter::create(fixture.allocator, {.queue_family = 1}));
    const std::vector<Buffer> buffers = create_fragmented_buffers(fixture, 64, 16 * kib);
    CHECK((fixture.step().moves != 0) == (default_family == 1));
    fixture.finish();
}

TEST_CASE("immediate destruction frees a buffer synchronously after its upload has completed") {
    static std::vector<Buffer> buffers;
    static int eviction_count;
    eviction_count = 0;
    FrameFixture fixture(discrete_gpu, {}, [](AllocatorOptions& options) {
        options.policy.heap_limits[SmallBar::device_heap] = 64 * mib;
        options.policy.heap_limits[SmallBar::bar_heap] = 0;
        options.policy.eviction.evict = [](void*, std::uint32_t, std::uint64_t) {
            ++eviction_count;
            buffers.pop_back();
            return !buffers.empty();
        };
    });
    buffers = fixture.create_buffers(16, 4 * mib);
    for (const Buffer& buffer : buffers)
        unwrap_result(fixture.uploader.initialize(buffer, make_random_bytes(64)));
    fixture.advance_frame(3);
    CHECK(fixture.get_heap_index(fixture.create_buffer(4 * mib)) == SmallBar::device_heap);
    CHECK(eviction_count == 1);
    buffers.clear();
    CHECK(fixture.allocator.usage(1U << SmallBar::device_type).live_bytes == 0);
    CHECK(fixture.allocator.history().spills == 0);
}

TEST_CASE("a buffer that is reset during its upload is destroyed when the upload frame completes") {
    FrameFixture fixture(discrete_gpu, {}, {}, 3);
    const auto get_live_bytes = [&] {
        return fixture.allocator.usage(1U << SmallBar::device_type).live_bytes;
    };
    Buffer buffer = fixture.create_buffer(mib);
    unwrap_result(fixture.uploader.initialize(buffer, make_random_bytes(64)));
    const std::uint64_t upload_frame = fixture.queue.get_recording_frame();
    fixture.advance_frame(2);
    buffer.reset();
    while (fixture.queue.get_completed_frame() < upload_frame) {
        CHECK(get_live_bytes() == mib);
        fixture.advance_frame();
    }
    CHECK(get_live_bytes() == 0);
}

TEST_CASE("a slice whose upload has completed is freed synchronously") {
    FrameFixture fixture(discrete_gpu, {}, {});
    SlicePool pool =
        unwrap_result(SlicePool::create(fixture.allocator, {.buffer_size = mib, .max_buffers = 1}));
    Slice slice = unwrap_result(pool.allocate(mib));
    unwrap_result(fixture.uploader.initialize(slice, make_random_bytes(64)));
    fixture.finish();
    slice.reset();
    CHECK(pool.allocate(mib));
}

TEST_CASE("drain does not recycle FrameRing or BufferCache memory of a frame in flight") {
    FrameFixture fixture;
    FrameRing ring = unwrap_result(FrameRing::create(fixture.allocator));
    BufferCache cache = unwrap_result(BufferCache::create(fixture.allocator));
    const FrameRange in_flight = unwrap_result(ring.allocate(64));
    VkBuffer cached = unwrap_result(cache.acquire(kib, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT))->handle();
    for (int count = 0; count < 100; ++count) {
        fixture.allocator.drain();
        REQUIRE(unwrap_result(ring.allocate(64)).data != in_flight.data);
        REQUIRE(unwrap_result(cache.acquire(kib, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT))->handle() != cached);
    }
    fixture.finish();
    CHECK(unwrap_result(ring.allocate(64)).offset == 0);
    CHECK(ring.capacity() <= 100 * 256 * kib + 256 * kib);
}

TEST_CASE("drain recycles staging memory without further advance calls") {
    FrameFixture fixture(discrete_gpu, {.max_staging_bytes = 2 * mib});
    const Buffer buffer = fixture.create_buffer(mib);
    const Bytes data = make_random_bytes(mib);
    for (int count = 0; count < 8; ++count) {
        unwrap_result(fixture.uploader.write(buffer, data.data(), data.size()));
        unwrap_result(fixture.uploader.record(fixture.queue.begin()));
        fixture.queue.submit();
        fixture.queue.wait_idle();
        fixture.allocator.drain();
    }
    CHECK(fixture.uploader.capacity() <= 2 * mib);
}

}  // namespace ashlar::test
