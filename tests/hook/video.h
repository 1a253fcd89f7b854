/* A recorded file, as ffmpeg and ffprobe see it. */
#ifndef TEST_HOOK_VIDEO_H
#define TEST_HOOK_VIDEO_H

#include "demo/child.h"

#include <stdint.h>

/* Records exactly what is drawn into out.mkv. The program follows. */
#define RECORD "gltap record --overwrite --lossless -o out.mkv "
#define GLX_SUBJECT "hook-linked glXSwapBuffers usual "
#define EGL_SUBJECT "hook-loaded eglSwapBuffers usual "

struct video {
    int width, height, frames;
    int repeats;     /* of a still picture, a tenth of a second or more later; not in `frames` */
    double seconds;  /* of the last frame or repeat */
    uint8_t *pixels; /* RGB */
};

/* Fails the test unless the file decodes. The result lasts until the next call. */
const struct video *video_decode(const char *path);

const uint8_t *video_pixel(const struct video *video, int frame, int x, int y);

/* picture_read of one frame. */
int video_number(const struct video *video, int frame);

/* Fails the test unless out.mkv is the pictures 0 to count - 1, and no more. */
void video_expect_count(int count);

/* The number that follows `text` in a command's output. */
long number_after(const child *run, const char *text);

#endif
