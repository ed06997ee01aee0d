// API calls and driver failures while a move is in progress.
#include "support/defragmenter_fixture.hpp"

namespace ashlar::test {
namespace {

void enable_map_on_demand(AllocatorOptions& options) { options.map_on_demand = true; }

std::vector<Buffer> create_fragmented_mapped_buffers(AllocatorFixture& fixture) {
    std::vector<Buffer> buffers =
        create_fragmented_buffers(fixture, 200, 32 * kib, {.move_despite = {.mapping = true}});
    write_indices(buffers);
    for (const Buffer& buffer : buffers) unwrap_result(buffer.map());
    return buffers;
}

}  // namespace

TEST_CASE("an unmap between step and roll_back leaves no block mapped") {
    DefragmenterFixture fixture(enable_map_on_demand);
    const std::vector<Buffer> buffers = create_fragmented_mapped_buffers(fixture);
    REQUIRE(unwrap_result(fixture.defragmenter.step(fixture.begin_frame(), {}, ignore_moves)).moves > 0);
    for (const Buffer& buffer : buffers) unwrap_result(buffer.unmap());
    unwrap_result(fixture.defragmenter.roll_back(ignore_moves));
    fixture.queue.discard();
    fixture.defragmenter.stop();
    fixture.allocator.drain();
    CHECK(fixture.device.live().mappings == 0);
    CHECK(verify_indices(buffers));
}

TEST_CASE("a vkMapMemory failure on the destination fails begin_pass, not end_pass") {
    AllocatorFixture fixture(load_layout("intel-uhd-windows"), enable_map_on_demand);
    std::vector<Buffer> buffers =
        fixture.create_buffers(200, 32 * kib, {.movable = true, .move_despite = {.mapping = true}});
    // The first block retains one mapped buffer. Every other block has a hole.
    VkDeviceMemory first = buffers[0].memory();
    for (std::size_t index = 1; index < buffers.size(); ++index) {
        if (buffers[index].memory() == first || index % 8 == 0) buffers[index].reset();
    }
    unwrap_result(buffers[0].map());
    Compactor compactor = unwrap_result(Compactor::create(fixture.allocator));
    fixture.device.fail_when([](const tools::DriverCall& call) { return call.function == "vkMapMemory"; },
                             VK_ERROR_MEMORY_MAP_FAILED);
    REQUIRE(compactor.begin_pass().error() == Error::map_failed);

    fixture.device.fail_when({});
    unwrap_result(compactor.begin_pass());
    fixture.device.fail_when([](const tools::DriverCall&) { return true; });
    unwrap_result(compactor.end_pass());
    CHECK(buffers[0].memory() != first);
    unwrap_result(buffers[0].unmap());
    CHECK(fixture.device.live().mappings == 0);
}

TEST_CASE("create_buffer_alias returns moving until the move completes") {
    DefragmenterFixture fixture;
    const std::vector<Buffer> buffers = create_fragmented_buffers(fixture, 200, 32 * kib);
    AllocationView moved;
    fixture.step({}, [&](const Moved& move) { moved = move.resource; });
    CHECK(fixture.allocator.create_buffer_alias(moved, make_buffer_info(64)).error() == Error::moving);
    fixture.finish();
    CHECK(fixture.allocator.create_buffer_alias(moved, make_buffer_info(64)).error() == Error::none);
}

TEST_CASE("unpin does not release the implicit pin of a mapping, an alias or an unset layout") {
    DefragmenterFixture fixture;
    const Image image = fixture.create_image(make_image_info(64, 64), {.movable = true});
    CHECK(image.unpin().error() == Error::not_mapped);

    const Buffer buffer = fixture.create_buffer(kib, {.movable = true});
    unwrap_result(buffer.map());
    const Alias<VkBuffer> alias =
        unwrap_result(fixture.allocator.create_buffer_alias(buffer, make_buffer_info(64)));
    unwrap_result(buffer.pin());
    unwrap_result(buffer.unpin());
    CHECK(buffer.unpin().error() == Error::not_mapped);

    // Freeing an allocation resets its pin count.
    unwrap_result(fixture.create_buffer(kib, {.movable = true}).pin());
    CHECK(fixture.create_buffer(kib, {.movable = true}).unpin().error() == Error::not_mapped);
}

TEST_CASE("a compactor created before the first advance defers the destruction of old buffers") {
    DefragmenterFixture fixture(
        [](AllocatorOptions& options) { options.destruction = Destruction::once_clocked; });
    Compactor compactor = unwrap_result(Compactor::create(fixture.allocator));
    const std::vector<Buffer> buffers = create_fragmented_buffers(fixture, 200, 32 * kib);
    fixture.begin_frame();
    const std::size_t moves = unwrap_result(compactor.begin_pass()).count;
    REQUIRE(moves > 0);
    unwrap_result(compactor.end_pass());
    CHECK(fixture.device.live().buffers == buffers.size() + moves);
}

TEST_CASE("a block that becomes empty during a run is not left closed") {
    AllocatorFixture fixture([](AllocatorOptions& options) {
        options.policy.max_block_size = 128 * kib;
        options.policy.cache_small_ranges = false;
    });
    std::vector<Buffer> buffers;
    const auto refill_blocks = [&](std::size_t allocations_per_block) {
        buffers.clear();
        buffers = fixture.create_buffers(40, 32 * kib, {.movable = true});
        for (std::size_t index = 0; index < buffers.size(); ++index) {
            if (index % 4 >= allocations_per_block) buffers[index].reset();
        }
    };
    refill_blocks(1);
    Compactor compactor = unwrap_result(Compactor::create(fixture.allocator));
    REQUIRE(unwrap_result(compactor.begin_pass({.max_moves = 1})).count == 1);
    unwrap_result(compactor.end_pass());

    // The last block to become empty is open and has received no move. It is refilled first, and then has the
    // lowest occupancy.
    std::swap(buffers.back(), buffers[buffers[0].memory() == buffers[36].memory() ? 32 : 36]);
    refill_blocks(2);
    buffers[0].reset();
    while (!compactor.is_done()) {
        unwrap_result(compactor.begin_pass());
        unwrap_result(compactor.end_pass());
    }
    std::uint64_t unused_blocks = 0;
    VkDeviceMemory last = VK_NULL_HANDLE;
    fixture.allocator.walk([&](const BlockInfo&) { ++unused_blocks; },
                           [&](const AllocationView& view) {
                               unused_blocks -= std::exchange(last, view.memory()) != view.memory();
                           });
    CHECK(unused_blocks == 0);
}

TEST_CASE("min_alignment 1024 is preserved by moves") {
    AllocatorFixture fixture;
    std::vector<Buffer> buffers;
    std::mt19937_64 random(3);
    for (int count = 0; count < 3000; ++count) {
        const std::uint64_t size = 64 * (1 + random() % 200);
        buffers.push_back(
            fixture.create_buffer(size, {.movable = true, .min_alignment = size % 3 == 0 ? 1024U : 1U}));
    }
    erase_random(buffers, random);
    REQUIRE(run_compaction(fixture.allocator).moves > 100);
    CHECK(std::ranges::all_of(buffers, [](const Buffer& buffer) {
        return buffer.buffer_size() % 3 != 0 || buffer.offset() % 1024 == 0;
    }));
}

}  // namespace ashlar::test
