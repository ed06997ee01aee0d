// The frame times of a whole trace on a driver, for `ashlar compare --real-time` and the benchmarks.
#pragma once

#include "trace/trace.hpp"

#include <algorithm>
#include <span>

namespace ashlar::tools {

inline constexpr double slow_frame_ms = 1;

struct FrameTimes {
    double total_ms = 0;
    double worst_frame_ms = 0;
    double slow_frame_count = 0;

    void add_frame(double frame_ms) {
        total_ms += frame_ms;
        worst_frame_ms = std::max(worst_frame_ms, frame_ms);
        slow_frame_count += frame_ms > slow_frame_ms;
    }
};

/// The events up to and including the first frame marker, or all if there is none.
inline std::span<const trace::Event> get_first_frame(std::span<const trace::Event> events) {
    const auto marker = std::ranges::find(events, trace::Op::frame, &trace::Event::op);
    return {events.begin(), marker == events.end() ? marker : marker + 1};
}

}  // namespace ashlar::tools
