#pragma once

#include "vulkan_backend/vma/state.hpp"

namespace ashlar::vma_compat {

/// Hooks that call the engine: its memory callbacks, its macros, and `state.engine_hooks`.
Hooks make_hooks(AllocatorState& state);

}  // namespace ashlar::vma_compat
