// Procedural substitute for an engine's assets. Allocates no GPU memory.
#pragma once

#include "gpu_data.hpp"

#include <vector>

namespace example {

inline constexpr std::uint64_t last_frame = 16;
inline constexpr std::uint32_t texture_side = 64;
inline constexpr std::uint32_t texture_levels = 7;

struct Model {
    /// The model is in the scene during frames [load_frame, unload_frame).
    std::uint64_t load_frame = 1;
    std::uint64_t unload_frame = UINT64_MAX;
    Vec3 centre{};
    float radius = 0;
    float spin = 0;
    std::vector<Vertex> vertices;
    std::vector<std::uint32_t> indices;
    std::uint32_t albedo_side = 0;
    std::vector<std::uint32_t> albedo;
};

struct World {
    std::vector<Model> models;
    /// All mip levels, the largest first.
    std::vector<std::uint8_t> texture;
};

/// A tiled floor, a wall, and a grid of rotating stones that are loaded and unloaded.
World make_world();

}  // namespace example
