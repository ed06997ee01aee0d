#include "support/allocator_fixture.hpp"

namespace ashlar::test {

TEST_CASE("an image alias and a buffer alias bind to one allocation with merged requirements") {
    AllocatorFixture fixture(SmallBar::load_layout(), {},
                             {.api_version = GENERATE(VK_API_VERSION_1_0, VK_API_VERSION_1_3)});
    const VkImageCreateInfo target = make_image_info(1920, 1080, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT);
    const VkMemoryRequirements both =
        Allocator::merged(unwrap_result(fixture.allocator.image_requirements(target)),
                          unwrap_result(fixture.allocator.buffer_requirements(make_buffer_info(10 * mib))));
    CHECK(both.size == 10 * mib);
    CHECK(fixture.device.live() == tools::LiveObjects{});

    const Allocation memory =
        unwrap_result(fixture.allocator.allocate(both, {.movable = true, .may_alias = true}));
    Alias<VkImage> image = unwrap_result(fixture.allocator.create_image_alias(memory, target));
    const Alias<VkBuffer> buffer =
        unwrap_result(fixture.allocator.create_buffer_alias(memory, make_buffer_info(mib), 2 * mib));
    CHECK_FALSE(memory.is_movable());
    CHECK(fixture.device.bound_range(image.handle()).memory == memory.memory());
    CHECK(fixture.device.bound_range(buffer.handle()).offset == memory.offset() + 2 * mib);
    image.reset();
    CHECK(fixture.device.live().images == 0);
}

TEST_CASE("an alias with an invalid range, alignment or memory is rejected and not leaked") {
    AllocatorFixture fixture;
    const Allocation memory = unwrap_result(
        fixture.allocator.allocate(make_requirements(4096), {.intent = Intent::upload, .may_alias = true}));
    CHECK(fixture.allocator.create_buffer_alias(memory, make_buffer_info(4096), 64).error() ==
          Error::out_of_range);
    CHECK(fixture.allocator.create_buffer_alias(memory, make_buffer_info(64), 4).error() ==
          Error::bad_alignment);
    CHECK(fixture.allocator.create_image_alias(memory, make_image_info(8, 8)).error() ==
          Error::wrong_memory_type);
    CHECK(fixture.allocator.create_buffer_alias({}, make_buffer_info(64)).error() == Error::not_allocated);
    CHECK(fixture.allocator
              .create_buffer_alias(fixture.create_buffer(64, {.dedicated = Dedicated::always}),
                                   make_buffer_info(64))
              .error() == Error::needs_dedicated_memory);
    CHECK((fixture.device.live().buffers == 0 && fixture.device.live().images == 0));
}

TEST_CASE("deferred destruction applies to aliases") {
    AllocatorFixture fixture([](AllocatorOptions& options) { options.destruction = Destruction::deferred; });
    const Buffer memory = fixture.create_buffer(4096, {.may_alias = true});
    unwrap_result(fixture.allocator.create_image_alias(memory, make_image_info(8, 8)));
    unwrap_result(fixture.allocator.advance(1, 0));
    CHECK(fixture.device.live().images == 1);
    unwrap_result(fixture.allocator.advance(2, 1));
    CHECK(fixture.device.live().images == 0);
}

}  // namespace ashlar::test
