#pragma once

#include <ashlar/peer.hpp>

namespace ashlar::tools {

/// A model of PyTorch's CUDA caching allocator with its default settings, on one stream. docs/compare.md has
/// its rules.
extern const plugin::PeerFactory pytorch_model_factory;

}  // namespace ashlar::tools
