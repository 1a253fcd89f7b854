#include "tools/record/summary.h"

#include "platform/renderer.h"
#include "tools/common/drops.h"
#include "tools/record/stream_notes.h"

#include <err.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <string.h>

/* Numbered files go by the names of the first and the last. */
static text name_files(const struct recording *recording) {
    const char *path = recording->request->video_path;
    const uint64_t count = recording->encoder.stats.written;
    char first[PATH_MAX], last[PATH_MAX];
    text names = {0};
    if (!recording->numbered || !count ||
        gltap_record_numbered_path(path, 0, first, sizeof first) != GLTAP_OK ||
        gltap_record_numbered_path(path, count - 1, last, sizeof last) != GLTAP_OK)
        text_add(&names, "%s", path);
    else if (strcmp(first, last) == 0)
        text_add(&names, "%s", first);
    else
        text_add(&names, "%s to %s", first, last);
    return names;
}

static void describe_file(const struct recording *recording) {
    const gltap_record_stats *stats = &recording->encoder.stats;
    const text path = name_files(recording);
    fprintf(stderr, "file     %s: %" PRIu64 " frames, %.2f s, %dx%d %s %s, %.1f MB", path.bytes,
            stats->written + stats->repeated, (double)stats->duration_ns / 1e9, stats->width,
            stats->height, stats->encoder, stats->pixel_format, (double)stats->bytes / 1e6);
    if (stats->repeated || stats->left_out)
        fprintf(stderr, " (%" PRIu64 " repeated and %" PRIu64 " left out, to keep time%s)",
                stats->repeated, stats->left_out, recording->uncounted ? " or in a pause" : "");
    fputc('\n', stderr);
}

static void describe_outputs(const struct recording *recording) {
    if (recording->request->video_path)
        describe_file(recording);
    if (recording->request->video.stream_url)
        stream_notes_summarise(&recording->encoder.stats);
    replays_summarise(&recording->replays);
}

static void explain_drops(const struct recording *recording) {
    const struct frame_log *frame_log = &recording->frame_log;
    const gltap_record_config *video = &recording->request->video;
    const double seconds = (double)(frame_log->last.submit_ns - recording->first_ns) / 1e9;
    const struct drop_evidence evidence = {
        .stats = &recording->encoder.stats,
        .dropped = frame_log->dropped - recording->refused,
        .frames_a_second = (double)frame_log->last.number / fmax(seconds, 1e-3),
        .format = frame_log->format,
        .converted_on_cpu = recording->receiver.channel->converts_on_cpu,
        .software = gltap_renderer_is_software(frame_log->renderer.bytes),
        .beyond_jpeg = video->lossless || video->ten_bit || video->alpha,
    };
    drops_explain(stderr, FRAME_LOG_LABEL_WIDTH, &evidence);
}

void summary_print(const struct recording *recording) {
    if (recording->receiver.refused)
        warnx("%" PRIu64 " reports made no sense: the program has written over the shared memory",
              recording->receiver.refused);
    if (recording->frame_log.frames) {
        frame_log_summarise(&recording->frame_log, recording->lost);
        window_notes_summarise(&recording->window_notes, &recording->receiver);
        if (recording->has_file && !recording->encoder.failed) {
            describe_outputs(recording);
            pulse_summarise(recording->pulse, &recording->encoder.stats);
            explain_drops(recording);
        }
    } else if (recording->complaints || recording->receiver.refused) {
        warnx("nothing was captured");
    } else if (recording->was_paused && recording->receiver.channel->takeover_count) {
        warnx("nothing was captured: the recording was paused at each swap");
    } else {
        window_notes_explain_silence(&recording->receiver, "nothing was captured");
    }
}
