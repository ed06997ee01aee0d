// Argument validation before driver calls, and handling of driver results.
#include "support/allocator_fixture.hpp"

namespace ashlar::test {

TEST_CASE("a size above maxBufferSize is rejected before vkCreateBuffer, and maxBufferSize is accepted") {
    AllocatorFixture fixture(SmallBar::load_layout(), {}, {.max_buffer_size = gib});
    const Allocation memory = unwrap_result(fixture.allocator.allocate(make_requirements(kib)));
    const VkBufferCreateInfo too_large = make_buffer_info(gib + 1);
    CHECK(fixture.allocator.create_buffer(too_large).error() == Error::out_of_device_memory);
    CHECK(fixture.allocator.buffer_requirements(too_large).error() == Error::out_of_device_memory);
    CHECK(fixture.allocator.create_buffer_alias(memory, too_large).error() == Error::out_of_device_memory);
    CHECK(fixture.device.call_count("vkCreateBuffer") == 0);
    CHECK(fixture.create_buffer(gib).size() == gib);
}

TEST_CASE("binding VK_NULL_HANDLE returns missing_handle") {
    AllocatorFixture fixture;
    const Allocation memory = unwrap_result(fixture.allocator.allocate(make_requirements(kib)));
    CHECK(fixture.allocator.bind_buffer(memory, VK_NULL_HANDLE).error() == Error::missing_handle);
    CHECK(fixture.allocator.bind_image(memory, VK_NULL_HANDLE).error() == Error::missing_handle);
}

TEST_CASE("device_address without SHADER_DEVICE_ADDRESS usage returns missing_usage") {
    AllocatorFixture fixture;
    CHECK(fixture.create_buffer(kib).device_address().error() == Error::missing_usage);
}

TEST_CASE("a host pointer import has no VkMemoryDedicatedAllocateInfo") {
    AllocatorFixture fixture;
    const VkImportMemoryHostPointerInfoEXT import{VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT};
    const Buffer buffer = fixture.create_buffer(64 * kib, {.intent = Intent::upload, .memory_next = &import});
    CHECK(buffer.block().is_dedicated);
    CHECK_FALSE(fixture.device.memory_info(buffer.memory()).dedicated());
}

TEST_CASE("a protected image gets protected memory") {
    AllocatorFixture fixture(load_layout("qualcomm-adreno-830"), {},
                             {.features = {.protected_memory = true}});
    VkImageCreateInfo info = make_image_info(64, 64);
    info.flags = VK_IMAGE_CREATE_PROTECTED_BIT;
    CHECK(has_memory_flags(fixture.create_image(info), VK_MEMORY_PROPERTY_PROTECTED_BIT));
}

TEST_CASE("bind_image binds a caller-created image, and returns out_of_range if it does not fit") {
    AllocatorFixture fixture;
    const VkImageCreateInfo info = make_image_info(64, 64);
    const Allocation memory =
        unwrap_result(fixture.allocator.allocate(unwrap_result(fixture.allocator.image_requirements(info))));
    VkImage image = VK_NULL_HANDLE;
    REQUIRE(fixture.device.vk.vkCreateImage(fixture.device.device, &info, nullptr, &image) == VK_SUCCESS);
    CHECK(fixture.allocator.bind_image(memory, image, kib).error() == Error::out_of_range);
    REQUIRE_OK(fixture.allocator.bind_image(memory, image));
    CHECK(fixture.device.bound_range(image).memory == memory.memory());
    fixture.device.vk.vkDestroyImage(fixture.device.device, image, nullptr);
}

TEST_CASE("set_user_data replaces user data, and a reused range starts with null user data") {
    AllocatorFixture fixture;
    Buffer buffer = fixture.create_buffer(kib, {.user_data = &fixture});
    buffer.set_user_data(&buffer);
    CHECK(buffer.user_data() == &buffer);
    buffer.reset();
    CHECK(fixture.create_buffer(kib).user_data() == nullptr);
}

TEST_CASE("drain does not enable deferred destruction under Destruction::once_clocked") {
    AllocatorFixture fixture(
        [](AllocatorOptions& options) { options.destruction = Destruction::once_clocked; });
    fixture.allocator.drain();
    fixture.create_buffer(kib);
    CHECK(fixture.device.live().buffers == 0);
}

}  // namespace ashlar::test
