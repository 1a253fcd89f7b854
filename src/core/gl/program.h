/* Compiling a compute program. */
#ifndef GLTAP_GL_PROGRAM_H
#define GLTAP_GL_PROGRAM_H

#include "core/gl/driver.h"

enum { PROGRAM_LOG_SIZE = 256 };

/* Joins the texts into one shader. If the driver rejects it, the result is still GLTAP_OK:
 * `*program` is then 0, and `log` has the first line of what the driver said. */
gltap_status gltap_program_compile(const GladGLContext *gl, const char *const *texts, int count,
                                   GLuint *program, char log[PROGRAM_LOG_SIZE]);

#endif
