#include "track.h"

#include "demo/child.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

enum { WINDOW = TRACK_RATE / 20, MOST_SAMPLES = 120 * TRACK_RATE };

const struct track *track_decode(void) {
    static float samples[MOST_SAMPLES];
    static struct track track = {.samples = samples};
    const child *run = child_run(0, "ffmpeg -nostdin -v error -xerror -y -i out.mkv -map 0:a "
                                    "-af 'pan=mono|c0=c0' -f f32le out.f32 && ffprobe -v error "
                                    "-select_streams a -show_entries stream out.mkv");
    child_said(run, "sample_rate=48000\nchannels=2\n");
    track.start = strtod(child_said(run, "start_time="), NULL);
    FILE *file = fopen("out.f32", "re");
    assert_non_null(file);
    track.count = (int)fread(samples, sizeof *samples, MOST_SAMPLES, file);
    fclose(file);
    return &track;
}

static double amplitude_at(const float *window, double hertz) {
    double real = 0, imaginary = 0;
    for (int i = 0; i < WINDOW; i++) {
        const double angle = 2 * M_PI * hertz * i / TRACK_RATE;
        /* Hann's taper keeps the ends of other tones from leaking in. It halves the sums. */
        const double sample = (double)window[i] * (1 - cos(2 * M_PI * i / WINDOW)) / 2;
        real += sample * cos(angle);
        imaginary += sample * sin(angle);
    }
    return 4 * hypot(real, imaginary) / WINDOW;
}

/* The writer may change the pitch by half a percent while it follows the sound's clock. */
static bool has_tone(const float *window, int hertz, double least, double most) {
    double amplitude = 0;
    for (int step = -2; step <= 2; step++)
        amplitude = fmax(amplitude, amplitude_at(window, hertz * (1 + 0.002 * step)));
    return amplitude >= least && amplitude <= most;
}

double track_tones(const struct track *track, int hertz, int other_hertz, double least,
                   double most) {
    int windows = 0;
    for (int first = 0; first + WINDOW <= track->count; first += WINDOW)
        windows += has_tone(track->samples + first, hertz, least, most) &&
                   has_tone(track->samples + first, other_hertz, least, most);
    return (double)windows * WINDOW / TRACK_RATE;
}

double track_onset(const struct track *track, double from, double to, double level) {
    for (int i = 0; i < track->count; i++) {
        const double time = track->start + (double)i / TRACK_RATE;
        if (time >= from && time < to && fabs((double)track->samples[i]) > level)
            return time;
    }
    return -1;
}
