// What every pass is told. src/core/snapshot/pass.c fills this in. shaders.c, beside it, puts the
// version and the constants in capitals before this text.
precision highp float;
precision highp int;

layout(local_size_x = 32, local_size_y = GROUP_HEIGHT) in;

// One array, so that one call sets it however much of it a variant uses.
layout(location = 0) uniform ivec4 parameters[14];
#define source_origin parameters[0].xyz
#define source_top_down (parameters[0].w != 0)
#define source_size parameters[1].xy
#define source_stride parameters[1].z
#define last_channel_mask uint(parameters[1].w)
#define source_bits parameters[2]
#define picture_origin parameters[3].xy
#define picture_size parameters[3].zw
#define frame_size parameters[4].xy
#define frame_layers parameters[4].z
#define frame_bottom_up (parameters[4].w != 0)
// Offset, stride, bytes in a row and rows; all zero for a plane that the format lacks.
#define plane_layout(plane) parameters[5 + (plane)]
#define yuv_weights(component) intBitsToFloat(parameters[8 + (component)])
#define first_word parameters[11].x
#define trailer_word parameters[11].y
#define serial uint(parameters[11].z)
#define opaque (parameters[11].w != 0)
#define mirrored (parameters[12].x != 0)
#define interval_count parameters[12].y
#define interval_words parameters[12].z
#define header_bytes parameters[12].w
// The planes stay bits, since a GPU need not have infinity.
#define near_plane_bits uint(parameters[13].x)
#define far_plane_bits uint(parameters[13].y)
#define near_over_far intBitsToFloat(parameters[13].z)
#define depth_reversed (parameters[13].w != 0)

// Rows of groups go on in z, since one dimension may hold as few as 65535.
int group_row() {
    return int(gl_WorkGroupID.z * gl_NumWorkGroups.y + gl_WorkGroupID.y);
}

// This invocation's column and row.
ivec2 invocation_place() {
#if ACCESS == ACCESS_BUFFER
    uvec2 local = gl_LocalInvocationID.xy;
#else
    // A texture unit serves four neighbouring invocations at once only if they read from one tile.
    // Side by side, their pixels would lie a word apart; one above another, they touch.
    uvec2 local = uvec2(gl_LocalInvocationIndex / 4u, gl_LocalInvocationIndex % 4u);
#endif
    uvec2 group = uvec2(gl_WorkGroupID.x, group_row());
    return ivec2(group * gl_WorkGroupSize.xy + local);
}
