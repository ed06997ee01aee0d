#include "replay/helpers.hpp"
#include "trace/workloads.hpp"
#include "trace/writer.hpp"

#include <sstream>

namespace ashlar::tools {

TEST_CASE("The use ratio counts the bytes that were device-local at their use") {
    const SimulatedDevice device(find_layout("nvidia-rtx-4060-laptop-rebar", layout_directory));
    constexpr const char* text =
        "a 0 buffer 6291456 256 gpu\na 1 buffer 3145728 256 gpu\nu 0\nu 1\nn\nu 0\nu 1\n";
    CHECK(replay_text(device, text).get_device_local_use_ratio() == 1);
    CHECK(replay_text(device, text, {.heap_limit = 8 * mib}).get_device_local_use_ratio() == 2.0 / 3);
    CHECK(!replay_text(device, "a 0 buffer 1 1 gpu").get_device_local_use_ratio());
}

TEST_CASE("Residency keeps a working set that slides and jumps in device-local memory") {
    const trace::Trace workload = trace::generate("working-set-128");
    std::ostringstream text;
    trace::Writer writer(text, get_required_version(workload));
    for (const trace::Event& event : workload.events) writer.write(event);
    const SimulatedDevice device(find_layout("nvidia-rtx-4060-laptop-rebar", layout_directory));

    const ReplayReport spilled = replay_text(device, text.str(), {.heap_limit = 128 * mib});
    CHECK(spilled.get_device_local_use_ratio() < 0.6);
    CHECK(spilled.moved_bytes == 0);
    const ReplayReport report = replay_text(
        device, text.str(), {.verify = true, .defragment = true, .residency = true, .heap_limit = 128 * mib});
    check_clean(report);
    CHECK(report.get_device_local_use_ratio() >= 0.95);
    CHECK(report.promoted_bytes > 256 * mib);
    CHECK(report.moved_bytes >= report.demoted_bytes + report.promoted_bytes);
}

}  // namespace ashlar::tools
