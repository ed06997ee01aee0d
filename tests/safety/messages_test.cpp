#include "safety/fixtures.hpp"
#include "support/counting_host.hpp"

namespace ashlar::test {

using Catch::Matchers::Contains;

TEST_CASE("an error message names the feature, function, usage or timeline that caused it") {
    AllocatorFixture fixture(SmallBar::load_layout(), {}, {.features = {}});
    CHECK_THAT(
        fixture.allocator.create_buffer(make_buffer_info(kib, VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT))
            .message(),
        Contains("Features::buffer_device_address"));
    CHECK_THAT(fixture.create_buffer(kib).export_fd(VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT).message(),
               Contains("Features::external_memory_fd"));
    CHECK_THAT(fixture.allocator.advance_timeline(3, 1, 0).message(),
               Contains("timeline is 3, and AllocatorOptions::timelines is 1"));
    CHECK_THAT(fixture.allocator.advance(0, 0).message(), Contains("recording is 0"));
    CHECK_THAT(FrameRing::create(fixture.allocator, {.usage = 0}).message(), Contains("usage is 0"));
    CHECK_THAT(fixture.allocator.create_buffer(make_buffer_info(kib), {.priority = 1.5F}).message(),
               Contains("priority is 1.5"));

    VkBufferCreateInfo info = make_buffer_info(kib);
    info.usage = VK_BUFFER_USAGE_VERTEX_BUFFER_BIT;
    CHECK_THAT(unwrap_result(Uploader::create(fixture.allocator))
                   .initialize(unwrap_result(fixture.allocator.create_buffer(info)), &info, 4)
                   .message(),
               Contains("without TRANSFER_DST"));

    AllocatorOptions options = tools::make_allocator_options(fixture.device);
    options.get_instance_proc_addr = nullptr;
    CHECK_THAT(Allocator::create(options).message(), Contains("vkGetPhysicalDeviceProperties"));
}

TEST_CASE("an out-of-memory message names the size, heap and budget, and makes no host allocation") {
    CountingHost host;
    AllocatorFixture fixture([&](AllocatorOptions& options) {
        options.policy.heap_limits = {8 * mib, 0, 0};
        options.host_memory = host.get_host_memory();
    });
    const Buffer resident = fixture.create_buffer(6 * mib);
    const Result<Buffer> failed = fixture.allocator.create_buffer(make_buffer_info(4 * mib));
    host.fail_after(0);
    CHECK_THAT(failed.message(),
               Contains("out of device memory: 4194304 bytes in heap 0 (budget 8388608, usage 6291456"));
    CHECK_FALSE(host.has_failed());
}

TEST_CASE("a driver error message names the function and its VkResult") {
    AllocatorFixture fixture;
    fixture.device.fail_nth_call("vkCreateImage", 1, VK_ERROR_COMPRESSION_EXHAUSTED_EXT);
    CHECK_THAT(fixture.allocator.create_image(make_image_info(4, 4)).message(),
               Contains("vkCreateImage returned VkResult -1000338000"));
}

}  // namespace ashlar::test
