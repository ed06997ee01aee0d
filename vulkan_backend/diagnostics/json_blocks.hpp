#pragma once

#include "vulkan_backend/context/context.hpp"
#include "vulkan_backend/diagnostics/json_writer.hpp"

namespace ashlar::detail {

/// Writes a dump's "DefaultPools" and "CustomPools": every block, allocation, slice and gap.
Status write_pools(JsonWriter& json, Context& context);

}  // namespace ashlar::detail
