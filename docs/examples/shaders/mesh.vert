#version 460
#extension GL_GOOGLE_include_directive : require
#include "scene.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec2 vertex_uv;

layout(location = 0) out vec3 world;
layout(location = 1) out vec2 uv;
layout(location = 2) flat out int object;

void main() {
    object = gl_InstanceIndex;
    uv = vertex_uv;
    world = position;
    world.xz = rotation(objects[object].spin * frame.time) * world.xz;
    world += objects[object].centre;
    vec3 view = to_view(world);
    gl_Position = vec4(view.xy * frame.focal_length, view.z - near, view.z);
}
