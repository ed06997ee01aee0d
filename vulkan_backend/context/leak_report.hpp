#pragma once

#include "vulkan_backend/context/context.hpp"

namespace ashlar::detail {

/// The live allocations and slices, grouped by origin and tag, largest first. Empty if there are none.
Result<Owned<char>> format_live_objects(Context& context);

/// For the shutdown. Without `Hooks::on_problem`, prints that text to stderr. With it, passes it each leaked
/// slice. Returns whether the leaked allocations are reported too.
bool report_leaks(Context& context);

}  // namespace ashlar::detail
