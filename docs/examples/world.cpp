#include "world.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

namespace example {
namespace {

/// A superellipsoid: a box with `roundness` 0, a ball with 1, and an octahedron with 2.
Model make_superellipsoid(const Vec3& centre, const Vec3& half_size, float roundness, std::uint32_t rows) {
    const auto signed_power = [&](float value) {
        return std::abs(value) < 1e-4F ? 0 : std::copysign(std::pow(std::abs(value), roundness), value);
    };
    Model model{.centre = centre};
    const std::uint32_t columns = 2 * rows;
    for (std::uint32_t row = 0; row <= rows; ++row) {
        for (std::uint32_t column = 0; column <= columns; ++column) {
            const Vec2 uv{static_cast<float>(column) / static_cast<float>(columns),
                          static_cast<float>(row) / static_cast<float>(rows)};
            const float azimuth = 2 * std::numbers::pi_v<float> * uv[0];
            const float polar_angle = std::numbers::pi_v<float> * uv[1];
            const Vec3 position{
                half_size[0] * signed_power(std::sin(polar_angle)) * signed_power(std::cos(azimuth)),
                half_size[1] * signed_power(std::cos(polar_angle)),
                half_size[2] * signed_power(std::sin(polar_angle)) * signed_power(std::sin(azimuth))};
            model.vertices.push_back({position, uv});
            model.radius = std::max(model.radius, std::hypot(position[0], position[1], position[2]));
            if (row == rows || column == columns) continue;
            const std::uint32_t index = row * (columns + 1) + column;
            const std::uint32_t below = index + columns + 1;
            model.indices.insert(model.indices.end(), {index, below, index + 1, index + 1, below, below + 1});
        }
    }
    return model;
}

Model add_stripes(Model model, std::uint32_t side, std::uint32_t colour, std::uint32_t stripe_colour) {
    model.albedo_side = side;
    for (std::uint32_t texel = 0; texel < side * side; ++texel)
        model.albedo.push_back((texel % side + texel / side) * 12 / side % 3 == 0 ? stripe_colour : colour);
    return model;
}

std::vector<std::uint8_t> make_checkerboard() {
    std::vector<std::uint8_t> texels;
    for (std::uint32_t side = texture_side; side > 1; side /= 2) {
        for (std::uint32_t texel = 0; texel < side * side; ++texel)
            texels.push_back((texel % side < side / 2) == (texel / side < side / 2) ? 255 : 155);
    }
    texels.push_back(205);
    return texels;
}

}  // namespace

World make_world() {
    World world{.texture = make_checkerboard()};
    world.models.push_back(
        add_stripes(make_superellipsoid({0, -1, 8}, {16, 1, 16}, 0, 4), 1, 0x8098A8, 0x8098A8));
    world.models.push_back(
        add_stripes(make_superellipsoid({5.5F, 2.5F, 2}, {3.5F, 2.4F, 0.2F}, 0, 4), 1, 0x3050C0, 0x3050C0));

    std::mt19937 random(1);
    const auto random_below = [&](std::uint32_t limit) {
        return static_cast<std::uint32_t>(random() % limit);
    };
    for (int row = 0; row < 12; ++row) {
        for (int column = -8; column < 8; ++column) {
            const Vec3 centre{1.8F * static_cast<float>(column) + 0.9F, 0.6F,
                              2 * static_cast<float>(row) - 3};
            Model stone =
                make_superellipsoid(centre, {0.5F, 0.5F, 0.5F},
                                    0.2F * static_cast<float>(1 + random_below(9)), 8 + 2 * random_below(3));
            stone.spin = 0.2F * static_cast<float>(1 + random_below(10));
            // Most models load in frames 1-4. Half of those unload in frames 6-8, which fragments memory.
            stone.load_frame = random_below(5) != 0 ? 1 + random_below(4) : 10 + random_below(4);
            if (stone.load_frame < 10 && random_below(2) == 0) stone.unload_frame = 6 + random_below(3);
            const std::uint32_t side = 64 + 16 * random_below(6);
            world.models.push_back(add_stripes(std::move(stone), side, random_below(1 << 24), 0xF0F0F0));
        }
    }
    return world;
}

}  // namespace example
