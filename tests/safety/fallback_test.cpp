#include "safety/fixtures.hpp"

namespace ashlar::test {
namespace {

constexpr VkBufferUsageFlags uniform_usage = VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT;

/// Generates the error codes other than VK_ERROR_DEVICE_LOST, and one unknown code.
VkResult generate_error_code() {
    return GENERATE(VK_ERROR_OUT_OF_HOST_MEMORY, VK_ERROR_OUT_OF_DEVICE_MEMORY,
                    VK_ERROR_INITIALIZATION_FAILED, VK_ERROR_MEMORY_MAP_FAILED, VK_ERROR_TOO_MANY_OBJECTS,
                    VK_ERROR_UNKNOWN, VK_ERROR_FRAGMENTATION, VK_ERROR_VALIDATION_FAILED_EXT,
                    VK_ERROR_INVALID_EXTERNAL_HANDLE, VK_ERROR_INVALID_OPAQUE_CAPTURE_ADDRESS,
                    VK_ERROR_COMPRESSION_EXHAUSTED_EXT, VK_ERROR_INVALID_DRM_FORMAT_MODIFIER_PLANE_LAYOUT_EXT,
                    static_cast<VkResult>(-1000999000));
}

}  // namespace

TEST_CASE("any vkAllocateMemory or vkMapMemory error in the BAR heap falls back to host memory") {
    const VkResult code = generate_error_code();
    const std::string function = GENERATE("vkAllocateMemory", "vkMapMemory");
    const VmaAllocationCreateFlags flags = GENERATE(0U, +VMA_ALLOCATION_CREATE_DEDICATED_MEMORY_BIT);
    CAPTURE(code, function, flags);
    SimulatedVmaFixture fixture;
    fixture.device.fail_when(
        [&](const tools::DriverCall& call) {
            return call.function == function && call.heap == SmallBar::bar_heap;
        },
        code);
    VmaAllocationCreateInfo request = mapped_request;
    request.flags |= flags;
    std::uint64_t first_failure_count = 0;
    for (int count = 0; count < 20; ++count) {
        const VmaBuffer buffer(fixture.allocator, 4 * kib, request, uniform_usage);
        REQUIRE(buffer.result == VK_SUCCESS);
        CHECK(buffer.info.memoryType == SmallBar::upload_type);
        CHECK(buffer.info.pMappedData != nullptr);
        if (count == 0) first_failure_count = fixture.device.injected_failure_count();
    }
    CHECK(fixture.device.injected_failure_count() == first_failure_count);
}

TEST_CASE("a heap that can't be mapped still serves unmapped requests") {
    SimulatedVmaFixture fixture;
    fixture.device.fail_when(
        [](const tools::DriverCall& call) {
            return call.function == "vkMapMemory" && call.heap == SmallBar::bar_heap;
        },
        VK_ERROR_MEMORY_MAP_FAILED);
    CHECK(VmaBuffer(fixture.allocator, 4 * kib, mapped_request, uniform_usage).info.memoryType ==
          SmallBar::upload_type);
    CHECK(VmaBuffer(fixture.allocator, 4 * kib, unmapped_request, uniform_usage).info.memoryType ==
          SmallBar::bar_type);
}

TEST_CASE("any vkAllocateMemory or vkMapMemory error above 512 KiB falls back to a smaller block") {
    const VkResult code = generate_error_code();
    const std::string function = GENERATE("vkAllocateMemory", "vkMapMemory");
    CAPTURE(code, function);
    SimulatedVmaFixture fixture;
    fixture.device.fail_when(
        [&](const tools::DriverCall& call) { return call.function == function && call.size > 512 * kib; },
        code);
    CHECK(VmaBuffer(fixture.allocator, 64 * kib, mapped_request, uniform_usage).info.memoryType ==
          SmallBar::bar_type);
}

TEST_CASE("vk_mem_alloc.h returns the driver's VkResult unchanged") {
    const VkResult code = generate_error_code();
    const std::string function = GENERATE("vkAllocateMemory", "vkMapMemory", "vkCreateBuffer",
                                          "vkBindBufferMemory", "vkCreateImage", "vkBindImageMemory");
    CAPTURE(code, function);
    SimulatedVmaFixture fixture;
    fixture.device.fail_when([&](const tools::DriverCall& call) { return call.function == function; }, code);
    const bool is_for_image = function.contains("Image");
    CHECK((is_for_image ? fixture.try_image(make_image_info(64, 64))
                        : fixture.try_buffer(make_buffer_info(kib), mapped_request)) == code);
}

TEST_CASE("a vkMapMemory error is returned from a full pool and from vmaMapMemory") {
    const VkResult code = generate_error_code();
    SimulatedVmaFixture fixture;
    const VmaPoolCreateInfo pool_info{
        .memoryTypeIndex = SmallBar::upload_type, .blockSize = mib, .minBlockCount = 1, .maxBlockCount = 1};
    VmaPool pool = nullptr;
    REQUIRE(vmaCreatePool(fixture.allocator, &pool_info, &pool) == VK_SUCCESS);
    fixture.device.fail_when([](const tools::DriverCall& call) { return call.function == "vkMapMemory"; },
                             code);
    CHECK(fixture.try_buffer(make_buffer_info(kib),
                             {.flags = VMA_ALLOCATION_CREATE_MAPPED_BIT, .pool = pool}) == code);
    void* address = nullptr;
    CHECK(vmaMapMemory(fixture.allocator, VmaBuffer(fixture.allocator, kib, {.pool = pool}).allocation,
                       &address) == code);
    vmaDestroyPool(fixture.allocator, pool);
}

TEST_CASE("VK_ERROR_DEVICE_LOST fails a request without a retry") {
    const std::string function = GENERATE("vkAllocateMemory", "vkMapMemory");
    AllocatorFixture fixture;
    fixture.device.fail_when([&](const tools::DriverCall& call) { return call.function == function; },
                             VK_ERROR_DEVICE_LOST);
    CHECK(fixture.allocator.create_buffer(make_buffer_info(kib), {.intent = Intent::dynamic}).error() ==
          Error::device_lost);
    CHECK(fixture.get_driver_allocation_count() == 1);
}

TEST_CASE("a failure in every memory type returns the Error that matches the VkResult") {
    const auto [result, error] = GENERATE(
        table<VkResult, Error>({{VK_ERROR_INVALID_EXTERNAL_HANDLE, Error::invalid_external_handle},
                                {VK_ERROR_INVALID_OPAQUE_CAPTURE_ADDRESS, Error::invalid_capture_address},
                                {VK_ERROR_UNKNOWN, Error::driver_failure}}));
    AllocatorFixture fixture;
    fixture.device.fail_when(
        [](const tools::DriverCall& call) { return call.function == "vkAllocateMemory"; }, result);
    CHECK(fixture.allocator.create_buffer(make_buffer_info(kib)).error() == error);
}

}  // namespace ashlar::test
