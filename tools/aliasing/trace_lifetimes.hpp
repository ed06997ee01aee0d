#pragma once

#include <ashlar/aliasing_planner.hpp>

#include "trace/trace.hpp"

namespace ashlar::tools::aliasing {

/// An item for each allocation, in order. Time is the index of an event, and an allocation that is never
/// freed is live until the end.
std::vector<AliasingItem> list_trace_lifetimes(const trace::Trace& trace);

}  // namespace ashlar::tools::aliasing
