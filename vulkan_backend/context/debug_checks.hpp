// The checked mode: fill patterns, and canaries in the margins.
#pragma once

#include "vulkan_backend/context/context.hpp"

namespace ashlar::detail {

Status fill_new_allocation(Context& context, AllocationRecord& record);
/// Writes only the canary, as for a move's destination.
Status set_canary(Context& context, AllocationRecord& record);
/// Reports an overwritten canary, and fills the range with `Checks::freed_byte`.
void fill_freed_allocation(Context& context, AllocationRecord& record);
/// Fails with `margin_overwritten` if any canary in the scope is overwritten.
Status check_canaries(Context& context, const Scope& scope);

}  // namespace ashlar::detail
