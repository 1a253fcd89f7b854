out vec4 result;

void main() {
    result = shade(ivec2(gl_FragCoord.xy));
}
