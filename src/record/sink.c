#include "record/sink.h"

#include <math.h>
#include <stdio.h>

void gltap_sink_describe(struct sink *sink, const char *encoder, const char *pixel_format) {
    gltap_record_stats *stats = &sink->stats;
    snprintf(stats->container, sizeof stats->container, "%s", sink->settings.container->name);
    snprintf(stats->encoder, sizeof stats->encoder, "%s", encoder);
    snprintf(stats->pixel_format, sizeof stats->pixel_format, "%s", pixel_format);
}

void gltap_sink_reach(struct sink *sink, int64_t time_ns, uint64_t steps) {
    const double span_ns = (double)steps * 1e9 / frames_a_second(&sink->settings.config);
    sink->stats.duration_ns = time_ns + (int64_t)llround(span_ns);
}
