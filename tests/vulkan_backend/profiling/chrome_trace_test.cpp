#include "support/counting_host.hpp"
#include "vulkan_backend/profiling/demoted_buffer.hpp"
#include "vulkan_backend/profiling/helpers.hpp"

#include <ashlar/profilers/tracy.hpp>

namespace ashlar::test {
namespace {

using CounterValues = std::vector<std::uint64_t>;

struct ParsedTrace {
    explicit ParsedTrace(ChromeTraceRecorder& recorder) {
        const auto trace = nlohmann::json::parse(unwrap_result(recorder.take_json()).get());
        std::map<std::string, double> last_timestamps;
        for (const nlohmann::json& event : trace.at("traceEvents")) {
            const std::string name = event.at("name");
            // Within a track, samples are in order and slices do not overlap.
            const double start = event.at("ts");
            REQUIRE(start >= std::exchange(last_timestamps[name], start + event.value("dur", 0.0)));
            if (event.at("ph") == "X") REQUIRE(event.at("dur") > 0);  // 0 with a coarse clock
            if (event.at("ph") == "C") {
                counters[name].push_back(event.at("args").at(name));
            } else {
                arguments[name].push_back(event.at("args"));
            }
        }
    }

    std::map<std::string, CounterValues> counters;
    std::map<std::string, std::vector<nlohmann::json>> arguments;
};

TEST_CASE("a Chrome trace has counters for totals, heaps and tags, driver calls and frames") {
    ChromeTraceRecorder recorder =
        unwrap_result(ChromeTraceRecorder::create({.sample_interval_nanoseconds = 0}));
    AllocatorFixture fixture([&](AllocatorOptions& options) {
        options.listeners = {get_tracy_listener(), recorder.get_listener()};
    });
    const Tag textures = unwrap_result(fixture.allocator.create_tag("textures"));
    const Tag quoted = unwrap_result(fixture.allocator.create_tag("\"quoted\"\n"));
    Buffer buffer = fixture.create_buffer(4 * mib, {.dedicated = Dedicated::always, .tag = textures});
    const Buffer staging =
        fixture.create_buffer(mib, {.intent = Intent::upload, .dedicated = Dedicated::always});
    unwrap_result(buffer.set_tag(quoted));
    unwrap_result(fixture.allocator.advance(5, 0));
    buffer.reset();

    ParsedTrace trace(recorder);
    CHECK(trace.counters ==
          std::map<std::string, CounterValues>{{"live_bytes", {0, 4 * mib, 5 * mib, mib}},
                                               {"committed_bytes", {0, 4 * mib, 5 * mib, mib}},
                                               {"heap_0_live_bytes", {4 * mib, 0}},
                                               {"heap_0_committed_bytes", {4 * mib, 0}},
                                               {"heap_1_live_bytes", {mib}},
                                               {"heap_1_committed_bytes", {mib}},
                                               {"tag_textures_bytes", {4 * mib, 0}},
                                               {"tag_\"quoted\"\n_bytes", {4 * mib, 0}}});
    CHECK(trace.arguments["vkAllocateMemory"].size() == 2);
    CHECK(trace.arguments["vkFreeMemory"].at(0) ==
          nlohmann::json{{"size", 4 * mib}, {"heap", 0}, {"result", "success"}});
    CHECK(trace.arguments["frame"].at(0).at("frame") == 5);
    CHECK(ParsedTrace(recorder).counters.at("live_bytes") == CounterValues{mib});
}

TEST_CASE("a Chrome trace keeps the peak and the last value of each interval, and excludes lazy memory") {
    ChromeTraceRecorder recorder =
        unwrap_result(ChromeTraceRecorder::create({.sample_interval_nanoseconds = UINT64_MAX}));
    AllocatorFixture fixture(load_layout("arm-mali-g68"), [&](AllocatorOptions& options) {
        options.listeners = {recorder.get_listener()};
    });
    const Image lazy = fixture.create_image(make_transient_attachment_info(), {.intent = Intent::target});
    REQUIRE(has_memory_flags(lazy, VK_MEMORY_PROPERTY_LAZILY_ALLOCATED_BIT));
    fixture.create_buffers(100, 64 * kib);
    const Buffer buffer = fixture.create_buffer(mib);

    const ParsedTrace trace(recorder);
    CHECK(trace.counters.at("live_bytes") == CounterValues{0, 6400 * kib, mib});
    CHECK(trace.counters.at("committed_bytes").back() == fixture.allocator.usage().committed_bytes());
}

TEST_CASE("a migration changes the counters of two heaps, and not the total") {
    ChromeTraceRecorder recorder =
        unwrap_result(ChromeTraceRecorder::create({.sample_interval_nanoseconds = 0}));
    AllocatorFixture fixture(
        [&](AllocatorOptions& options) { options.listeners = {recorder.get_listener()}; });
    const Buffer buffer = create_demoted_buffer(fixture, mib);

    const ParsedTrace trace(recorder);
    CHECK(trace.counters.at("live_bytes") == CounterValues{0, mib});
    CHECK(trace.counters.at("heap_0_live_bytes") == CounterValues{mib, 0});
    CHECK(trace.counters.at("heap_1_live_bytes") == CounterValues{mib});
}

TEST_CASE("take_json fails if any host allocation of the recording has failed") {
    for (std::size_t success_count = 0;; ++success_count) {
        CountingHost host;
        host.fail_after(success_count);
        Result<ChromeTraceRecorder> recorder =
            ChromeTraceRecorder::create({.host_memory = host.get_host_memory()});
        AllocatorFixture fixture(
            [&](AllocatorOptions& options) { options.listeners = {recorder->get_listener()}; });
        fixture.create_buffer(kib, {.tag = unwrap_result(fixture.allocator.create_tag("meshes"))});
        const bool has_failed = host.has_failed();
        if (!has_failed) host.stop_failing();
        REQUIRE(static_cast<bool>(recorder->take_json()) == !has_failed);
        if (!has_failed) return;
    }
}

}  // namespace
}  // namespace ashlar::test
