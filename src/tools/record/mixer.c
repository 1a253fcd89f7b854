#include "tools/record/mixer.h"

#include "platform/system.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A voice that is further than this from its time has had a gap, and is put in its place anew. */
#define JUMP_NS (12 * MILLISECOND)
/* Nearer than this, the difference is noise in the measurement. */
#define SLIP_NS (3 * MILLISECOND)
/* The time that the mix takes to catch up with its leader's clock, which smooths that noise. */
enum { SETTLING_FRAMES = MIXER_RATE / 2 };

int64_t mixer_duration_ns(int64_t frames) {
    return frames / MIXER_RATE * SECOND + frames % MIXER_RATE * SECOND / MIXER_RATE;
}

static int64_t time_of(const struct mixer *mixer, int64_t position) {
    return mixer->origin_ns + mixer_duration_ns(position);
}

static int64_t position_of(const struct mixer *mixer, int64_t time_ns) {
    return llround((double)(time_ns - mixer->origin_ns) / 1e9 * MIXER_RATE);
}

void mixer_begin(struct mixer *mixer, int64_t start_ns) {
    memset(mixer, 0, sizeof *mixer);
    mixer->origin_ns = start_ns;
}

/* How many frames the voice must move forwards, or else backwards, to sound at its time. */
static int64_t align(struct mixer *mixer, const struct voice *voice, int frames, int64_t time_ns) {
    const int64_t error_ns = time_ns - time_of(mixer, voice->next);
    if (llabs(error_ns) > JUMP_NS)
        return position_of(mixer, time_ns) - voice->next;
    if (mixer->leader == voice) {
        mixer->origin_ns += error_ns * frames / (frames + SETTLING_FRAMES);
        return 0;
    }
    return (error_ns > SLIP_NS) - (error_ns < -SLIP_NS);
}

static void add_frame(struct mixer *mixer, int64_t position, const float *frame) {
    if (position < mixer->taken || position >= mixer->taken + MIXER_ROOM)
        return;
    for (int channel = 0; channel < MIXER_CHANNELS; channel++)
        mixer->ring[position % MIXER_ROOM][channel] += frame[channel];
}

void mixer_add(struct mixer *mixer, struct voice *voice, const float *samples, int frames,
               int64_t time_ns) {
    if (frames < 1)
        return;
    if (!voice->placed)
        *voice = (struct voice){.placed = true, .next = position_of(mixer, time_ns)};
    if (mixer->led <= mixer->taken)
        mixer->leader = voice;
    const int64_t shift = align(mixer, voice, frames, time_ns);
    /* A frame of silence would click, so one frame is said twice instead. */
    if (shift == 1)
        add_frame(mixer, voice->next, samples);
    if (shift > 0)
        voice->next += shift;
    for (int64_t frame = shift < 0 ? -shift : 0; frame < frames; frame++)
        add_frame(mixer, voice->next++, samples + frame * MIXER_CHANNELS);
    if (mixer->leader == voice)
        mixer->led = voice->next;
}

int mixer_take(struct mixer *mixer, int64_t until_ns, float *samples, int most, int64_t *time_ns) {
    const int64_t due = position_of(mixer, until_ns) - mixer->taken;
    const int frames = due < 0 ? 0 : due > most ? most : (int)due;
    *time_ns = time_of(mixer, mixer->taken);
    for (int i = 0; i < frames; i++, mixer->taken++) {
        float *frame = mixer->ring[mixer->taken % MIXER_ROOM];
        for (int channel = 0; channel < MIXER_CHANNELS; channel++) {
            *samples++ = fmaxf(-1, fminf(frame[channel], 1));
            frame[channel] = 0;
        }
    }
    return frames;
}
