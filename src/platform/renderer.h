/* What the name of a GL renderer tells. */
#ifndef GLTAP_PLATFORM_RENDERER_H
#define GLTAP_PLATFORM_RENDERER_H

#include <stdbool.h>

/* Whether a GL_RENDERER string names one that draws on the CPU. NULL names none. */
bool gltap_renderer_is_software(const char *renderer);

#endif
