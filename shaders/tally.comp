// Ends a delta transfer: stamps the frame, says how many words were sent, and resets that count.

layout(std430, binding = BINDING_OUTPUT) writeonly restrict buffer Frame { uvec4 frame_words[]; };
layout(std430, binding = BINDING_MIRROR) restrict buffer Mirror { uvec4 mirror_words[]; };

void main() {
    if (gl_LocalInvocationIndex == 0u) {
        frame_words[first_word + trailer_word] = uvec4(serial, mirror_words[trailer_word].y, 0u, 0u);
        mirror_words[trailer_word] = uvec4(0u);
    }
}
