#include "listen.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void listen_flash(int number, int x, int y, double rgba[4]) {
    (void)x, (void)y;
    rgba[0] = rgba[1] = rgba[2] = number ? 255 : 0;
    rgba[3] = 255;
}

float listen_beep(double seconds) {
    return (float)cos(2000 * M_PI * seconds) / 2;
}

static void add_event(struct events *events, double seconds) {
    assert_true(events->count < MOST_EVENTS);
    events->seconds[events->count++] = seconds;
}

/* Reads the next time from a list that the muxer framecrc wrote. */
static bool next_pts(FILE *list, int64_t *pts) {
    char line[256];
    while (fgets(line, sizeof line, list))
        if (*line != '#') {
            *pts = strtoll(strchr(strchr(line, ',') + 1, ',') + 1, NULL, 10);
            return true;
        }
    return false;
}

static void find_flashes(struct heard *heard) {
    FILE *times = fopen("picture-times", "r"), *levels = fopen("picture", "rb");
    bool lit = false;
    int64_t pts;
    for (int frame = 0; next_pts(times, &pts); frame++) {
        const bool bright = fgetc(levels) > 128;
        if (!frame)
            heard->picture_start = (double)pts / 1e6;
        if (bright && !lit)
            add_event(&heard->flashes, (double)pts / 1e6);
        lit = bright;
    }
    fclose(times);
    fclose(levels);
}

static void find_beeps(struct heard *heard) {
    size_t quiet_from = 0;
    for (size_t i = 0; i < heard->count; i++) {
        if (fabsf(heard->samples[i * heard->channels]) < 0.2F)
            continue;
        if (i >= quiet_from)
            add_event(&heard->beeps, heard->start + (double)i / heard->rate);
        quiet_from = i + heard->rate / 20;
    }
}

static void read_samples(struct heard *heard) {
    static float *samples;
    const size_t size = (size_t)judge_file_size("sound");
    free(samples);
    heard->samples = samples = malloc(size + 1);
    FILE *file = fopen("sound", "rb");
    assert_int_equal(fread(samples, 1, size, file), size);
    fclose(file);
    heard->count = size / sizeof *samples / heard->channels;

    int64_t pts = 0;
    file = fopen("sound-times", "r");
    assert_true(next_pts(file, &pts));
    fclose(file);
    heard->start = (double)pts / heard->rate;
    heard->end = heard->start + (double)heard->count / heard->rate;
}

/* This saves starting ffprobe, which is slow. A WAV file counts its channels at byte 22. */
static void read_format(struct heard *heard) {
    const child *run =
        child_run(0, "cat sound-packets; od -An -j22 -N2 -tu2 sound-head | sed 's/^/channels/'");
    const char *codec = child_said(run, "#codec_id 0: ");
    snprintf(heard->codec, sizeof heard->codec, "%.*s", (int)strcspn(codec, "\n"), codec);
    heard->rate = (int)strtol(child_said(run, "#sample_rate 0:"), NULL, 10);
    heard->channels = (int)strtol(child_said(run, "\nchannels"), NULL, 10);
}

#define PICTURES "-map 0:v -fps_mode passthrough -enc_time_base 1:1000000 -s 1x1 -pix_fmt gray "
#define FIRST_SOUND "-map 0:a -frames:a 1 "

const struct heard *listen_to(const char *path) {
    static struct heard heard;
    const child *run =
        child_run(0,
                  "ffmpeg -nostdin -y -v error -copyts -i 'file:%s' "
                  "-map 0:a -f f32le sound " PICTURES "-f rawvideo picture " PICTURES
                  "-f framecrc picture-times " FIRST_SOUND "-f framecrc sound-times " FIRST_SOUND
                  "-c copy -f framecrc sound-packets " FIRST_SOUND "-f wav sound-head",
                  path);
    assert_string_equal(run->output, "");
    heard = (struct heard){0};
    read_format(&heard);
    read_samples(&heard);
    find_flashes(&heard);
    find_beeps(&heard);
    return &heard;
}

double listen_in_step(const struct heard *heard, int count) {
    assert_int_equal(heard->flashes.count, count);
    assert_int_equal(heard->beeps.count, count);
    double worst = 0;
    for (int i = 0; i < count; i++) {
        const double flash = heard->flashes.seconds[i], beep = heard->beeps.seconds[i];
        if (fabs(flash - beep) > 0.030)
            fail_msg("flash %d is at %.4f s, and its beep at %.4f s", i, flash, beep);
        worst = fmax(worst, fabs(flash - beep));
    }
    return worst;
}
