/* GLAD 2.0 compares its copies of the extensions' names without seeing that it got the memory for
 * them. The build puts this before the loader, which then uses a comparison that notices. */
#ifndef GLTAP_GL_GLAD_COMPARE_H
#define GLTAP_GL_GLAD_COMPARE_H

#include <string.h>

int gltap_glad_compare(const char *copy, const char *name);

#ifdef GLTAP_COMPILING_GLAD
#define strcmp gltap_glad_compare
#endif

#endif
