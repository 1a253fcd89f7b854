#include "recording.h"

#include <inttypes.h>
#include <string.h>

/* The recorder needs `pts` for the time, so the number travels in `tag`. */
static void on_frame(const gltap_frame *frame, void *user) {
    recording *film = user;
    gltap_frame numbered = *frame;
    numbered.pts = (int64_t)frame->tag;
    numbered.tag = FRAME_COUNTED;
    film->format = frame->format;
    consumer_take(&numbered, film->sink);
}

gltap_status recording_open(recording *film, const arguments *asked, gltap_config tap) {
    *film = (recording){.asked = asked, .sink = tap.user};
    tap.on_frame = on_frame;
    tap.user = film;
    const bool paced = asked->fps > 0;
    const gltap_record_config config = {
        .encoder = asked->encoder,
        .clock = paced ? GLTAP_CLOCK_LIVE : GLTAP_CLOCK_OFFLINE,
        .rate_numerator = paced ? asked->rate.numerator : 0,
        .rate_denominator = paced ? asked->rate.denominator : 0,
        .lossless = asked->lossless,
        .overwrite = asked->overwrite,
        /* The animation's own time, so that it plays at its speed however slowly it was drawn. */
        .use_pts = paced,
        .tap = &tap,
    };
    return gltap_record_open(asked->out, &config, &film->recorder);
}

gltap_status recording_submit(const recording *film, gltap_source source) {
    source.tag = (uint64_t)source.pts;
    if (film->asked->fps > 0)
        source.pts = (int64_t)((double)source.pts * 1e9 / film->asked->fps);
    return gltap_record_submit(film->recorder, &source);
}

gltap_status recording_close(recording *film) {
    if (!film->recorder)
        return GLTAP_OK;
    if (gltap_record_get_stats(film->recorder, &film->stats) == GLTAP_OK)
        snprintf(film->reason, sizeof film->reason, "%s", film->stats.tap.reason);
    gltap_status status = gltap_record_close(film->recorder, &film->stats);
    film->recorder = NULL;
    film->stats.tap.reason = film->reason;
    return status;
}

void recording_summarise(const recording *film, FILE *report) {
    const gltap_record_stats *stats = &film->stats;
    fprintf(report, "file      %s: %s, %s, %dx%d %s, %" PRIu64 " frames",
            strcmp(film->asked->out, "-") == 0 ? "standard output" : film->asked->out,
            stats->container, stats->encoder, stats->width, stats->height, stats->pixel_format,
            stats->written);
    if (stats->repeated)
        fprintf(report, " and %" PRIu64 " repeats", stats->repeated);
    fprintf(report, ", %.2f s, %.1f MB\n", (double)stats->duration_ns / 1e9,
            (double)stats->bytes / 1e6);
}
