// Records an allocator's events in Chrome's trace format, which Perfetto opens.
#pragma once

#include <ashlar/events.hpp>
#include <ashlar/host_memory.hpp>
#include <ashlar/result.hpp>

namespace ashlar {

struct ChromeTraceOptions {
    /// Of a counter's changes within this time, only the peak and the last value are kept. 0 keeps all.
    std::uint64_t sample_interval_nanoseconds = 1'000'000;
    /// Holds the recording.
    HostMemory host_memory;
};

/// Records counters of the live and committed bytes, in total, per heap and per tag; vkAllocateMemory and
/// vkFreeMemory as slices; and frames as instant events. The counters of several allocators are summed.
///
/// Thread-safe. It must outlive the allocators that have its listener, and may be moved meanwhile.
class ChromeTraceRecorder {
public:
    static Result<ChromeTraceRecorder> create(const ChromeTraceOptions& options = {});

    /// For `AllocatorOptions::listeners`. That of a default-constructed recorder is null.
    EventListener get_listener() const;
    /// Returns the recording since the last call as null-terminated JSON, and starts another. Fails with
    /// `out_of_host_memory` if it is incomplete.
    Result<Owned<char>> take_json();

private:
    class State;
    struct StateDeleter {
        void operator()(State* state) const;
    };

    std::unique_ptr<State, StateDeleter> state_;
};

}  // namespace ashlar
