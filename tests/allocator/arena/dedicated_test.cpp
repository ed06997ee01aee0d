#include "support/allocator_fixture.hpp"

namespace ashlar::test {

TEST_CASE("only transient attachments get lazily allocated memory, one memory object each") {
    AllocatorFixture mali(load_layout("arm-mali-g68"));
    const Image first = mali.create_image(make_transient_attachment_info(), {.intent = Intent::target});
    const Image second = mali.create_image(make_transient_attachment_info(), {.intent = Intent::target});
    const Buffer buffer = mali.create_buffer(1024);
    CHECK(has_memory_flags(first, VK_MEMORY_PROPERTY_LAZILY_ALLOCATED_BIT));
    CHECK(first.memory() != second.memory());
    CHECK_FALSE(has_memory_flags(buffer, VK_MEMORY_PROPERTY_LAZILY_ALLOCATED_BIT));

    const Usage usage = mali.allocator.usage();
    CHECK(usage.lazy_bytes == 2 * first.size());
    CHECK(usage.live_bytes == 1024);
    CHECK(usage.committed_bytes() == mali.device.committed_bytes());
    mali.device.set_commitment(first.memory(), 64 * kib);
    CHECK(mali.allocator.lazy_committed_bytes() == 64 * kib);

    AllocatorFixture desktop;
    CHECK(desktop.create_image(make_transient_attachment_info(), {.intent = Intent::target}).memory_flags() ==
          device_local);
}

TEST_CASE(
    "a transient attachment falls back to DEVICE_LOCAL under capture tools or when lazy allocation fails") {
    const auto get_transient_flags = [](AllocatorFixture&& fixture) {
        return fixture.create_image(make_transient_attachment_info(), {.intent = Intent::target})
            .memory_flags();
    };
    const tools::DeviceLayout apple = load_layout("apple-m2-moltenvk");
    CHECK(get_transient_flags(AllocatorFixture(
              apple, [](AllocatorOptions& options) { options.policy.capture_mode = true; })) == device_local);
    CHECK(get_transient_flags(AllocatorFixture(apple, {}, {.report_renderdoc = true})) == device_local);
    CHECK(get_transient_flags(AllocatorFixture(
              apple, {}, {.api_version = VK_API_VERSION_1_1, .report_renderdoc = true})) == device_local);

    AllocatorFixture failing_fixture(apple);
    failing_fixture.device.fail_when([](const tools::DriverCall& call) { return call.memory_type == 2U; });
    const VkMemoryPropertyFlags fallback = get_transient_flags(std::move(failing_fixture));
    CHECK(fallback == device_local);
}

TEST_CASE(
    "dedicated allocation depends on driver requirements, render target size, may_alias and Dedicated") {
    AllocatorFixture fixture;
    bool prefers_dedicated = false;
    bool requires_dedicated = false;
    fixture.device.override_requirements(
        [&](const tools::ResourceQuery&, tools::ResourceRequirements& requirements) {
            requirements.prefers_dedicated = prefers_dedicated || requires_dedicated;
            requirements.requires_dedicated = requires_dedicated;
        });
    const auto is_dedicated = [&](const AllocationView& allocation) {
        return fixture.device.memory_info(allocation.memory()).dedicated();
    };
    const VkImageCreateInfo large = make_image_info(3840, 2160, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT);

    CHECK_FALSE(is_dedicated(fixture.create_buffer(1000)));
    CHECK(is_dedicated(fixture.create_buffer(1000, {.dedicated = Dedicated::always})));
    CHECK(is_dedicated(fixture.create_image(large, {.intent = Intent::target})));
    CHECK_FALSE(is_dedicated(fixture.create_image(large)));
    CHECK_FALSE(is_dedicated(fixture.create_image(
        make_image_info(256, 256, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT), {.intent = Intent::target})));
    CHECK_FALSE(
        is_dedicated(fixture.create_buffer(1000, {.may_alias = true, .dedicated = Dedicated::always})));

    prefers_dedicated = true;
    const VkImageCreateInfo texture = make_image_info(256, 256);
    CHECK_FALSE(is_dedicated(fixture.create_buffer(1000)));
    CHECK(is_dedicated(fixture.create_image(texture)));
    CHECK_FALSE(is_dedicated(fixture.create_image(texture, {.may_alias = true})));
    CHECK_FALSE(is_dedicated(fixture.create_image(texture, {.dedicated = Dedicated::if_required})));

    requires_dedicated = true;
    CHECK(
        is_dedicated(fixture.create_buffer(1000, {.may_alias = true, .dedicated = Dedicated::if_required})));
    CHECK(fixture.allocator.create_buffer(make_buffer_info(1000), {.existing_blocks_only = true}).error() ==
          Error::needs_dedicated_memory);
}

TEST_CASE("render targets that are recreated in each frame stop reaching the driver") {
    AllocatorFixture fixture;
    const auto create_target = [&](std::uint32_t width) {
        return fixture.create_image(make_image_info(width, 2160, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT),
                                    {.intent = Intent::target});
    };
    std::array<Image, 4> targets;
    std::uint64_t count_after_warm_up = 0;
    for (std::uint64_t frame = 1; frame <= 100; ++frame) {
        unwrap_result(fixture.allocator.advance(frame, frame - 1));
        targets = {};
        for (Image& target : targets) target = create_target(3840);
        CHECK(targets.back().block().is_dedicated == (frame <= 3));
        if (frame == 4) count_after_warm_up = fixture.get_driver_allocation_count();
    }
    CHECK(fixture.get_driver_allocation_count() == count_after_warm_up);
}

TEST_CASE("prefersDedicatedAllocation is ignored as the object count nears max_memory_objects 64") {
    AllocatorFixture fixture([](AllocatorOptions& options) { options.policy.max_memory_objects = 64; });
    fixture.device.override_requirements(
        [](const tools::ResourceQuery&, tools::ResourceRequirements& requirements) {
            requirements.prefers_dedicated = true;
        });
    std::vector<Image> images(1000);
    for (Image& image : images) image = fixture.create_image(make_image_info(1024, 512));
    CHECK(images.front().block().is_dedicated);
    CHECK_FALSE(images.back().block().is_dedicated);
    CHECK(fixture.device.live().memory <= 64);
    CHECK(fixture.allocator.history().spills == 0);
}

TEST_CASE("a ninth memory object with max_memory_objects 8 fails with too_many_objects") {
    AllocatorFixture fixture([](AllocatorOptions& options) { options.policy.max_memory_objects = 8; });
    fixture.create_buffer(64, {.intent = Intent::upload});  // leaves an empty block, which must be evicted
    const std::vector<Buffer> buffers = fixture.create_buffers(8, 64, {.dedicated = Dedicated::always});
    CHECK(fixture.allocator.create_buffer(make_buffer_info(64)).error() == Error::too_many_objects);
}

TEST_CASE(
    "priorities 0 and 1 select blocks of priority 0.25 and 0.75, and dedicated memory gets the exact value") {
    AllocatorFixture fixture;
    const auto get_priority = [&](const AllocationOptions& options) {
        const Buffer buffer = fixture.create_buffer(1000, options);
        return fixture.device.memory_info(buffer.memory()).priority;
    };
    CHECK(get_priority({}) == 0.5F);
    CHECK(get_priority({.priority = 0}) == 0.25F);
    CHECK(get_priority({.priority = 1}) == 0.75F);
    CHECK(get_priority({.dedicated = Dedicated::always, .priority = 0.9F}) == 0.9F);
    CHECK(fixture.allocator.create_buffer(make_buffer_info(64), {.priority = NAN}).error() ==
          Error::bad_fraction);
}

}  // namespace ashlar::test
