/* Adds up streams of timed sound, which may come and go, and may run on different clocks. */
#ifndef GLTAP_TOOLS_RECORD_MIXER_H
#define GLTAP_TOOLS_RECORD_MIXER_H

#include <stdbool.h>
#include <stdint.h>

/* A frame is one float for each channel. The room is for devices that buffer seconds of sound. */
enum { MIXER_RATE = 48000, MIXER_CHANNELS = 2, MIXER_ROOM = 4 * MIXER_RATE };

/* One stream's place in the mix. Zero it first. */
struct voice {
    bool placed;
    int64_t next; /* the position of its next frame */
};

/* The mix keeps time with one voice, whose samples therefore pass through untouched. The others
 * gain or lose a frame now and then. Positions count frames from the start. */
struct mixer {
    int64_t origin_ns; /* the time of position 0, which moves as the leader's clock drifts */
    int64_t taken;     /* the first position that is still in the ring */
    int64_t led;       /* how far the leader has come */
    const struct voice *leader; /* only compared, since it may be gone */
    float ring[MIXER_ROOM][MIXER_CHANNELS];
};

int64_t mixer_duration_ns(int64_t frames);

void mixer_begin(struct mixer *mixer, int64_t start_ns);

/* `time_ns` is when the first frame sounded, give or take a few milliseconds. Frames are left out
 * if their place has been taken already, or is more than MIXER_ROOM ahead. */
void mixer_add(struct mixer *mixer, struct voice *voice, const float *samples, int frames,
               int64_t time_ns);

/* Takes up to `most` frames that end by `until_ns`, and returns how many. Where no voice played,
 * they are silent. `*time_ns` is that of the first. */
int mixer_take(struct mixer *mixer, int64_t until_ns, float *samples, int most, int64_t *time_ns);

#endif
