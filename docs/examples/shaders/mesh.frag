#version 460
#extension GL_GOOGLE_include_directive : require
#include "scene.glsl"

layout(binding = 4) uniform sampler2D tiles;

layout(location = 0) in vec3 world;
layout(location = 1) in vec2 uv;
layout(location = 2) flat in int object;

layout(location = 0) out vec4 colour;
layout(location = 1) out float depth;

void main() {
    vec3 normal = normalize(cross(dFdx(world), dFdy(world)));
    float light = 0.3 + 0.7 * max(dot(normal, normalize(vec3(-1, 2, -1.5))), 0);

    uint side = objects[object].albedo_side;
    uvec2 texel = min(uvec2(uv * side), side - 1);
    vec3 albedo = unpackUnorm4x8(objects[object].albedo.texels[texel.y * side + texel.x]).rgb;
    float tile = texture(tiles, 0.5 * (abs(normal.y) > 0.7 ? world.xz : world.xy)).r;

    colour = vec4(albedo * light * (objects[object].spin == 0 ? tile : 1), 1);
    depth = to_view(world).z;
}
