#include "helpers.hpp"
#include "replay/replayer.hpp"

namespace ashlar::tools {

TEST_CASE("The metrics describe the trace, with or without verification") {
    const SimulatedDevice device(load_small_bar_layout());
    const ReplayReport report =
        replay_text(device, "a 0 buffer 1000 4 gpu\na 1 buffer 3000 4 gpu\nn\nf 1\nn\n",
                    {.verify = GENERATE(false, true)});
    check_clean(report);
    CHECK(report.events == 5);
    CHECK(report.frames == 2);
    CHECK(report.allocations == 2);
    CHECK(report.peak_live_bytes == 4000);
    CHECK(report.mean.live == 2500);
    CHECK(report.device_allocations == 1);
    CHECK(report.peak_memory_objects == 1);
    CHECK(report.mean.committed == static_cast<double>(report.peak_committed_bytes));
}

TEST_CASE("If no frame ends with anything live, the means are over the events") {
    const SimulatedDevice device(load_small_bar_layout());
    const std::string text = "a 0 buffer 1000 4 gpu\na 1 buffer 3000 4 gpu\nf 0\nf 1\n";
    CHECK(replay_text(device, text).mean.live == 2000);
    CHECK(replay_text(device, text + "n\n").mean.live == 1600);
    CHECK(replay_text(device, "ashlar-trace 1\n").mean.committed == 0);

    std::string ramp;
    for (int id = 0; id < 4999; ++id) ramp += "a " + std::to_string(id) + " buffer 64 4 gpu\n";
    CHECK(std::abs(replay_text(device, ramp).mean.live / (2500 * 64) - 1) < 0.001);
}

TEST_CASE("A resource gets at least the trace's alignment") {
    const SimulatedDevice device(load_small_bar_layout());
    Replayer replayer(device, {});
    for (std::uint32_t slot = 0; slot < 12; ++slot) {
        const auto kind = static_cast<trace::Kind>(slot % 3);
        replayer.play(
            {.op = trace::Op::allocate, .kind = kind, .slot = slot, .size = 100, .alignment = 128 * kib},
            slot);
        REQUIRE(replayer.get_resource(slot).allocation);
        CHECK(replayer.get_resource(slot).allocation.offset() % (128 * kib) == 0);
    }
}

TEST_CASE("A request larger than any heap fails, and its free is skipped") {
    const SimulatedDevice device(load_small_bar_layout());
    const ReplayReport report = replay_text(
        device,
        "a 0 image 281474976710656 16 gpu\na 1 buffer 281474976710656 16 gpu\nf 0\nf 1\na 0 buffer 8 4 gpu\n",
        {.verify = true});
    CHECK(report.failures == std::map<Error, std::uint64_t>{{Error::out_of_device_memory, 2}});
    CHECK(report.verified_bytes == 8);
    CHECK(report.validation_errors == no_messages);
}

TEST_CASE("Deferred destruction frees memory in a trace without frames") {
    std::string text;
    for (int index = 0; index < 500; ++index) text += "a 0 buffer 33554432 4 gpu\nf 0\n";
    const ReplayReport report =
        replay_text(SimulatedDevice(load_small_bar_layout()), text, {.defragment = true});
    check_clean(report);
    CHECK(report.peak_committed_bytes < gib);
}

TEST_CASE("Invalid Vulkan usage counts as a validation error") {
    const SimulatedDevice device(load_small_bar_layout());
    const VkBufferCreateInfo empty = make_plain_buffer_info(0);
    VkBuffer buffer = VK_NULL_HANDLE;
    device.vk.vkCreateBuffer(device.device, &empty, nullptr, &buffer);
    const ReplayReport report = replay_text(device, "n\n");
    CHECK(report.validation_errors.size() == 1);
    CHECK_FALSE(report.is_clean());
}

TEST_CASE("A malformed line ends a replay with work in flight, and leaks no object") {
    const SimulatedDevice device(load_small_bar_layout());
    CHECK_THROWS_AS(replay_text(device, "a 0 image 4096 4 gpu\nn\na 1 buffer 64 4 gpu\nf 0\nf 9\n",
                                {.verify = true, .defragment = true}),
                    trace::ReadError);
    CHECK(device.validation_errors() == no_messages);
    CHECK(device.live() == LiveObjects{});
}

}  // namespace ashlar::tools
