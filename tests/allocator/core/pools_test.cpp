#include <ashlar/buddy.hpp>
#include <ashlar/json_dump.hpp>
#include <ashlar/linear.hpp>

#include "support/allocator_fixture.hpp"

namespace ashlar::test {

TEST_CASE("Pool::usage counts each movable and unmovable allocation once, and excludes other pools") {
    AllocatorFixture fixture;
    const std::uint32_t max_blocks = GENERATE(1U, 2U);
    const PoolOptions options{
        .memory_type = SmallBar::device_type, .block_size = mib, .max_blocks = max_blocks};
    const Pool pool = unwrap_result(fixture.allocator.create_pool(options));
    const Pool unused = unwrap_result(fixture.allocator.create_pool(options));
    const bool first_is_movable = GENERATE(false, true);
    const Buffer first = fixture.create_buffer(kib, {.movable = first_is_movable, .pool = pool});
    CHECK(pool.usage().live_bytes == kib);
    const Buffer second = fixture.create_buffer(2 * kib, {.movable = !first_is_movable, .pool = pool});
    CHECK(pool.usage().live_bytes == 3 * kib);
    CHECK(pool.usage().committed_bytes() == max_blocks * mib);
    CHECK(unused.usage().committed_bytes() == 0);
}

TEST_CASE("an unused pool appears in json_dump, and its blocks are freed with the allocator") {
    AllocatorFixture fixture;
    const Pool pool = unwrap_result(fixture.allocator.create_pool(
        {.memory_type = SmallBar::device_type, .min_blocks = 1, .name = "idle"}));
    CHECK(std::string(unwrap_result(json_dump(fixture.allocator)).get()).contains("0 - idle"));
    CHECK(pool.usage().empty_block_bytes == fixture.device.committed_bytes());
    fixture.allocator = {};
    CHECK(fixture.device.committed_bytes() == 0);
}

TEST_CASE("a pool enforces block_size, min_blocks 2 and max_blocks 3") {
    AllocatorFixture fixture;
    const Pool pool = unwrap_result(fixture.allocator.create_pool({.memory_type = SmallBar::device_type,
                                                                   .block_size = 100 * 320,
                                                                   .min_blocks = 2,
                                                                   .max_blocks = 3,
                                                                   .priority = 1}));
    CHECK(pool.usage().empty_block_bytes == 2 * 100 * 320);

    // At max_blocks, movable resources are placed in holes between unmovable ones.
    std::vector<Buffer> buffers = fixture.create_buffers(250, 320, {.pool = pool});
    std::vector<Buffer> movable = fixture.create_buffers(50, 320, {.movable = true, .pool = pool});
    CHECK(fixture.allocator.create_buffer(make_buffer_info(1), {.pool = pool}).error() == Error::pool_full);
    CHECK(pool.usage().wasted_bytes() == 0);
    CHECK(fixture.device.memory_info(buffers[0].memory()).priority == 1);

    buffers.clear();
    movable.clear();
    fixture.allocator.trim();
    CHECK(pool.usage().memory_objects == 2);
    CHECK(fixture.allocator.create_buffer(make_buffer_info(100 * 320 + 1), {.pool = pool}).error() ==
          Error::pool_full);
    CHECK(fixture.allocator.create_buffer(make_buffer_info(1), {.dedicated = Dedicated::always, .pool = pool})
              .error() == Error::needs_dedicated_memory);
}

TEST_CASE("a pool without block_size applies min_alignment 4096 and accepts dedicated allocations") {
    AllocatorFixture fixture;
    const Pool pool = unwrap_result(fixture.allocator.create_pool(
        {.memory_type = SmallBar::upload_type, .algorithm = buddy_algorithm, .min_alignment = 4096}));
    const std::vector<Buffer> buffers = fixture.create_buffers(3, 64, {.mapped = true, .pool = pool});
    const Buffer dedicated_buffer = fixture.create_buffer(64, {.dedicated = Dedicated::always, .pool = pool});
    for (const Buffer& buffer : buffers) CHECK((buffer.offset() % 4096 == 0 && buffer.data()));
    CHECK(pool.usage().allocations == 4);
    CHECK(pool.usage().committed_bytes() == 2 * mib + 64);
}

TEST_CASE("an incompatible pool fails with wrong_memory_type, and binds and leaks nothing") {
    AllocatorFixture fixture;
    const Pool pool = unwrap_result(fixture.allocator.create_pool({.memory_type = SmallBar::upload_type}));
    const Buffer existing_buffer = fixture.create_buffer(64, {.pool = pool});
    CHECK(fixture.allocator.create_image(make_image_info(8, 8), {.pool = pool}).error() ==
          Error::wrong_memory_type);
    CHECK(fixture.device.call_count("vkBindImageMemory") == 0);
    CHECK(fixture.device.live().images == 0);

    const Pool unmappable =
        unwrap_result(fixture.allocator.create_pool({.memory_type = SmallBar::device_type}));
    CHECK(
        fixture.allocator.create_buffer(make_buffer_info(64), {.intent = Intent::upload, .pool = unmappable})
            .error() == Error::wrong_memory_type);
}

TEST_CASE("each invalid PoolOptions field returns its own Error") {
    AllocatorFixture fixture;
    const auto get_error = [&](const PoolOptions& options) {
        return fixture.allocator.create_pool(options).error();
    };
    CHECK(get_error({.memory_type = 5}) == Error::no_memory_type);
    CHECK(get_error({.memory_type = 99}) == Error::no_memory_type);
    CHECK(get_error({.min_blocks = 3, .max_blocks = 2}) == Error::bad_pool_options);
    CHECK(get_error({.min_alignment = 3}) == Error::bad_alignment);
    CHECK(get_error({.priority = 2}) == Error::bad_fraction);
    CHECK(get_error({.block_size = 100 * gib}) == Error::out_of_device_memory);
    CHECK(get_error({.block_size = gib, .min_blocks = 100}) == Error::out_of_device_memory);
    CHECK(fixture.device.committed_bytes() == 0);
}

TEST_CASE("ranges whose alignment exceeds a block's size each get a small block in a linear pool") {
    AllocatorFixture fixture;
    const Pool pool = unwrap_result(
        fixture.allocator.create_pool({.memory_type = SmallBar::upload_type, .algorithm = linear_algorithm}));
    AllocationOptions options{.pool = pool};
    options.min_alignment = std::uint64_t{1} << 40;
    const std::vector<Buffer> buffers = fixture.create_buffers(8, 1024, options);
    CHECK(fixture.allocator.usage().committed_bytes() == 8 * (2 * mib));
}

TEST_CASE("a linear pool supports stack, double stack and ring buffer order") {
    AllocatorFixture fixture;
    const Pool pool = unwrap_result(fixture.allocator.create_pool({.memory_type = SmallBar::upload_type,
                                                                   .algorithm = linear_algorithm,
                                                                   .block_size = 4096,
                                                                   .max_blocks = 1}));
    const AllocationOptions lower{.pool = pool};
    std::vector<Buffer> stack = fixture.create_buffers(3, 1024, lower);

    SECTION("stack") {
        stack.pop_back();
        CHECK(fixture.create_buffer(512, lower).offset() == 2048);
    }
    SECTION("double stack") {
        const Buffer top = fixture.create_buffer(512, {.search = Search::upper, .pool = pool});
        CHECK(top.offset() == 3584);
        CHECK(fixture.allocator.create_buffer(make_buffer_info(1024), lower).error() == Error::pool_full);
    }
    SECTION("ring") {
        for (std::uint64_t count = 3; count < 12; ++count) {
            stack.erase(stack.begin());
            stack.push_back(fixture.create_buffer(1024, lower));
            CHECK(stack.back().offset() == count % 4 * 1024);
        }
    }
    SECTION("Search::upper is unsupported outside a linear pool") {
        fixture.create_buffer(64);  // leaves a range in the cache
        CHECK(fixture.allocator.create_buffer(make_buffer_info(64), {.search = Search::upper}).error() ==
              Error::unsupported);
    }
}

TEST_CASE("a pool that is reset while in use is destroyed after its last allocation") {
    AllocatorFixture fixture([](AllocatorOptions& options) { options.destruction = Destruction::deferred; });
    Pool pool =
        unwrap_result(fixture.allocator.create_pool({.memory_type = SmallBar::upload_type, .min_blocks = 2}));
    Buffer buffer = fixture.create_buffer(64, {.pool = pool});
    pool.reset();
    const int value = 5;
    REQUIRE_OK(buffer.write(&value, sizeof value));
    buffer.reset();
    fixture.allocator.trim();
    CHECK(fixture.device.live().memory == 2);
    fixture.allocator.drain();
    fixture.allocator.trim();
    CHECK(fixture.device.committed_bytes() == 0);
}

TEST_CASE("the blocks of a reset pool serve other requests without advance or trim") {
    AllocatorFixture fixture;
    Pool pool =
        unwrap_result(fixture.allocator.create_pool({.memory_type = SmallBar::upload_type, .min_blocks = 8}));
    Buffer buffer = fixture.create_buffer(
        64, {.dedicated = GENERATE(Dedicated::automatic, Dedicated::always), .pool = pool});
    pool.reset();
    buffer.reset();
    const std::uint64_t call_count = fixture.get_driver_allocation_count();
    fixture.create_buffers(8, 12 * mib, {.intent = Intent::upload});
    CHECK(fixture.get_driver_allocation_count() == call_count);
}

TEST_CASE("PoolOptions::memory_next is passed to vkAllocateMemory for each block") {
    AllocatorFixture fixture;
    const VkMemoryPriorityAllocateInfoEXT priority_info{VK_STRUCTURE_TYPE_MEMORY_PRIORITY_ALLOCATE_INFO_EXT,
                                                        nullptr, 0.125F};
    const Pool pool = unwrap_result(
        fixture.allocator.create_pool({.memory_type = SmallBar::device_type, .memory_next = &priority_info}));
    fixture.create_buffer(8 * mib);  // leaves a cached block of the same type, which the pool must not reuse
    const std::vector<Buffer> buffers = fixture.create_buffers(3, 8 * mib, {.pool = pool});
    for (const Buffer& buffer : buffers)
        CHECK(fixture.device.memory_info(buffer.memory()).priority == 0.125F);
}

TEST_CASE("a pool that outlives its allocator reports 0 memory objects") {
    AllocatorFixture fixture;
    const Pool pool =
        unwrap_result(fixture.allocator.create_pool({.memory_type = SmallBar::device_type, .min_blocks = 1}));
    REQUIRE(pool.usage().memory_objects == 1);
    fixture.allocator = {};
    CHECK(pool.usage().memory_objects == 0);
}

}  // namespace ashlar::test
