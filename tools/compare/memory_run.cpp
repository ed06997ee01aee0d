#include "compare/allocation_tracker.hpp"
#include "compare/runs.hpp"
#include "layout/layout.hpp"
#include "support/host_meter.hpp"

namespace ashlar::tools::compare {
namespace {

class PeakCurve {
public:
    explicit PeakCurve(std::size_t events) : events_(events), peaks_(std::min<std::size_t>(events, 400)) {}

    void add_sample(std::size_t event, std::uint64_t bytes) {
        std::uint64_t& peak = peaks_[event * peaks_.size() / events_];
        peak = std::max(peak, bytes);
    }
    const std::vector<std::uint64_t>& get_peaks() const { return peaks_; }

private:
    std::size_t events_;
    std::vector<std::uint64_t> peaks_;
};

std::vector<std::string> list_memory_type_names(const VkPhysicalDeviceMemoryProperties& memory) {
    std::vector<std::string> names;
    names.reserve(memory.memoryTypeCount);
    for (std::uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
        names.push_back("Type " + std::to_string(type) + ", " +
                        format_memory_flags(memory.memoryTypes[type].propertyFlags));
    }
    return names;
}

/// Removes the blocks that were allocated and freed between two snapshots.
void remove_invisible_blocks(BlockMap& block_map) {
    std::vector<std::uint32_t> new_indices;
    new_indices.reserve(block_map.blocks.size());
    std::uint32_t visible_count = 0;
    for (const MapBlock& block : block_map.blocks)
        new_indices.push_back(block.lifetime.is_empty() ? no_block : visible_count++);
    std::erase_if(block_map.blocks, [](const MapBlock& block) { return block.lifetime.is_empty(); });
    for (MapLocation& location : block_map.locations) {
        if (location.block != no_block) location.block = new_indices[location.block];
    }
}

}  // namespace

std::uint64_t MemoryRun::count_failures() const {
    std::uint64_t sum = 0;
    for (const auto& [cause, count] : failures) sum += count;
    return sum;
}

MemoryRun measure_memory(const trace::Trace& trace, const Timeline& timeline,
                         const AllocatorConfiguration& configuration, ZeroCostOptions device_options) {
    BlockTracker tracker;
    device_options.observer = &tracker;
    const ZeroCostDevice device(device_options);
    HostMeter host;
    AdapterOptions options = configuration.get_checked_options();
    options.time_source = frames_only;
    options.host_callbacks = &host.callbacks;
    const auto adapter = create_adapter(device, trace.slot_count, options);

    const TraceSummary summary = summarize_trace(trace);
    const bool by_event = !summary.has_nonempty_frame;
    WasteAccumulator accumulator;
    AllocationTracker allocations(tracker, device, configuration.plugin && options.peer);
    MemoryRun run;
    PeakCurve curve(trace.events.size());
    std::uint64_t peak_committed_bytes = 0;
    auto allocation_index = timeline.allocation_indices.begin();
    auto snapshot = timeline.snapshots.begin();

    for (std::size_t index = 0; index < trace.events.size(); ++index) {
        const trace::Event& event = trace.events[index];
        MapLocation location;
        if (event.op != trace::Op::allocate) {
            if (adapter->play(event) && event.op == trace::Op::free)
                allocations.remove_allocation(event.slot);
        } else if (const auto created = adapter->create(event); !created) {
            ++run.failures[created.error()];
        } else {
            location = allocations.add_allocation(event, adapter->get_location(event.slot));
        }

        run.peak_live_bytes = std::max(run.peak_live_bytes, tracker.get_totals().live_bytes);
        curve.add_sample(index, tracker.get_totals().committed_bytes);
        if (tracker.get_totals().committed_bytes > peak_committed_bytes) {
            peak_committed_bytes = tracker.get_totals().committed_bytes;
            run.peak_committed_event = index + 1;
        }
        if (event.op == trace::Op::frame || by_event || index + 1 == summary.events)
            accumulator.add_sample(index, adapter->sample_memory(tracker.get_totals()));
        if (allocation_index != timeline.allocation_indices.end() && *allocation_index == index) {
            run.block_map.locations.push_back(location);
            ++allocation_index;
        }
        if (snapshot != timeline.snapshots.end() && snapshot->events == index + 1) {
            tracker.end_snapshot();
            ++snapshot;
        }
    }

    run.mean = accumulator.compute_mean();
    run.peak_memory_objects = tracker.get_peak_block_count();
    run.peak_host_bytes = host.get_peak_bytes();
    run.spills = allocations.get_spills();
    run.driver = device.get_counters();
    run.committed_curve = curve.get_peaks();
    run.block_map.groups = list_memory_type_names(device.memory);
    run.block_map.blocks = tracker.list_blocks();
    remove_invisible_blocks(run.block_map);
    return run;
}

std::vector<std::uint64_t> compute_live_curve(const trace::Trace& trace) {
    PeakCurve curve(trace.events.size());
    std::uint64_t live_bytes = 0;
    for (std::size_t index = 0; const trace::Event& event : trace.events) {
        if (event.op == trace::Op::allocate) live_bytes += event.size;
        if (event.op == trace::Op::free) live_bytes -= event.size;
        curve.add_sample(index++, live_bytes);
    }
    return curve.get_peaks();
}

}  // namespace ashlar::tools::compare
