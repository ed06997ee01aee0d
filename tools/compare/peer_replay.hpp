#pragma once

#include "adapters/registry.hpp"
#include "replay/replay.hpp"

namespace ashlar::tools::compare {

/// Like `replay`, with the peer of `configuration` instead of Ashlar. It observes the peer from outside, as
/// `compare` does. Of `options` it applies `verify`, `max_events` and `policy.max_memory_objects`.
ReplayReport replay_with_peer(const Device& device, trace::Reader& reader,
                              const AllocatorConfiguration& configuration, const ReplayOptions& options,
                              const std::function<void(std::uint64_t events)>& on_progress);

}  // namespace ashlar::tools::compare
