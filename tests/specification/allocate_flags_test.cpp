#include "specification/fixtures.hpp"

namespace ashlar::test {

TEST_CASE("DEVICE_ADDRESS_BIT is merged into the caller's VkMemoryAllocateFlagsInfo, which stays unchanged") {
    static const VkMemoryAllocateFlagsInfo flags{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, nullptr,
                                                 VK_MEMORY_ALLOCATE_DEVICE_MASK_BIT, 1};
    VkMemoryPriorityAllocateInfoEXT chain{VK_STRUCTURE_TYPE_MEMORY_PRIORITY_ALLOCATE_INFO_EXT, &flags,
                                          0.125F};
    const VkBufferCreateInfo info = make_buffer_info(kib, VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT);
    const auto check_memory = [](const tools::MemoryInfo& memory) {
        CHECK(memory.flags == (VK_MEMORY_ALLOCATE_DEVICE_MASK_BIT | VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT));
        CHECK(memory.priority == 0.125F);
    };
    AllocatorFixture fixture;
    const Pool pool = unwrap_result(
        fixture.allocator.create_pool({.memory_type = SmallBar::device_type, .memory_next = &chain}));
    check_memory(fixture.device.memory_info(
        unwrap_result(fixture.allocator.create_buffer(info, {.memory_next = &chain})).memory()));
    check_memory(fixture.device.memory_info(
        unwrap_result(fixture.allocator.create_buffer(info, {.pool = pool})).memory()));
    SimulatedVmaFixture vma;
    REQUIRE(vma.try_buffer(info, {}, &chain) == VK_SUCCESS);
    check_memory(vma.last_memory);
    CHECK(chain.pNext == &flags);
}

TEST_CASE(
    "flags after an unknown structure are forwarded if complete, and return unknown_structure otherwise") {
    VkMemoryAllocateFlagsInfo flags{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO};
    const newer::ExtendedFlags unknown{static_cast<VkStructureType>(1000999000), &flags};
    AllocatorFixture fixture;
    const VkBufferCreateInfo info = make_buffer_info(kib, VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT);
    CHECK(fixture.allocator.create_buffer(info, {.memory_next = &unknown}).error() ==
          Error::unknown_structure);
    flags.flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT;
    CHECK(fixture.allocator.create_buffer(info, {.memory_next = &unknown}).error() == Error::none);
}

TEST_CASE("descriptor capture and replay flags reach the memory of buffers and images") {
    constexpr VkFlags expected =
        VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT | VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_CAPTURE_REPLAY_BIT;
    VkBufferCreateInfo buffer_info = make_buffer_info(kib);
    buffer_info.flags = VK_BUFFER_CREATE_DESCRIPTOR_BUFFER_CAPTURE_REPLAY_BIT_EXT;
    VkImageCreateInfo image_info = make_image_info(16, 16);
    image_info.flags = VK_IMAGE_CREATE_DESCRIPTOR_BUFFER_CAPTURE_REPLAY_BIT_EXT;

    AllocatorFixture fixture(SmallBar::load_layout(), {}, {.capture_replay = true});
    CHECK(fixture.device.memory_info(unwrap_result(fixture.allocator.create_buffer(buffer_info)).memory())
              .flags == expected);
    CHECK(fixture.device.memory_info(fixture.create_image(image_info).memory()).flags == expected);
    const Allocation plain =
        unwrap_result(fixture.allocator.allocate(make_requirements(mib, 64 * kib), {.may_alias = true}));
    CHECK(fixture.allocator.create_buffer_alias(plain, buffer_info).error() == Error::missing_allocate_flags);
    CHECK(fixture.allocator.create_image_alias(plain, image_info).error() == Error::missing_allocate_flags);

    const VkMemoryAllocateFlagsInfo flags{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, nullptr, expected};
    const Pool pool = unwrap_result(fixture.allocator.create_pool(
        {.memory_type = SmallBar::device_type, .block_size = mib, .memory_next = &flags}));
    CHECK_FALSE(fixture.create_image(image_info, {.pool = pool}).block().is_dedicated);

    SimulatedVmaFixture vma({.capture_replay = true});
    REQUIRE(vma.try_buffer(buffer_info) == VK_SUCCESS);
    CHECK(vma.last_memory.flags == expected);
    REQUIRE(vma.try_image(image_info) == VK_SUCCESS);
    CHECK(vma.last_memory.flags == expected);
}

TEST_CASE("a descriptor heap needs the buffer device address feature") {
    AllocatorFixture fixture(
        [](AllocatorOptions& options) { options.features.buffer_device_address = false; });
    CHECK(fixture.allocator.create_buffer(make_buffer_info(kib, newer::usage_descriptor_heap)).error() ==
          Error::feature_not_enabled);
}

TEST_CASE("a ZERO_INITIALIZED image gets new zeroed memory, and never moves") {
    VkImageCreateInfo info = make_image_info(16, 16);
    info.initialLayout = newer::zero_initialized_layout;
    AllocatorFixture fixture(load_layout(unified_gpu),
                             [](AllocatorOptions& options) { options.checks = Checks::all(); });
    const Image image = fixture.create_image(info, {.movable = true, .flags = {.required = mappable}});
    CHECK_FALSE(image.is_movable());
    const std::byte* bytes = fixture.device.device_bytes(image.memory()) + image.offset();
    CHECK(std::count(bytes, bytes + kib, std::byte{0}) == kib);

    SimulatedVmaFixture vma;
    REQUIRE(vma.try_image(info) == VK_SUCCESS);
    CHECK((vma.last_memory.flags & newer::allocate_zero_initialize) != 0);
}

TEST_CASE("a protected image can't be ZERO_INITIALIZED") {
    AllocatorFixture fixture(load_layout("qualcomm-adreno-830"), {},
                             {.features = {.protected_memory = true}});
    VkImageCreateInfo info = make_image_info(16, 16);
    info.flags = VK_IMAGE_CREATE_PROTECTED_BIT;
    info.initialLayout = newer::zero_initialized_layout;
    CHECK(fixture.allocator.create_image(info).error() == Error::bad_layout);
}

}  // namespace ashlar::test
