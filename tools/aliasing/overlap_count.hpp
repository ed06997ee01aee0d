#pragma once

#include <ashlar/aliasing_planner.hpp>

#include <span>

namespace ashlar::tools::aliasing {

/// The number of pairs of items that are live together, which bounds the time of the greedy layout. No
/// lifetime is empty.
std::uint64_t count_overlapping_pairs(std::span<const AliasingItem> items);

}  // namespace ashlar::tools::aliasing
