#include "safety/fixtures.hpp"

#include <list>

namespace ashlar::test {

TEST_CASE("a program may call vkMapMemory on the memory of an unmapped allocation") {
    SimulatedVmaFixture fixture;
    const VmaBuffer mapped(fixture.allocator, kib, mapped_request);
    const VmaBuffer first(fixture.allocator, kib, unmapped_request);
    const VmaBuffer second(fixture.allocator, kib, unmapped_request);
    const tools::Device& device = fixture.device;
    for (int cycle = 0; cycle < 3; ++cycle) {
        void* address = nullptr;
        REQUIRE(device.vk.vkMapMemory(device.device, first.info.deviceMemory, 0, VK_WHOLE_SIZE, 0,
                                      &address) == VK_SUCCESS);
        device.vk.vkUnmapMemory(device.device, first.info.deviceMemory);
        CHECK(vmaCopyMemoryToAllocation(fixture.allocator, &cycle, second.allocation, 0, sizeof cycle) ==
              VK_SUCCESS);
    }
}

TEST_CASE("an image is never placed in a mapped block, including a cached empty one") {
    AllocatorFixture fixture(make_single_type_layout());
    for (int cycle = 0; cycle < 8; ++cycle) fixture.create_buffer(4 * mib, {.intent = Intent::upload});
    const Image image = fixture.create_image(make_image_info(1024, 1000));
    const Buffer mapped = fixture.create_buffer(256 * kib, {.intent = Intent::dynamic});
    const Image small_image = fixture.create_image(make_image_info(256, 256));
    CHECK_FALSE(fixture.device.memory_info(image.memory()).mapped);
    CHECK_FALSE(fixture.device.memory_info(small_image.memory()).mapped);
    CHECK(fixture.device.memory_info(mapped.memory()).mapped);
}

TEST_CASE("resources without host access cause no vkMapMemory call") {
    SimulatedVmaFixture fixture({}, make_single_type_layout());
    CHECK(fixture.try_image(make_image_info(2048, 1024), {.usage = VMA_MEMORY_USAGE_AUTO}) == VK_SUCCESS);
    CHECK(fixture.try_buffer(make_buffer_info(kib), unmapped_request) == VK_SUCCESS);
    unwrap_result(native_allocator(fixture.allocator).reserve(8 * mib, {.intent = Intent::upload}));
    CHECK(fixture.device.call_count("vkMapMemory") == 0);
}

TEST_CASE("a pool's block is unmapped when its last mapped allocation is freed") {
    AllocatorFixture fixture;
    const Pool pool = unwrap_result(
        fixture.allocator.create_pool({.memory_type = SmallBar::upload_type, .block_size = mib}));
    const Buffer unmapped = fixture.create_buffer(kib, {.pool = pool});
    std::vector<Buffer> mapped = fixture.create_buffers(2, kib, {.mapped = true, .pool = pool});
    mapped.pop_back();
    CHECK(fixture.device.live().mappings == 1);
    mapped.pop_back();
    CHECK(fixture.device.live().mappings == 0);
}

TEST_CASE("a block that is mapped in every frame stays mapped, unless map_on_demand is set") {
    const bool map_on_demand = GENERATE(false, true);
    AllocatorFixture fixture([&](AllocatorOptions& options) { options.map_on_demand = map_on_demand; });
    const Buffer buffer = fixture.create_buffer(kib, {.flags = {.required = mappable}});
    for (int frame = 0; frame < 100; ++frame) unwrap_result(buffer.write(&frame, sizeof frame));
    CHECK(fixture.device.call_count("vkMapMemory") == (map_on_demand ? 100 : 4));
}

TEST_CASE("unmapped allocations and retained mappings do not exhaust a 128 MiB mapping limit") {
    SimulatedVmaFixture fixture;
    std::uint64_t mapped_bytes = 0;
    fixture.device.during_call([&](const tools::DriverCall& call) {
        if (call.function != "vkMapMemory") return;
        mapped_bytes = 0;
        for (const tools::MemoryInfo& memory : fixture.device.memory_objects())
            mapped_bytes += memory.mapped ? memory.size : 0;
        fixture.device.fail_when(
            [=](const tools::DriverCall& next) {
                return next.function == "vkMapMemory" && mapped_bytes + next.size > 128 * mib;
            },
            VK_ERROR_MEMORY_MAP_FAILED);
    });
    std::list<VmaBuffer> buffers;
    for (int count = 0; count < 129; ++count)
        buffers.emplace_back(fixture.allocator, 4 * mib, unmapped_request);
    for (const VmaBuffer& buffer : buffers) {
        for (int cycle = 0; cycle < 5; ++cycle)
            REQUIRE(vmaCopyMemoryToAllocation(fixture.allocator, &cycle, buffer.allocation, 0,
                                              sizeof cycle) == VK_SUCCESS);
    }
    CHECK(fixture.device.injected_failure_count() > 0);
    fixture.device.during_call({});
}

}  // namespace ashlar::test
