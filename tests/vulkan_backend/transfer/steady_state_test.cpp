#include "support/counting_host.hpp"
#include "support/frame_fixture.hpp"

#include <deque>

namespace ashlar::test {

TEST_CASE("frames 21 to 160 make no host allocation, vkAllocateMemory, vkCreateBuffer or vkMapMemory call") {
    const std::string name = GENERATE(discrete_gpu, unified_gpu, tiler_gpu);
    const std::uint32_t frames_in_flight = GENERATE(2U, 3U);
    CAPTURE(name, frames_in_flight);
    CountingHost host;
    FrameFixture fixture(
        name, {.first_stage_size = 4 * kib},
        [&](AllocatorOptions& options) {
            defer_destruction(options);
            options.host_memory = host.get_host_memory();
            options.map_on_demand = false;  // otherwise each in-place write calls vkMapMemory
        },
        frames_in_flight);
    SlicePool pool = unwrap_result(SlicePool::create(fixture.allocator, {.buffer_size = mib}));
    FrameRing ring = unwrap_result(FrameRing::create(fixture.allocator, {.first_buffer_size = 4 * kib}));
    BufferCache cache = unwrap_result(BufferCache::create(fixture.allocator));
    const VkImageCreateInfo info = make_texture_info(16, 16);
    const Image image = fixture.create_image(info);
    const Buffer scene = fixture.create_buffer(16 * kib);
    const Bytes data = make_random_bytes(kib);
    std::deque<Ticket> tickets;

    const auto run = [&](int frames) {
        for (; frames > 0; --frames, fixture.advance_frame()) {
            for (std::uint64_t index = 0; index < 10; ++index) {
                unwrap_result(fixture.uploader.initialize(unwrap_result(pool.allocate(kib, 12)), data));
                unwrap_result(fixture.uploader.write(scene, data.data(), kib, {.offset = index * 900}));
                unwrap_result(ring.push(data.data(), kib));
                unwrap_result(cache.acquire(kib << index % 3, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT));
            }
            unwrap_result(fixture.uploader.initialize(image, info, data.data(), kib));
            tickets.push_back(unwrap_result(fixture.readback.read(image, info, sampled_layout)));
            tickets.push_back(unwrap_result(fixture.readback.read(scene, 0, 3000)));
            for (; tickets.front().is_ready(); tickets.pop_front()) unwrap_result(tickets.front().data());
        }
    };
    const auto get_call_counts = [&] {
        return std::array<std::uint64_t, 4>{host.get_call_count(), fixture.get_driver_allocation_count(),
                                            fixture.device.call_count("vkCreateBuffer"),
                                            fixture.device.call_count("vkMapMemory")};
    };
    run(20);
    const auto counts_after_warm_up = get_call_counts();
    run(140);  // longer than every idle timeout
    CHECK(get_call_counts() == counts_after_warm_up);
}

}  // namespace ashlar::test
