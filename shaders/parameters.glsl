// What every pass is told. src/core/snapshot/pass.c fills this in. shaders.c, beside it, puts the
// version and the constants in capitals before this text.
precision highp float;
precision highp int;

layout(local_size_x = 32, local_size_y = GROUP_HEIGHT) in;

// One array, so that one call sets it however much of it a variant uses.
layout(location = 0) uniform ivec4 parameters[14];
#if HIDES_UNIFORMS
// It adds nothing, but the driver cannot know that, and so builds no shader for these very values.
#define parameter(index) (parameters[index] | int(gl_NumWorkGroups.x == 0u))
#else
#define parameter(index) parameters[index]
#endif
#define source_origin parameter(0).xyz
#define source_top_down (parameter(0).w != 0)
#define source_size parameter(1).xy
#define source_stride parameter(1).z
#define last_channel_mask uint(parameter(1).w)
#define source_bits parameter(2)
#define picture_origin parameter(3).xy
#define picture_size parameter(3).zw
#define frame_size parameter(4).xy
#define frame_layers parameter(4).z
#define frame_bottom_up (parameter(4).w != 0)
// Offset, stride, bytes in a row and rows; all zero for a plane that the format lacks.
#define plane_layout(plane) parameter(5 + (plane))
#define yuv_weights(component) intBitsToFloat(parameter(8 + (component)))
#define first_word parameter(11).x
#define trailer_word parameter(11).y
#define serial uint(parameter(11).z)
#define opaque (parameter(11).w != 0)
#define mirrored (parameter(12).x != 0)
#define interval_count parameter(12).y
#define interval_words parameter(12).z
#define header_bytes parameter(12).w
// The planes stay bits, since a GPU need not have infinity.
#define near_plane_bits uint(parameter(13).x)
#define far_plane_bits uint(parameter(13).y)
#define near_over_far intBitsToFloat(parameter(13).z)
#define depth_reversed (parameter(13).w != 0)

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
