#pragma once

#include "pipelines.hpp"
#include "world.hpp"

#include <map>
#include <string>

namespace example {

struct Settings {
    bool defragment = true;
    bool always_stage = false;
};

/// The final frame's pixels, and statistics of the run.
struct RenderResult {
    /// RGBA, row by row.
    std::vector<std::byte> pixels;
    std::size_t objects = 0;
    std::uint32_t draw_count = 0;
    std::uint64_t moves = 0;
    std::uint64_t staging_bytes = 0;
    std::uint64_t committed_bytes = 0;
    std::uint64_t aliasing_saved_bytes = 0;
    std::map<std::string, std::uint64_t> tag_bytes;
};

RenderResult render(const Device& device, const Pipelines& pipelines, const World& world,
                    const Settings& settings);

}  // namespace example
