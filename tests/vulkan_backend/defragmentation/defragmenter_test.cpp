#include "support/defragmenter_fixture.hpp"

#include <map>
#include <set>

namespace ashlar::test {

TEST_CASE("step replaces handles, calls on_moved, and destroys the old buffers after the frame completes") {
    DefragmenterFixture fixture;
    std::vector<Buffer> buffers = create_fragmented_buffers(fixture, 400, 32 * kib, {.name = "mesh"});
    write_indices(buffers);
    std::map<const void*, VkBuffer> handles;
    for (const Buffer& buffer : buffers) handles[buffer.record()] = buffer.handle();
    const std::uint64_t committed = fixture.device.committed_bytes();

    AllocationView last_moved;
    const MoveTotals totals = fixture.step({}, [&](const Moved& moved) {
        REQUIRE(std::exchange(handles.at(moved.resource.record()), moved.resource.buffer()) ==
                moved.old_buffer);
        last_moved = moved.resource;
    });
    REQUIRE(totals.moves > 50);
    CHECK(std::ranges::all_of(
        buffers, [&](const Buffer& buffer) { return handles[buffer.record()] == buffer.handle(); }));
    CHECK(fixture.device.debug_name(last_moved.buffer()) == "mesh");
    CHECK(fixture.device.committed_bytes() == committed);

    // The copy is pending: a host write would be lost, and destruction must be deferred.
    CHECK(last_moved.write(&totals, 8).error() == Error::moving);
    std::find(buffers.begin(), buffers.end(), last_moved)->reset();
    fixture.finish();
    CHECK(verify_indices(buffers));
    CHECK(fixture.device.committed_bytes() == committed - totals.emptied_bytes);
    // Each block may retain one block-spanning buffer for copies.
    CHECK(fixture.device.live().buffers <= buffers.size() - 1 + fixture.allocator.usage().memory_objects);
}

TEST_CASE("step records nothing when 5% of the allocations are freed") {
    DefragmenterFixture fixture;
    std::vector<Buffer> buffers = fixture.create_buffers(2000, 32 * kib, {.movable = true});
    for (std::size_t index = 0; index < buffers.size(); index += 20) buffers[index].reset();
    CHECK(fixture.step().moves == 0);
    CHECK_FALSE(fixture.defragmenter.is_running());
    CHECK(fixture.device.call_count("vkCmdPipelineBarrier") == 0);
}

TEST_CASE("Defragmenter rejects a stopped clock, a null command buffer, an idle roll_back and min_waste 2") {
    DefragmenterFixture fixture;
    CHECK(fixture.defragmenter.step(fixture.queue.begin(), {}, ignore_moves).error() == Error::clock_stopped);
    CHECK(fixture.defragmenter.step(VK_NULL_HANDLE, {}, ignore_moves).error() == Error::missing_handle);
    CHECK(fixture.defragmenter.roll_back(ignore_moves).error() == Error::no_open_pass);
    CHECK(Defragmenter::create(fixture.allocator, {.min_waste = 2}).error() == Error::bad_fraction);
}

TEST_CASE("roll_back restores handles and mappings, and stop ends a run between steps") {
    DefragmenterFixture fixture([](AllocatorOptions& options) { options.map_on_demand = true; });
    std::vector<Buffer> buffers = create_fragmented_buffers(
        fixture, 400, 32 * kib, {.intent = Intent::upload, .move_despite = {.mapping = true}});
    write_indices(buffers);
    const auto get_handles_and_pointers = [&] {
        std::vector<std::pair<VkBuffer, std::byte*>> result;
        result.reserve(buffers.size());
        for (const Buffer& buffer : buffers) result.emplace_back(buffer.handle(), buffer.data());
        return result;
    };
    const auto before = get_handles_and_pointers();

    const MoveTotals rolled_back =
        unwrap_result(fixture.defragmenter.step(fixture.begin_frame(), {.max_moves = 40}, ignore_moves));
    CHECK(get_handles_and_pointers() != before);
    std::uint64_t callback_count = 0;
    unwrap_result(fixture.defragmenter.roll_back([&](const Moved&) { ++callback_count; }));
    fixture.queue.discard();
    CHECK(callback_count == rolled_back.moves);
    CHECK(get_handles_and_pointers() == before);
    CHECK(verify_indices(buffers));
    CHECK(fixture.defragmenter.roll_back(ignore_moves).error() == Error::no_open_pass);

    CHECK(fixture.step({.max_moves = 5}).moves == 5);
    fixture.defragmenter.stop();
    fixture.finish();
    CHECK(fixture.allocator.usage().allocations == buffers.size());
    while (fixture.step({.max_moves = 40}).moves != 0) continue;
    fixture.finish();
    CHECK(verify_indices(buffers));
    CHECK(compute_waste_ratio(fixture.allocator.usage()) < 0.3);
}

TEST_CASE("mapped, aliased, dedicated, transient and device-address resources are unmovable by default") {
    AllocatorFixture fixture;
    const auto is_buffer_movable = [&](VkBufferUsageFlags usage, AllocationOptions options) {
        options.movable = true;
        return unwrap_result(fixture.allocator.create_buffer(make_buffer_info(64, usage), options))
            .is_movable();
    };
    CHECK_FALSE(fixture.create_buffer(64).is_movable());
    CHECK(is_buffer_movable(0, {}));
    CHECK_FALSE(is_buffer_movable(0, {.intent = Intent::dynamic}));
    CHECK(is_buffer_movable(0, {.intent = Intent::dynamic, .move_despite = {.mapping = true}}));
    CHECK_FALSE(is_buffer_movable(0, {.may_alias = true}));
    CHECK_FALSE(is_buffer_movable(0, {.dedicated = Dedicated::always}));
    CHECK_FALSE(is_buffer_movable(VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT, {}));
    CHECK(is_buffer_movable(VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT,
                            {.move_despite = {.device_address = true}}));
    CHECK_FALSE(is_buffer_movable(VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_STORAGE_BIT_KHR,
                                  {.move_despite = {true, true}}));
    CHECK_FALSE(fixture
                    .create_image(make_transient_attachment_info(),
                                  {.movable = true, .dedicated = Dedicated::if_required})
                    .is_movable());
    VkImageCreateInfo aliased = make_image_info(8, 8);
    aliased.flags = VK_IMAGE_CREATE_ALIAS_BIT;
    CHECK_FALSE(fixture.create_image(aliased, {.movable = true}).is_movable());
}

TEST_CASE(
    "a movable resource does not move while it is pinned, mapped, aliased or owned by another queue family") {
    DefragmenterFixture fixture;
    Allocator& allocator = fixture.allocator;
    std::vector<Buffer> buffers = create_fragmented_buffers(fixture, 200, 64 * kib);
    std::vector<Alias<VkBuffer>> aliases;
    const auto check_move_is_blocked = [&](const auto& acquire, const auto& release) {
        for (Buffer& buffer : buffers) acquire(buffer);
        CHECK(fixture.step().moves == 0);
        for (Buffer& buffer : buffers) release(buffer);
        CHECK(fixture.step().moves > 0);
    };
    SECTION("pinned") {
        check_move_is_blocked([](Buffer& buffer) { unwrap_result(buffer.pin()); },
                              [](Buffer& buffer) { unwrap_result(buffer.unpin()); });
    }
    SECTION("mapped") {
        check_move_is_blocked([](Buffer& buffer) { unwrap_result(buffer.map()); },
                              [](Buffer& buffer) { unwrap_result(buffer.unmap()); });
    }
    SECTION("owned by another queue family") {
        check_move_is_blocked([](Buffer& buffer) { unwrap_result(buffer.set_queue_family(1)); },
                              [](Buffer& buffer) { unwrap_result(buffer.set_queue_family(0)); });
    }
    SECTION("aliased") {
        for (Buffer& buffer : buffers)
            aliases.push_back(unwrap_result(allocator.create_buffer_alias(buffer, make_buffer_info(64))));
        CHECK(fixture.step().moves == 0);
    }
    SECTION("pinned after planning") {
        REQUIRE(fixture.step({.max_moves = 1}).moves == 1);
        for (Buffer& buffer : buffers) unwrap_result(buffer.pin());
        CHECK(fixture.step().moves == 0);
    }
    fixture.finish();
}

TEST_CASE("an image does not move before set_layout") {
    DefragmenterFixture fixture;
    std::vector<Image> images(200);
    for (Image& image : images) image = fixture.create_image(make_image_info(128, 128), {.movable = true});
    std::mt19937_64 random(1);
    erase_random(images, random);
    CHECK(fixture.step().moves == 0);
    for (Image& image : images) unwrap_result(image.set_layout(VK_IMAGE_LAYOUT_GENERAL));
    CHECK(unwrap_result(fixture.defragmenter.step(fixture.begin_frame(), {}, ignore_moves)).moves > 0);
    unwrap_result(fixture.defragmenter.roll_back(ignore_moves));
    fixture.queue.discard();
}

TEST_CASE("adjacent moves are merged into one VkBufferCopy region") {
    static std::uint64_t regions = 0;
    static PFN_vkCmdCopyBuffer driver_function = nullptr;
    DefragmenterFixture fixture([](AllocatorOptions& options) {
        options.functions.vkCmdCopyBuffer = [](VkCommandBuffer commands, VkBuffer source,
                                               VkBuffer destination, std::uint32_t count,
                                               const VkBufferCopy* copies) {
            regions += count;
            driver_function(commands, source, destination, count, copies);
        };
    });
    driver_function = fixture.device.vk.vkCmdCopyBuffer;
    regions = 0;
    const auto [run_length, max_region_percent] =
        GENERATE(table<std::size_t, std::uint64_t>({{1, 65}, {100, 5}}));
    std::vector<Buffer> buffers = fixture.create_buffers(8000, 8000, {.movable = true});
    write_indices(buffers);
    std::mt19937_64 random(4);
    for (std::size_t first = 0; first < buffers.size(); first += run_length) {
        if (random() % 2 == 0)
            std::for_each_n(&buffers[first], run_length, [](Buffer& buffer) { buffer.reset(); });
    }
    const MoveTotals totals = fixture.step({.max_moves = 8000});
    fixture.finish();
    CHECK(totals.moves > 500);
    CHECK(regions * 100 <= totals.moves * max_region_percent);
    CHECK(verify_indices(buffers));
}

TEST_CASE("without a block-spanning buffer, each move has its own vkCmdCopyBuffer") {
    DefragmenterFixture fixture;
    fixture.device.override_requirements(
        [](const tools::ResourceQuery& query, tools::ResourceRequirements& requirements) {
            if (query.buffer->size >= mib) requirements.size += 256;
        });
    const std::vector<Buffer> buffers = create_fragmented_buffers(fixture, 400, 32 * kib);
    write_indices(buffers);
    const MoveTotals totals = fixture.step();
    fixture.finish();
    CHECK(fixture.device.call_count("vkCmdCopyBuffer") == totals.moves);
    CHECK(verify_indices(buffers));
}

}  // namespace ashlar::test
