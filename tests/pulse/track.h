/* The sound of out.mkv, as ffmpeg decodes it. */
#ifndef TEST_PULSE_TRACK_H
#define TEST_PULSE_TRACK_H

enum { TRACK_RATE = 48000 };

struct track {
    double start; /* in seconds, on the file's clock */
    int count;
    float *samples; /* the left channel */
};

/* Fails the test unless it decodes. The result lasts until the next call. */
const struct track *track_decode(void);

/* For how many seconds both tones sound at once, each with an amplitude between `least` and `most`.
 * They may be the same tone. */
double track_tones(const struct track *track, int hertz, int other_hertz, double least,
                   double most);

/* When a sample first passes `level` between two times, or -1. */
double track_onset(const struct track *track, double from, double to, double level);

#endif
