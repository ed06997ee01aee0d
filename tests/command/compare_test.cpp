// What a comparison measures.
#include "command/allocators.hpp"
#include "compare/ranking.hpp"
#include "compare/sweep.hpp"
#include "sandbox.hpp"
#include "support/catch.hpp"
#include "support/quantile.hpp"
#include "trace/random.hpp"
#include "trace/reader.hpp"

#include <ashlar/tlsf.hpp>

#include <numeric>

namespace ashlar::tools::compare {
namespace {

trace::Trace parse_trace(std::string_view text) { return trace::load(trace::Reader(text, "test")); }

trace::Trace make_random_trace(std::uint64_t seed, unsigned events) {
    trace::Random random(seed);
    trace::LiveSlots slots;
    trace::Trace trace;
    std::vector<std::uint32_t> live;
    while (trace.events.size() < events) {
        const std::uint64_t choice = random.below(20);
        if (choice == 0) {
            trace.events.emplace_back();
        } else if (choice < 9 && !live.empty()) {
            std::swap(live[random.below(live.size())], live.back());
            trace.events.push_back(slots.free(live.back()));
            live.pop_back();
        } else {
            const auto kind = static_cast<trace::Kind>(random.below(3));
            const bool is_upload = kind != trace::Kind::image && random.below(2) == 0;
            trace.events.push_back(
                slots.allocate({.kind = kind,
                                .intent = is_upload ? trace::Intent::upload : trace::Intent::gpu,
                                .size = 1 + random.below(std::uint64_t{64} << random.below(16)),
                                .alignment = std::uint64_t{1} << random.below(13)}));
            live.push_back(trace.events.back().slot);
        }
    }
    trace.slot_count = slots.slot_count();
    return trace;
}

/// With no `names`, it runs every allocator.
TraceComparison run_comparison(const trace::Trace& trace, const std::vector<std::string>& names,
                               Sweep sweep = {.repeats = 0}) {
    sweep.traces = {{"test", std::make_shared<trace::Trace>(trace)}};
    sweep.configurations = command::select_allocators(names, {});
    return run_sweep(sweep, [](double, std::uint64_t) {}).traces.at(0);
}

double get_metric(const Entry& entry, std::string_view key) {
    const std::optional<MetricValue> metric_value = find_metric(key).compute(entry);
    return metric_value ? metric_value->value : NAN;
}

bool is_close(double lhs, double rhs) { return std::abs(lhs - rhs) <= 1e-6 * rhs; }

bool is_alive(const Lifetime& lifetime, std::uint32_t snapshot) {
    return lifetime.first <= snapshot && snapshot < lifetime.end;
}

/// The bytes that the map shows at a snapshot, or nothing if any overlap or lie outside an existing block.
std::optional<std::uint64_t> sum_mapped_bytes(const Timeline& timeline, const BlockMap& block_map,
                                              std::uint32_t snapshot) {
    std::multimap<std::pair<std::uint32_t, std::uint64_t>, std::uint64_t> sizes;
    for (std::size_t index = 0; const MapResource& resource : timeline.resources) {
        const MapLocation& location = block_map.locations.at(index++);
        if (is_alive(resource.lifetime, snapshot))
            sizes.insert({{location.block, location.offset}, resource.size});
    }
    std::uint64_t sum = 0;
    std::pair<std::uint32_t, std::uint64_t> end;
    for (const auto& [location, size] : sizes) {
        const MapBlock& block = block_map.blocks.at(location.first);
        if (location < end || location.second + size > block.size || !is_alive(block.lifetime, snapshot))
            return std::nullopt;
        end = {location.first, location.second + size};
        sum += size;
    }
    return sum;
}

}  // namespace

TEST_CASE("The metrics of one memory object for each resource equal the values computed from the trace") {
    const auto trace = parse_trace("a 0 buffer 1048576 4 gpu\nn\na 1 image 3145728 4 gpu\nn\nf 0\n");
    const Entry entry = run_comparison(trace, {"dedicated"}).entries.at(0);
    CHECK(get_metric(entry, "mean_live_bytes") == std::round((1 + 4 + 3) * mib / 3.0));
    CHECK(get_metric(entry, "committed_per_live") == 1);
    CHECK(get_metric(entry, "peak_committed_bytes") == 4 * mib);
    CHECK(get_metric(entry, "device_allocations") == 2);
    CHECK(get_metric(entry, "device_frees") == 1);
    CHECK(get_metric(entry, "peak_memory_objects") == 2);
    CHECK(is_close(get_metric(entry, "driver_ms"), 2 * 0.135 + 4 * 0.0005));
    CHECK(get_metric(entry, "peak_host_bytes") > 0);
    CHECK_FALSE(entry.smallest_span);
    CHECK_FALSE(entry.rank);
}

TEST_CASE("Spilled bytes are the live bytes that prefer device-local memory and are in host memory") {
    std::string text = "a 100 buffer 1073741824 4 upload\n";
    for (int id = 0; id < 20; ++id) text += "a " + std::to_string(id) + " buffer 1073741824 4 gpu\n";
    const Entry entry =
        run_comparison(parse_trace(text + "f 19\na 19 buffer 1073741824 4 gpu\n"), {"dedicated"})
            .entries.at(0);
    CHECK(get_metric(entry, "failed") == 0);
    CHECK(get_metric(entry, "spills") == 5);
    CHECK(get_metric(entry, "peak_spilled_bytes") == 4 * gib);
}

TEST_CASE("If no frame ends with anything live, the means are over the events, and there is a ranking") {
    const Comparison comparison{
        .traces = {run_comparison(parse_trace("a 0 buffer 3000 4 gpu\nf 0\nn\n"), {"tlsf"})}};
    CHECK(get_metric(comparison.traces[0].entries.at(0), "mean_live_bytes") == 1000);
    CHECK(compute_ranking(comparison).at(0).rank == 1U);
}

TEST_CASE("The ends of frames are timed apart from the calls") {
    trace::Trace trace = parse_trace("a 0 buffer 64 4 gpu\n");
    CHECK(std::isnan(get_metric(run_comparison(trace, {"tlsf"}, {.repeats = 1}).entries.at(0), "frame_ns")));
    trace.events.resize(100);
    const Entry entry = run_comparison(trace, {"tlsf"}, {.repeats = 1}).entries.at(0);
    CHECK(get_metric(entry, "mean_ns") == get_metric(entry, "max_ns"));  // of the one call
    CHECK_FALSE(std::isnan(get_metric(entry, "frame_ns")));
}

TEST_CASE("Plain buddy's rounding is internal fragmentation, and the rest of its block external") {
    const Entry entry = run_comparison(parse_trace("a 0 buffer 196608 4 gpu"), {"buddy-plain"}).entries.at(0);
    const double block = get_metric(entry, "peak_committed_bytes");
    CHECK(get_metric(entry, "internal_fragmentation") == 0.25);
    CHECK(is_close(get_metric(entry, "external_fragmentation"), 1 - 262144 / block));
}

TEST_CASE("The smallest span includes a hole that no request fits") {
    const auto trace = parse_trace("a 0 buffer 10 1 gpu\na 1 buffer 10 1 gpu\nf 0\na 2 buffer 11 1 gpu\n");
    const Entry entry = run_comparison(trace, {"tlsf"}).entries.at(0);
    CHECK(entry.span_lower_bound == 21);
    CHECK(entry.smallest_span == 31);
    CHECK(get_metric(entry, "offline_span_bytes") == 21);
    CHECK(get_metric(entry, "offline_per_lower_bound") == 1);
}

TEST_CASE("For every allocator, the waste adds up and the map shows just what is live") {
    const trace::Trace trace = make_random_trace(GENERATE(1U, 2U), 600);
    const TraceComparison result = run_comparison(trace, {}, {.repeats = 2, .with_maps = true});
    std::vector<std::uint64_t> live_after{0};
    for (const trace::Event& event : trace.events)
        live_after.push_back(live_after.back() + (event.op == trace::Op::free ? 0 - event.size : event.size));
    REQUIRE(result.timeline.snapshots.size() >= 128);

    double previous = 0;
    for (const Entry& entry : result.entries) {
        CAPTURE(entry.algorithm);
        const MeanBytes& mean = entry.memory.mean;
        CHECK(is_close(mean.committed,
                       mean.live + mean.rounding + mean.holes + mean.cached + mean.empty_blocks));
        CHECK(entry.memory.peak_live_bytes == std::ranges::max(live_after));
        CHECK(std::ranges::max(entry.memory.committed_curve) == entry.memory.driver.peak_committed_bytes);
        CHECK(entry.repeats.size() == 2);
        const auto& snapshots = result.timeline.snapshots;
        const auto peak = std::ranges::find(snapshots, entry.memory.peak_committed_event, &Snapshot::events);
        std::uint64_t mapped_peak_bytes = 0;
        for (const MapBlock& block : entry.memory.block_map.blocks) {
            if (is_alive(block.lifetime, static_cast<std::uint32_t>(peak - snapshots.begin())))
                mapped_peak_bytes += block.size;
        }
        CHECK(mapped_peak_bytes == entry.memory.driver.peak_committed_bytes);
        for (std::uint32_t index = 0; const Snapshot& snapshot : result.timeline.snapshots)
            REQUIRE(sum_mapped_bytes(result.timeline, entry.memory.block_map, index++) ==
                    live_after[snapshot.events]);
        if (entry.is_baseline) continue;
        if (entry.algorithm != "pytorch") CHECK(entry.smallest_span >= entry.span_lower_bound);
        CHECK(std::exchange(previous, mean.committed) <= mean.committed);
    }
}

TEST_CASE("Defragmentation evacuates sparsely used blocks, and releases them") {
    std::string text;
    for (int id = 0; id < 400; ++id) text += "a " + std::to_string(id) + " buffer 524288 4 gpu\n";
    for (int id = 0; id < 400; ++id) text += id % 4 == 0 ? "n\n" : "f " + std::to_string(id) + "\n";
    const trace::Trace trace = parse_trace(text + "n\n");
    AllocatorConfiguration configuration{"tlsf"};
    const DefragmentRun run = measure_defragmentation(trace, configuration, {}).value_or(DefragmentRun{});
    CHECK(run.moved_bytes > 0);
    CHECK(run.released_bytes > 50 * mib);
    CHECK(run.released_bytes > run.moved_bytes);
    const plugin::PeerFactory peer{.max_defragmented_count = 399};
    configuration.options.peer = &peer;
    CHECK_FALSE(measure_defragmentation(trace, configuration, {}));
}

TEST_CASE("A map has fewer snapshots when it would have too many resources, and always the peak") {
    const trace::Trace trace = make_random_trace(3, 2000);
    const Timeline full = build_timeline(trace);
    const Timeline thinned = build_timeline(trace, {}, full.resources.size() / 2);
    CHECK(thinned.resources.size() <= full.resources.size() / 2);
    CHECK(std::ranges::count(thinned.snapshots, summarize_trace(trace).peak_event, &Snapshot::events) == 1);
    CHECK(build_timeline(trace, {}, 10).snapshots.empty());
}

TEST_CASE("A quantile is the nearest rank") {
    std::vector<double> times(2000);
    std::iota(times.begin(), times.end(), 1);
    CHECK(compute_quantile(times, 0) == 1);
    CHECK(compute_quantile(times, 0.5) == 1000);
    CHECK(compute_quantile(times, 0.999) == 1998);
    CHECK(compute_quantile(times, 1) == 2000);
}

TEST_CASE("The docs define every metric") {
    std::ostringstream docs;
    docs << std::ifstream(ASHLAR_SOURCE_DIR "/docs/compare.md").rdbuf();
    for (const Metric& metric : get_metrics()) {
        CAPTURE(metric.key);
        CHECK(contains(docs.str(), '`' + std::string(metric.key) + '`'));
    }
}

}  // namespace ashlar::tools::compare
