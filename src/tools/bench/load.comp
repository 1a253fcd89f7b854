#version 430 core
// Work that keeps the GPU busy and touches next to no memory. Its length is set by the number of
// groups.
layout(local_size_x = 256) in;
layout(std430, binding = 0) writeonly buffer Sink { uint sink; };

void main() {
    uint value = gl_GlobalInvocationID.x + (gl_GlobalInvocationID.y << 18);
    for (uint turn = 0u; turn < 512u; turn++)
        value = (value ^ (value >> 15)) * 0x9e3779b1u + turn;
    // Almost never, but the compiler cannot know.
    if (value == 1u)
        sink = value;
}
