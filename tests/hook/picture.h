/* What the recorded programs draw: red, green and blue quarters, and at the bottom right a quarter
 * whose colour holds the frame's number. */
#ifndef TEST_HOOK_PICTURE_H
#define TEST_HOOK_PICTURE_H

#include <stdint.h>

typedef void (*gl_function)(void);

void picture_draw(gl_function (*find)(const char *name), int width, int height, int number);

/* The number of a picture of RGB or RGBA bytes, top row first; -1 if any pixel is wrong. */
int picture_read(const uint8_t *pixels, int width, int height, int channels);

#endif
