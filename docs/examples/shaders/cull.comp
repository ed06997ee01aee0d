// Appends a draw for each object that is on the screen, and not behind what the last frame drew.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "scene.glsl"

layout(local_size_x = 64) in;

struct Draw {
    uint index_count;
    uint instance_count;
    uint first_index;
    int first_vertex;
    uint first_instance;
};

layout(binding = 2, std430) writeonly buffer Draws { Draw draws[]; };
layout(binding = 3, std430) buffer Count { uint draw_count; };
layout(binding = 5) uniform sampler2D pyramid;

bool is_visible(vec3 centre, float radius) {
    vec3 low = centre - radius;
    vec3 high = centre + radius;
    if (low.z < near) return high.z > near;
    vec2 from = 0.5 + 0.5 * frame.focal_length * min(low.xy / low.z, low.xy / high.z);
    vec2 to = 0.5 + 0.5 * frame.focal_length * max(high.xy / low.z, high.xy / high.z);
    if (max(from.x, from.y) > 1 || min(to.x, to.y) < 0) return false;

    // At this level, four texels cover the bounds.
    ivec2 size = textureSize(pyramid, 0);
    ivec4 box = clamp(ivec4(vec4(from, to) * size.xyxy), ivec4(0), size.xyxy - 1);
    int level = min(findMSB(max(box.z - box.x, box.w - box.y)) + 1, textureQueryLevels(pyramid) - 1);
    box >>= level;
    return low.z <= max(max(texelFetch(pyramid, box.xy, level).r, texelFetch(pyramid, box.zy, level).r),
                        max(texelFetch(pyramid, box.xw, level).r, texelFetch(pyramid, box.zw, level).r));
}

void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index >= frame.object_count || !is_visible(to_view(objects[index].centre), objects[index].radius)) return;
    draws[atomicAdd(draw_count, 1)] =
        Draw(objects[index].index_count, 1, objects[index].first_index, objects[index].first_vertex, index);
}
