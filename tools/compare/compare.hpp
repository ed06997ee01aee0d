// The results of running traces through several allocators. docs/compare.md defines what is measured.
#pragma once

#include "adapters/parameters.hpp"
#include "compare/runs.hpp"

namespace ashlar::tools::compare {

/// Of one configuration on one trace, device and seed.
struct Measurements {
    MemoryRun memory;
    std::optional<DefragmentRun> defragmentation;
    std::optional<std::uint64_t> smallest_span;
    std::uint64_t span_lower_bound = 0;
    std::optional<std::uint64_t> offline_span;
    std::vector<TimingRun> repeats;
    std::vector<RealTimeRun> real_time_repeats;
};

/// The results of one configuration on one trace and device. The base class has those of the first seed.
struct Entry : Measurements {
    std::string algorithm;  ///< `AllocatorConfiguration::name`.
    std::string allocator;
    std::map<std::string, std::string> parameters;
    bool is_baseline = false;
    /// From 1, by mean committed bytes. The baseline has none, nor has a run with failed allocations.
    std::optional<unsigned> rank;
    std::vector<Measurements> later_seeds;

    std::size_t get_seed_count() const { return later_seeds.size() + 1; }
    Measurements& get_seed(std::size_t index) { return index == 0 ? *this : later_seeds[index - 1]; }
    /// A recorded trace has one set of measurements, which stands for every seed.
    const Measurements& get_seed(std::size_t index) const {
        return index == 0 || later_seeds.empty() ? *this : later_seeds[index - 1];
    }
    /// The sums over the seeds.
    std::map<std::string, std::uint64_t> count_failures_by_cause() const {
        std::map<std::string, std::uint64_t> counts;
        for (std::size_t index = 0; index < get_seed_count(); ++index) {
            for (const auto& [cause, count] : get_seed(index).memory.failures) counts[cause] += count;
        }
        return counts;
    }
    /// The sum, over the seeds, of the most failures in one run. The real driver may reject allocations that
    /// the model accepts, which shortens the measured time.
    std::uint64_t count_worst_failures() const {
        std::uint64_t sum = 0;
        for (std::size_t index = 0; index < get_seed_count(); ++index) {
            std::uint64_t count = get_seed(index).memory.count_failures();
            for (const RealTimeRun& run : get_seed(index).real_time_repeats)
                count = std::max(count, static_cast<std::uint64_t>(run.failed_count));
            sum += count;
        }
        return sum;
    }
};

/// One trace on one device. `summary`, `live_curve` and `timeline` are those of the first seed.
struct TraceComparison {
    std::string name;
    std::string device;
    TraceSummary summary;
    std::vector<std::uint64_t> live_curve;
    Timeline timeline;
    std::vector<Entry> entries;  ///< Best first.
};

struct Input {
    std::string kind;  ///< "trace", "workload", "device" or "plugin".
    std::string name;
    std::optional<std::string> sha256;
};

/// What is needed to repeat a comparison.
struct Provenance {
    std::string version;
    std::vector<std::string> allocators;
    std::vector<Setting> settings;
    std::optional<std::uint32_t> max_objects;
    bool desktop_alignments = false;
    std::vector<Input> inputs;
};

struct Comparison {
    std::vector<std::string> devices;
    unsigned repeats = 0;
    unsigned seed_count = 1;
    bool has_real_time = false;
    std::vector<TraceComparison> traces;
    Provenance provenance;

    /// The trace's name, with its device if there are several.
    std::string format_label(const TraceComparison& trace) const {
        return devices.size() > 1 ? trace.name + " on " + trace.device : trace.name;
    }
};

}  // namespace ashlar::tools::compare
