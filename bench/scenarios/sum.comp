// Adds the words of a range to one sum. A workgroup reads 64 KiB.
#version 460
#extension GL_EXT_buffer_reference : require

layout(local_size_x = 128) in;
layout(buffer_reference, std430, buffer_reference_align = 16) readonly buffer Words { uvec4 values[]; };
layout(buffer_reference, std430, buffer_reference_align = 4) buffer Sum { uint value; };
layout(push_constant) uniform Arguments {
    Words words;
    Sum sum;
};

const uint loads_per_invocation = 32;
shared uint group_sum;

void main() {
    if (gl_LocalInvocationIndex == 0) group_sum = 0;
    barrier();
    const uint first = gl_WorkGroupID.x * gl_WorkGroupSize.x * loads_per_invocation + gl_LocalInvocationIndex;
    uvec4 total = uvec4(0);
    for (uint load = 0; load < loads_per_invocation; ++load) total += words.values[first + load * gl_WorkGroupSize.x];
    atomicAdd(group_sum, total.x + total.y + total.z + total.w);
    barrier();
    if (gl_LocalInvocationIndex == 0) atomicAdd(sum.value, group_sum);
}
