// One level of the Hi-Z pyramid: the farthest of each four depths.
#version 460

layout(local_size_x = 8, local_size_y = 8) in;
layout(set = 1, binding = 0, r32f) uniform readonly image2D finer;
layout(set = 1, binding = 1, r32f) uniform writeonly image2D coarser;

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(texel, imageSize(coarser)))) return;
    float farthest = 0;
    for (int corner = 0; corner < 4; ++corner)
        farthest = max(farthest, imageLoad(finer, 2 * texel + ivec2(corner & 1, corner >> 1)).r);
    imageStore(coarser, texel, vec4(farthest));
}
