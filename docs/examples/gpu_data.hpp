// Shader-visible structures. The layouts match shaders/scene.glsl.
#pragma once

#include <volk.h>

#include <array>
#include <cstdint>

namespace example {

/// Powers of two, so that each pyramid level is exactly half the size of the previous one.
inline constexpr VkExtent2D image_extent{1024, 512};
inline constexpr std::uint32_t pyramid_levels = 10;
inline constexpr std::uint32_t frames_in_flight = 2;

inline constexpr VkFormat colour_format = VK_FORMAT_R8G8B8A8_SRGB;
inline constexpr VkFormat depth_format = VK_FORMAT_D32_SFLOAT;
inline constexpr VkFormat pyramid_format = VK_FORMAT_R32_SFLOAT;
inline constexpr VkFormat texture_format = VK_FORMAT_R8_UNORM;

using Vec2 = std::array<float, 2>;
using Vec3 = std::array<float, 3>;

struct Vertex {
    Vec3 position;
    Vec2 uv;
};

struct alignas(16) GpuObject {
    Vec3 centre;
    float radius;
    VkDeviceAddress albedo;
    std::uint32_t albedo_side;
    float spin;
    std::uint32_t index_count;
    std::uint32_t first_index;
    std::int32_t first_vertex;
};

struct FrameUniforms {
    Vec3 eye;
    float pitch;
    Vec2 focal_length;
    float time;
    std::uint32_t object_count;
};

}  // namespace example
