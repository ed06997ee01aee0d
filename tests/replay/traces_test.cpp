// Prefixes of the bundled traces. .ci/full replays them whole.
#include "algorithms/algorithms.hpp"
#include "helpers.hpp"

namespace ashlar::tools {
namespace {

struct TracePrefix {
    const char* trace;
    std::uint64_t events;  ///< Enough for each algorithm to move something.
};

constexpr TracePrefix trace_prefixes[] = {{"chromium-angle", 1000},
                                          {"minetest-zink", 1500},
                                          {"mpv-vulkan", 300},
                                          {"openarena-zink", 7000},
                                          {"supertuxkart-vulkan", 1500}};

}  // namespace

TEST_CASE("Every trace's prefix replays without errors on Lavapipe, with each algorithm") {
    const VulkanDevice device({.select = "lavapipe", .validate = true});
    for (const TracePrefix& prefix : trace_prefixes) {
        for (const char* algorithm : {"tlsf", "buddy", "buddy-plain"}) {
            CAPTURE(prefix.trace, algorithm);
            const ReplayReport report = replay_bundled(device, prefix.trace,
                                                       {.policy = {.algorithm = find_algorithm(algorithm)},
                                                        .verify = true,
                                                        .defragment = true,
                                                        .max_events = prefix.events});
            check_clean(report);
            CHECK(report.events == prefix.events);
            CHECK(report.verified_bytes >= report.peak_live_bytes);
            CHECK(report.moved_bytes > 0);
        }
    }
}

TEST_CASE("Every trace's prefix has no validation error on every layout") {
    for (const std::string& layout : list_bundled_layouts(layout_directory)) {
        for (const TracePrefix& prefix : trace_prefixes) {
            CAPTURE(layout, prefix.trace);
            const SimulatedDevice device(find_layout(layout, layout_directory));
            // Verification is slow, so only the smallest trace uses it.
            const bool verify = prefix.trace == trace_prefixes[0].trace;
            const ReplayReport report = replay_bundled(
                device, prefix.trace, {.verify = verify, .defragment = verify, .max_events = 1000});
            check_clean(report);
            CHECK(report.allocations > 0);
            CHECK((report.moved_bytes > 0) == verify);
            CHECK(device.live() == LiveObjects{});
        }
    }
}

TEST_CASE("A layout that is too small gives clean failures, and the replay goes on") {
    DeviceLayout layout = find_layout("raspberry-pi-v3dv", layout_directory);
    layout.heaps.at(0).size = 32 * mib;
    const SimulatedDevice device(layout);
    const ReplayReport report =
        replay_bundled(device, "chromium-angle", {.verify = true, .defragment = true, .max_events = 1000});

    CHECK(report.events == 1000);
    CHECK(report.count_failures() > 0);
    CHECK(report.count_failures() < report.allocations);
    for (const auto& [cause, count] : report.failures)
        CHECK((cause == Error::out_of_device_memory || cause == Error::fragmented));
    CHECK_FALSE(report.is_clean());
    CHECK(report.corruption.empty());
    CHECK(report.validation_errors == no_messages);
    CHECK(device.live() == LiveObjects{});
}

TEST_CASE("Staging and the measured allocator share the object limit") {
    DeviceLayout layout = load_small_bar_layout();
    layout.limits.max_memory_allocation_count = 3;
    const SimulatedDevice device(layout);
    const ReplayReport report =
        replay_text(device, "a 0 buffer 64 4 gpu\na 1 buffer 64 4 readback\n", {.verify = true});
    CHECK(report.peak_memory_objects == 1);
    CHECK(report.failures == std::map<Error, std::uint64_t>{{Error::too_many_objects, 1}});
    CHECK(report.validation_errors == no_messages);
}

}  // namespace ashlar::tools
