#include "recording.h"

#include "tools/common/drops.h"
#include "tools/common/graphics.h"

#include <inttypes.h>
#include <string.h>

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
    };
    return gltap_record_open(arguments->out, &config, &recording->recorder);
}

gltap_status recording_submit(const struct recording *recording, gltap_source source) {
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
