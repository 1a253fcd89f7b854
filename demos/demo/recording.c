#include "recording.h"

#include "tools/common/drops.h"
#include "tools/common/graphics.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { TONE_RATE = 48000, TONE_HERTZ = 440, OFFLINE_FPS = 60 };

/* The recorder needs `pts` for the time, so the number travels in `tag`. */
static void on_frame(const gltap_frame *frame, void *user) {
    struct recording *recording = user;
    gltap_frame numbered = *frame;
    numbered.pts = (int64_t)frame->tag;
    numbered.tag = FRAME_COUNTED;
    recording->format = frame->format;
    if (!recording->first_ns)
        recording->first_ns = frame->submit_ns;
    else
        recording->frames_a_second =
            (double)frame->index * 1e9 / (double)(frame->submit_ns - recording->first_ns);
    consumer_take(&numbered, recording->consumer);
}

gltap_status recording_open(struct recording *recording, const struct arguments *arguments,
                            gltap_config tap) {
    *recording = (struct recording){.arguments = arguments, .consumer = tap.user};
    tap.on_frame = on_frame;
    tap.user = recording;
    const bool paced = arguments->fps > 0;
    static const char *const full_chroma[] = {"pix_fmt=yuvj444p", NULL};
    const gltap_record_config config = {
        .encoder = arguments->encoder,
        .encoder_options = arguments->format == GLTAP_FORMAT_JPEG444 ? full_chroma : NULL,
        .quality = arguments->quality,
        .clock = paced ? GLTAP_CLOCK_LIVE : GLTAP_CLOCK_OFFLINE,
        .rate_numerator = paced ? arguments->rate.numerator : 0,
        .rate_denominator = paced ? arguments->rate.denominator : 0,
        .lossless = arguments->lossless,
        .overwrite = arguments->overwrite,
        /* The animation's own time, so that it plays at its speed however slowly it was drawn. */
        .use_pts = paced,
        .tap = &tap,
        .audio_rate = arguments->tone ? TONE_RATE : 0,
    };
    return gltap_record_open(arguments->out, &config, &recording->recorder);
}

/* Gives the tone up to the end of a frame. Samples with no time follow on from the first frame. */
static gltap_status give_tone(struct recording *recording, int64_t frame) {
    enum { BLOCK = 1024 };
    const double fps = recording->arguments->fps > 0 ? recording->arguments->fps : OFFLINE_FPS;
    const int64_t end = llround((double)(frame + 1) * TONE_RATE / fps);
    while (recording->tone_count < end) {
        float samples[BLOCK][2];
        gltap_audio audio = {.samples = samples};
        for (; audio.count < BLOCK && recording->tone_count < end; audio.count++) {
            const double turns =
                (double)(recording->tone_count++ % TONE_RATE) * TONE_HERTZ / TONE_RATE;
            samples[audio.count][0] = samples[audio.count][1] = (float)sin(2 * M_PI * turns) / 4;
        }
        const gltap_status status = gltap_record_audio(recording->recorder, &audio);
        if (status < 0)
            return status;
    }
    return GLTAP_OK;
}

gltap_status recording_submit(struct recording *recording, gltap_source source) {
    const gltap_status status =
        recording->arguments->tone ? give_tone(recording, source.pts) : GLTAP_OK;
    if (status != GLTAP_OK)
        return status;
    source.tag = (uint64_t)source.pts;
    if (recording->arguments->fps > 0)
        source.pts = (int64_t)((double)source.pts * 1e9 / recording->arguments->fps);
    return gltap_record_submit(recording->recorder, &source);
}

gltap_status recording_close(struct recording *recording) {
    if (!recording->recorder)
        return GLTAP_OK;
    if (gltap_record_get_stats(recording->recorder, &recording->stats) == GLTAP_OK)
        snprintf(recording->reason, sizeof recording->reason, "%s", recording->stats.tap.reason);
    gltap_status status = gltap_record_close(recording->recorder, &recording->stats);
    recording->recorder = NULL;
    recording->stats.tap.reason = recording->reason;
    return status;
}

void recording_summarise(const struct recording *recording, FILE *report) {
    const gltap_record_stats *stats = &recording->stats;
    fprintf(report, "file      %s: %s, %s, %dx%d %s, %" PRIu64 " frames",
            strcmp(recording->arguments->out, "-") == 0 ? "standard output"
                                                        : recording->arguments->out,
            stats->container, stats->encoder, stats->width, stats->height, stats->pixel_format,
            stats->written);
    if (stats->repeated)
        fprintf(report, " and %" PRIu64 " repeats", stats->repeated);
    fprintf(report, ", %.2f s, %.1f MB\n", (double)stats->duration_ns / 1e9,
            (double)stats->bytes / 1e6);
    if (recording->arguments->tone)
        fprintf(report, "sound     %.2f s, %" PRIu64 " samples dropped\n",
                (double)stats->audio_written / TONE_RATE, stats->audio_dropped);
    const struct drop_evidence evidence = {
        .stats = stats,
        .dropped = stats->tap.dropped,
        .frames_a_second = recording->frames_a_second,
        .format = recording->format,
        .converted_on_cpu = stats->tap.converted_on_cpu > 0,
        .software = graphics_is_software(),
        .beyond_jpeg = recording->arguments->lossless,
        .has_context = true,
    };
    drops_explain(report, (int)strlen("file      "), &evidence);
}
