#pragma once

#include "trace/trace.hpp"

namespace ashlar::tools::trace {

inline constexpr std::string_view workload_names =
    "small-N, assets-N, frames, streaming, streaming-N, sliding-N, jumping-N, working-set, working-set-N";

/// The workload called `name`, such as "small-1000" or "streaming-400"; docs/traces.md defines them. A seed
/// gives the same events on every platform. The trace ends in its steady state, with allocations live. Throws
/// `std::invalid_argument` for an unknown name or an N out of range.
Trace generate(std::string_view name, std::uint64_t seed = 1);

}  // namespace ashlar::tools::trace
