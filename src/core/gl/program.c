#include "core/gl/program.h"

#include <string.h>

gltap_status gltap_program_compile(const GladGLContext *gl, const char *const *texts, int count,
                                   GLuint *program, char log[PROGRAM_LOG_SIZE]) {
    GLuint shader = gl->CreateShader(GL_COMPUTE_SHADER);
    *program = shader ? gl->CreateProgram() : 0;
    if (!*program) {
        gl->DeleteShader(shader);
        return FAIL(GLTAP_ERR_MEMORY, "GL cannot create a program; it is out of memory");
    }
    GLint done = GL_FALSE;
    gl->ShaderSource(shader, count, texts, NULL);
    gl->CompileShader(shader);
    gl->GetShaderiv(shader, GL_COMPILE_STATUS, &done);
    if (done) {
        gl->AttachShader(*program, shader);
        gl->LinkProgram(*program);
        gl->DetachShader(*program, shader);
        gl->GetProgramiv(*program, GL_LINK_STATUS, &done);
        if (!done)
            gl->GetProgramInfoLog(*program, PROGRAM_LOG_SIZE, NULL, log);
    } else {
        gl->GetShaderInfoLog(shader, PROGRAM_LOG_SIZE, NULL, log);
    }
    gl->DeleteShader(shader);
    if (!done) {
        gl->DeleteProgram(*program);
        *program = 0;
        log[strcspn(log, "\n")] = '\0';
    }
    return GLTAP_OK;
}
