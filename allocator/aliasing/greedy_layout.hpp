#pragma once

#include "allocator/aliasing/conflict_graph.hpp"

namespace ashlar::detail {

/// Area is size times the number of sections. Ties go to the larger item, then to the earlier in the input.
enum class GreedyOrder : std::uint8_t { largest_size, largest_area, earliest_begin };

/// Places the items in `greedy_order`, each into the tightest gap. `offsets` has an element for each of
/// `graph.items`. Returns the work done, in the units of `AliasingPlanner::improve_plan`.
Result<std::uint64_t> compute_greedy_layout(const ConflictGraph& graph, GreedyOrder greedy_order,
                                            HostArray<std::uint64_t>& offsets);

}  // namespace ashlar::detail
