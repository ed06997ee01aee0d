#include "trace/workloads.hpp"

#include "support/catch.hpp"
#include "trace/transforms.hpp"

#include <cmath>
#include <map>

using namespace ashlar::tools::trace;

namespace {

struct Summary {
    bool consistent = true;  ///< Each allocation takes a free slot, and each free matches its allocation.
    std::uint64_t live_bytes = 0;
    double mean_live_mib = 0;
    std::uint64_t digest = 0;
};

Summary summarize_trace(const Trace& trace) {
    Summary summary;
    std::vector<std::uint64_t> sizes(trace.slot_count);
    double frames = 0;
    for (const Event& event : trace.events) {
        summary.digest = summary.digest * 1'000'003 + event.size + event.alignment + event.slot;
        if (event.op == Op::frame) {
            summary.mean_live_mib += static_cast<double>(summary.live_bytes) / (1 << 20);
            ++frames;
            continue;
        }
        const bool allocates = event.op == Op::allocate;
        summary.consistent &= sizes.at(event.slot) == (allocates ? 0 : event.size);
        sizes[event.slot] = allocates ? event.size : 0;
        summary.live_bytes += allocates ? event.size : 0 - event.size;
    }
    summary.mean_live_mib /= frames;
    return summary;
}

}  // namespace

TEST_CASE("Workloads have the expected mean live bytes and stable digests") {
    // A small buffer averages 9,446 B and an asset 579 KiB. A region averages 720 assets, or 168 when capped
    // at 400, whose mean lifetime is 4.72 regions. Published results depend on the digests.
    const std::tuple<const char*, double, std::uint64_t> workloads[] = {
        {"small-20000", 180, 3771767260673037254u},
        {"assets-500", 283, 3177739444138282592u},
        {"frames", 13.5, 7078149365255122292u},
        {"streaming", 1920, 11522426117218777298u},
        {"streaming-400", 448, 14340107576500483628u}};
    for (const auto& [name, mean_live_mib, digest] : workloads) {
        INFO(name);
        const Trace trace = with_final_frees(generate(name));
        const Summary summary = summarize_trace(trace);
        CHECK(summary.consistent);
        CHECK(summary.live_bytes == 0);
        CHECK(std::abs(summary.mean_live_mib / mean_live_mib - 1) < 0.15);
        CHECK(summary.digest == digest);
        CHECK(trace.events.at(trace.warm_up_end - 1).op == Op::frame);
        CHECK(trace.warm_up_end < trace.events.size() / 2);
    }
}

TEST_CASE("A working-set workload allocates twice its budget, and uses 60% of it in a frame") {
    for (const char* name : {"sliding-256", "jumping-256", "working-set"}) {
        INFO(name);
        const Trace trace = generate(name);
        std::map<Op, double> total_mib;
        for (const Event& event : trace.events)
            total_mib[event.op] += static_cast<double>(event.size) / (1 << 20);
        CHECK(std::abs(total_mib[Op::allocate] / 512 - 1) < 0.05);
        CHECK(std::abs(total_mib[Op::use] / 1500 / (0.6 * 256) - 1) < 0.05);

        const Trace allocations = without_uses(with_final_frees(trace));
        CHECK(summarize_trace(allocations).consistent);
        CHECK(summarize_trace(allocations).live_bytes == 0);
        CHECK(allocations.warm_up_end == trace.slot_count + 300);
    }
}

TEST_CASE("Another seed gives another workload") {
    CHECK(summarize_trace(generate("streaming-50", 1)).digest !=
          summarize_trace(generate("streaming-50", 2)).digest);
}

TEST_CASE("An invalid workload name is rejected") {
    for (const char* name : {"", "small", "small-", "small-0", "small-1,000", "assets-1000001",
                             "streaming-49", "frames-3", "sliding-63", "working-set-"}) {
        CHECK_THROWS_AS(generate(name), std::invalid_argument);
    }
}

TEST_CASE("Desktop alignments only ever raise an alignment") {
    const auto get_desktop_alignment = [](Kind kind, std::uint64_t size, std::uint64_t alignment) {
        const Event event{.op = Op::allocate, .kind = kind, .size = size, .alignment = alignment};
        return with_desktop_alignments({.events = {event}}).events[0].alignment;
    };
    CHECK(get_desktop_alignment(Kind::buffer, 1 << 20, 64) == 256);
    CHECK(get_desktop_alignment(Kind::buffer, 4, 1024) == 1024);
    CHECK(get_desktop_alignment(Kind::image, 65536, 16) == 4096);
    CHECK(get_desktop_alignment(Kind::linear_image, 65537, 16) == 65536);
}
