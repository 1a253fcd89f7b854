/* When a file flashes and when it beeps, as ffmpeg decodes it. */
#ifndef TEST_RECORD_LISTEN_H
#define TEST_RECORD_LISTEN_H

#include "clip.h"

enum { MOST_EVENTS = 64 };

struct events {
    int count;
    double seconds[MOST_EVENTS];
};

struct heard {
    char codec[16];
    int rate, channels;
    size_t count;         /* in each channel */
    const float *samples; /* interleaved */
    /* Samples are timed by counting from the first, as a player plays them. */
    double start, end;
    double picture_start;
    struct events flashes, beeps; /* beeps of the first channel */
};

/* Any complaint of ffmpeg's fails the test. The result lasts until the next call. */
const struct heard *listen_to(const char *path);

/* Fails the test unless there are `count` flashes, each within 30 ms of its beep. Returns the
 * greatest distance, in seconds. */
double listen_in_step(const struct heard *heard, int count);

/* White for frame 1, and black for frame 0. */
painter listen_flash;

/* A 1 kHz tone at half of full scale, which begins at its peak. */
float listen_beep(double seconds);

#endif
