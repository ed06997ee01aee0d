#include "compare/runs.hpp"

#include <ashlar/bits.hpp>

namespace ashlar::tools::compare {

std::optional<DefragmentRun> measure_defragmentation(const trace::Trace& trace,
                                                     const AllocatorConfiguration& configuration,
                                                     const ZeroCostOptions& device_options) {
    AdapterOptions options = configuration.get_checked_options();
    if (options.peer && trace.slot_count > options.peer->max_defragmented_count) return std::nullopt;
    const ZeroCostDevice device(device_options);
    options.time_source = frames_only;
    options.movable = true;
    const auto adapter = create_adapter(device, trace.slot_count, options);
    // Trim first, so that `released_bytes` counts only what the moves release.
    const auto measure_trimmed_bytes = [&] {
        adapter->trim();
        return device.get_counters().committed_bytes;
    };

    DefragmentRun run;
    for (std::size_t quarter = 1, played = 0; quarter <= 3; ++quarter) {
        for (; played < trace.events.size() * quarter / 4; ++played) adapter->play(trace.events[played]);
        const std::uint64_t before = measure_trimmed_bytes();
        run.moved_bytes += adapter->defragment();
        run.released_bytes += saturating_sub(before, measure_trimmed_bytes());
    }
    return run;
}

}  // namespace ashlar::tools::compare
