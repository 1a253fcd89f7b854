/* stb_image_write, kept private so that it cannot clash with an application's own copy. */
#ifndef GLTAP_RECORD_PNG_H
#define GLTAP_RECORD_PNG_H

#include <stdbool.h>

/* Gives `take` the whole file at once. False if memory runs out. */
bool gltap_png_encode(void (*take)(void *user, void *bytes, int size), void *user, int width,
                      int height, int channels, const void *pixels, int stride);

#endif
