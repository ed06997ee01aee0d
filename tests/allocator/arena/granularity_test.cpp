#include "algorithms/algorithms.hpp"
#include "support/allocator_fixture.hpp"

namespace ashlar::test {

// The simulated driver reports a validation error for a page that contains a buffer and an optimal image.
TEST_CASE("buffers and optimal images share no bufferImageGranularity page, before or after compaction") {
    const std::uint64_t granularity = GENERATE(1U, 256U, 1024U, 4096U, 131072U);
    const bool in_one_block = GENERATE(false, true);
    tools::DeviceLayout layout = SmallBar::load_layout();
    layout.limits.buffer_image_granularity = granularity;
    AllocatorFixture fixture(layout, {}, {.min_image_alignment = 64});
    const Pool pool = unwrap_result(fixture.allocator.create_pool(
        {.memory_type = SmallBar::device_type, .block_size = 128 * mib, .max_blocks = 1}));
    const AllocationOptions options{.movable = true, .pool = in_one_block ? pool : PoolRef{}};

    std::mt19937_64 random(granularity);
    std::vector<Allocation> allocations;
    for (int round = 0; round < 3; ++round) {
        for (int count = 0; count < 200; ++count) {
            Image image = fixture.create_image(
                make_image_info(8, static_cast<std::uint32_t>(sample_log_uniform(random, 1, 4096))), options);
            unwrap_result(image.set_layout(VK_IMAGE_LAYOUT_GENERAL));
            allocations.push_back(std::move(image));
            allocations.push_back(fixture.create_buffer(sample_log_uniform(random, 64, 128 * kib), options));
        }
        erase_random(allocations, random);
    }
    Compactor compactor = unwrap_result(Compactor::create(fixture.allocator));
    while (unwrap_result(compactor.begin_pass()).count != 0) unwrap_result(compactor.end_pass());
    CHECK(compactor.totals().moves > 0);
    CHECK(fixture.device.overlap_count() == 0);
}

TEST_CASE("a hole is skipped if its page contains a conflicting resource kind") {
    AllocatorFixture fixture(SmallBar::load_layout(), {}, {.min_image_alignment = 256});
    const Pool pool = unwrap_result(fixture.allocator.create_pool(
        {.memory_type = SmallBar::device_type, .block_size = 4096, .max_blocks = 1}));
    const AllocationOptions in_pool{.pool = pool};
    const VkImageCreateInfo tiny = make_image_info(8, 8);

    SECTION("image request, hole between two buffers") {
        // 0    256      1024      1536    2048
        // |buf |   hole   :   hole   |  buf  |
        const Buffer low = fixture.create_buffer(256, in_pool);
        Buffer gap = fixture.create_buffer(1280, in_pool);
        const Buffer high = fixture.create_buffer(512, in_pool);
        REQUIRE(high.offset() == 1536);
        gap.reset();
        CHECK(fixture.create_image(tiny, in_pool).offset() == 2048);
    }
    SECTION("image request, hole before a buffer") {
        Buffer first = fixture.create_buffer(512, in_pool);
        const Buffer second = fixture.create_buffer(512, in_pool);
        first.reset();
        CHECK(fixture.create_image(tiny, in_pool).offset() == 1024);
    }
    SECTION("buffer request, hole before an image") {
        Image first = fixture.create_image(make_image_info(16, 8), in_pool);
        const Image second = fixture.create_image(make_image_info(16, 8), in_pool);
        first.reset();
        const Buffer buffer = fixture.create_buffer(256, in_pool);
        CHECK(buffer.offset() / 1024 != second.offset() / 1024);
    }
}

TEST_CASE("1,000 images of 1 KiB commit at most 2 MiB despite a large bufferImageGranularity") {
    AllocatorFixture fixture(load_layout("swiftshader"));
    std::vector<Image> images(1000);
    for (Image& image : images) image = fixture.create_image(make_image_info(16, 16));
    CHECK(fixture.device.committed_bytes() <= 2 * mib);
}

TEST_CASE("raw memory of unknown ResourceKind occupies whole granularity pages") {
    AllocatorFixture fixture;
    const Allocation unknown_kind = unwrap_result(fixture.allocator.allocate(make_requirements(64, 64)));
    const Allocation first_buffer =
        unwrap_result(fixture.allocator.allocate(make_requirements(64, 64), {}, ResourceKind::buffer));
    const Allocation second_buffer =
        unwrap_result(fixture.allocator.allocate(make_requirements(64, 64), {}, ResourceKind::buffer));
    CHECK(std::vector{unknown_kind.offset(), first_buffer.offset(), second_buffer.offset()} ==
          std::vector<std::uint64_t>{0, 1024, 1088});
}

TEST_CASE(
    "3,000 random allocations are aligned and disjoint with every algorithm, and trim frees all blocks") {
    for (const Algorithm& algorithm : tools::get_algorithms()) {
        CAPTURE(algorithm.name);
        AllocatorFixture fixture([&](AllocatorOptions& options) { options.policy.algorithm = algorithm; });
        std::mt19937_64 random(3);
        std::vector<Buffer> slots(300);
        for (int step = 0; step < 3000; ++step) {
            const std::uint64_t alignment = bit(static_cast<unsigned>(random() % 17));
            Buffer& slot = slots[random() % slots.size()];
            slot = fixture.create_buffer(
                sample_log_uniform(random, 1, 4 * mib),
                {.intent = static_cast<Intent>(random() % 4), .min_alignment = alignment});
            if (slot.offset() % alignment != 0) FAIL("misaligned at step " << step);
        }
        REQUIRE_OK(fixture.allocator.validate());
        CHECK(fixture.device.overlap_count() == 0);
        CHECK(fixture.allocator.usage().committed_bytes() == fixture.device.committed_bytes());
        slots.clear();
        fixture.allocator.trim();
        CHECK(fixture.device.committed_bytes() == 0);
    }
}

}  // namespace ashlar::test
