#include "compare/timeline.hpp"

#include <algorithm>
#include <optional>

namespace ashlar::tools::compare {
namespace {

/// Returns nullopt if the snapshots contain more than `max_resources` resources.
std::optional<Timeline> try_build_timeline(const trace::Trace& trace,
                                           const std::set<std::uint64_t>& snapshot_events,
                                           std::size_t max_resources) {
    struct LiveInterval {
        std::uint64_t allocation_index = 0;
        Lifetime lifetime;
    };
    std::vector<std::optional<LiveInterval>> live(trace.slot_count);
    std::vector<LiveInterval> visible_intervals;
    Timeline timeline;
    const auto get_snapshot_index = [&] { return static_cast<std::uint32_t>(timeline.snapshots.size()); };
    const auto close_interval = [&](std::optional<LiveInterval>& interval) {
        if (interval && interval->lifetime.first != get_snapshot_index())
            visible_intervals.push_back(
                {interval->allocation_index, {interval->lifetime.first, get_snapshot_index()}});
        interval.reset();
    };

    Snapshot played;
    for (const std::uint64_t snapshot_event : snapshot_events) {
        for (; played.events < snapshot_event; ++played.events) {
            const trace::Event& event = trace.events[played.events];
            if (event.op == trace::Op::allocate) live[event.slot] = {played.events, {get_snapshot_index()}};
            if (event.op == trace::Op::free) close_interval(live[event.slot]);
            if (event.op == trace::Op::frame) ++played.frames;
        }
        timeline.snapshots.push_back(played);
        if (visible_intervals.size() > max_resources) return std::nullopt;
    }
    std::ranges::for_each(live, close_interval);
    if (visible_intervals.size() > max_resources) return std::nullopt;

    std::ranges::sort(visible_intervals, {}, &LiveInterval::allocation_index);
    for (const LiveInterval& interval : visible_intervals) {
        const trace::Event& event = trace.events[interval.allocation_index];
        timeline.allocation_indices.push_back(interval.allocation_index);
        timeline.resources.push_back({event.size, static_cast<MapKind>(event.kind), interval.lifetime,
                                      std::string(name_of(event.intent))});
    }
    return timeline;
}

/// For each of `interval_count` equal intervals, the number of events played at its first maximum of live
/// bytes.
std::set<std::uint64_t> find_local_peaks(const trace::Trace& trace, std::size_t interval_count) {
    std::set<std::uint64_t> peak_events;
    std::uint64_t live_bytes = 0;
    for (std::size_t interval = 1, index = 0; interval <= interval_count; ++interval) {
        std::uint64_t peak_bytes = 0;
        std::uint64_t peak_event = 0;
        while (index < trace.events.size() * interval / interval_count) {
            const trace::Event& event = trace.events[index++];
            if (event.op == trace::Op::allocate) live_bytes += event.size;
            if (event.op == trace::Op::free) live_bytes -= event.size;
            if (peak_event != 0 && live_bytes <= peak_bytes) continue;
            peak_bytes = live_bytes;
            peak_event = index;
        }
        if (peak_event != 0) peak_events.insert(peak_event);
    }
    return peak_events;
}

}  // namespace

TraceSummary summarize_trace(const trace::Trace& trace) {
    TraceSummary summary;
    std::uint64_t live_bytes = 0;
    for (const trace::Event& event : trace.events) {
        ++summary.events;
        if (event.op == trace::Op::frame) ++summary.frames;
        if (event.op == trace::Op::frame && live_bytes != 0) summary.has_nonempty_frame = true;
        if (event.op == trace::Op::free) live_bytes -= event.size;
        if (event.op != trace::Op::allocate) continue;
        ++summary.allocations;
        live_bytes += event.size;
        if (live_bytes <= summary.peak_live_bytes) continue;
        summary.peak_live_bytes = live_bytes;
        summary.peak_event = summary.events;
    }
    return summary;
}

Timeline build_timeline(const trace::Trace& trace, const std::set<std::uint64_t>& extra_events,
                        std::size_t max_resources) {
    for (std::size_t interval_count = 128; interval_count != 0; interval_count /= 2) {
        std::set<std::uint64_t> snapshot_events = find_local_peaks(trace, interval_count);
        snapshot_events.insert(extra_events.begin(), extra_events.end());
        snapshot_events.insert(trace.events.size());
        if (std::optional<Timeline> timeline = try_build_timeline(trace, snapshot_events, max_resources))
            return std::move(*timeline);
    }
    return try_build_timeline(trace, find_local_peaks(trace, 1), max_resources).value_or(Timeline{});
}

}  // namespace ashlar::tools::compare
