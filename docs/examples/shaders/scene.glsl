// The layouts match gpu_data.hpp.
#extension GL_EXT_buffer_reference : require

layout(buffer_reference, std430, buffer_reference_align = 4) readonly buffer Albedo { uint texels[]; };

struct Object {
    vec3 centre;
    float radius;
    Albedo albedo;
    uint albedo_side;
    float spin;
    uint index_count;
    uint first_index;
    int first_vertex;
};

layout(binding = 0) uniform Frame {
    vec3 eye;
    float pitch;
    vec2 focal_length;
    float time;
    uint object_count;
} frame;

layout(binding = 1, std430) readonly buffer Scene { Object objects[]; };

const float near = 0.5;

mat2 rotation(float angle) { return mat2(cos(angle), sin(angle), -sin(angle), cos(angle)); }

// x is right, y down, and z ahead.
vec3 to_view(vec3 world) {
    vec3 view = (world - frame.eye) * vec3(1, -1, 1);
    view.yz = rotation(frame.pitch) * view.yz;
    return view;
}
