// Seeded aliasing problems. A seed gives the same items on every platform.
#pragma once

#include <ashlar/aliasing_planner.hpp>

#include <vector>

namespace ashlar::tools::aliasing {

/// One frame at 1080p, 1440p or 4K: views with shadow maps and a G-buffer, followed by effects with blur
/// chains, pyramids and buffers. Time is in passes. Images are aligned to 64 KiB, and buffers to 256 bytes.
std::vector<AliasingItem> generate_render_graph(std::size_t item_count, std::uint64_t seed);

/// Items that fill `height` bytes at all times, so that the optimal height is `height`. Sizes are multiples
/// of `height` / 1024, which must be an integer. About `live_count` are live at once. The order is random.
std::vector<AliasingItem> generate_planted_problem(std::size_t item_count, std::size_t live_count,
                                                   std::uint64_t height, std::uint64_t seed);

}  // namespace ashlar::tools::aliasing
