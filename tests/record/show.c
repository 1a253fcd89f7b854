#include "show.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { AUDIO_RATE = 48000, FRAME_SAMPLES = AUDIO_RATE / SHOW_RATE, BEEP_FRAME = 15 };

static int next_number;

void show_open(struct clip *clip, const char *path, gltap_record_config config, int side) {
    judge_skip_without_ffmpeg();
    const char *const *options = OPTIONS("g=15", "sc_threshold=0", "preset=veryfast", "crf=12");
    if (!config.encoder && !config.encoder_options)
        config.encoder_options = options;
    config.clock = GLTAP_CLOCK_OFFLINE;
    config.rate_numerator = SHOW_RATE;
    config.audio_rate = AUDIO_RATE;
    config.audio_channels = 1;
    next_number = 0;
    clip_open(clip, path, config, side, side);
}

void show_write(struct clip *clip, int count) {
    for (; count > 0; count--, next_number++) {
        const int place = next_number % SHOW_RATE;
        float samples[FRAME_SAMPLES] = {0};
        for (int i = 0; i < FRAME_SAMPLES && place >= BEEP_FRAME && place <= 20; i++)
            samples[i] = (float)sin(2 * M_PI * 900 * i / AUDIO_RATE) / 2;
        const gltap_audio audio = {.samples = samples, .count = FRAME_SAMPLES};
        assert_ok(gltap_writer_audio(clip->writer, &audio));
        assert_ok(clip_write(clip, next_number, 0));
    }
}

gltap_record_stats show_stats(const struct clip *clip) {
    gltap_record_stats stats;
    assert_ok(gltap_writer_get_stats(clip->writer, &stats));
    return stats;
}

int show_number(const struct decoded *decoded, int frame) {
    const uint8_t *pixel = decoded->bytes + (size_t)frame * decoded->width * decoded->height * 4;
    return (int)(lround((pixel[0] - 16) / 30.) + 8 * lround((pixel[1] - 16) / 30.) +
                 64 * lround((200 - pixel[2]) / 40.));
}

static void judge_beeps(const char *path, int first, int count) {
    const child *run = child_run(0,
                                 "ffprobe -v error -select_streams v -read_intervals %%+#1 "
                                 "-show_entries packet=pts_time,flags -of default=nw=1 'file:%s'",
                                 path);
    child_said(run, "flags=K");
    const double start = strtod(child_said(run, "pts_time="), NULL);
    run = child_run(
        0,
        "ffmpeg -nostdin -nostats -copyts -i 'file:%s' -vn -af silencedetect=0.1:d=0.1 -f "
        "null - 2>&1 | grep -o 'silence_end: [0-9.]*'",
        path);
    /* A beep needs silence before it to be found. */
    for (int frame = 6; frame < count - 6; frame++) {
        if ((first + frame) % SHOW_RATE != BEEP_FRAME)
            continue;
        const double wanted = start + (double)frame / SHOW_RATE;
        bool found = false;
        for (const char *at = run->output; (at = strchr(at, ':')); at++)
            found |= fabs(strtod(at + 1, NULL) - wanted) < 0.030;
        if (!found)
            fail_msg("%s has no beep at %.3f s, only %s", path, wanted, run->output);
    }
}

int show_judge(const char *path, int *first) {
    const struct decoded decoded = judge_rgba(path);
    assert_true(decoded.count > 0);
    *first = show_number(&decoded, 0);
    for (int frame = 0; frame < decoded.count; frame++)
        judge_number(&decoded, frame, *first + frame);
    judge_beeps(path, *first, decoded.count);
    return decoded.count;
}
