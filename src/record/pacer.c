#include "record/pacer.h"

#include "platform/error.h"

#include <math.h>

/* Encoders and muxers hold a picture back until others follow it. Someone who is watching should
 * not wait for that, and a file that is killed should not lack much. */
#define WATCHED_BEAT (SECOND / 10)
#define FILE_BEAT SECOND

static enum pace choose_pace(const struct settings *settings) {
    const enum container_kind kind = settings->container->kind;
    if (has_fixed_step(&settings->config))
        return PACE_COUNTED;
    if (settings->config.constant_rate || kind == CONTAINER_Y4M || kind == CONTAINER_RAW)
        return PACE_CONSTANT;
    return settings->config.cap_rate ? PACE_CAPPED : PACE_FREE;
}

struct timeline_rules gltap_pacer_rules(const struct sink *sink) {
    const gltap_record_config *config = &sink->settings.config;
    struct timeline_rules rules = {.pace = choose_pace(&sink->settings),
                                   .step_ns = 1e9 / frames_a_second(config),
                                   .limit_ns = config->duration_ns,
                                   .most_frames = config->frame_limit};
    if (sink->settings.container->kind == CONTAINER_STILLS)
        return rules;
    const bool watched = !sink->output.file.seekable || config->stream_url || config->replay_ns;
    rules.beat_ns = watched ? WATCHED_BEAT : FILE_BEAT;
    if (rules.pace == PACE_CAPPED && rules.step_ns > (double)rules.beat_ns)
        rules.beat_ns = llround(rules.step_ns);
    return rules;
}

static void count(struct sink *sink, int64_t time_ns, uint64_t *frames) {
    ++*frames;
    if (sink->settings.container->kind == CONTAINER_STILLS) /* which have no times */
        gltap_sink_reach(sink, 0, sink->stats.written + sink->stats.repeated);
    else
        gltap_sink_reach(sink, time_ns, 1);
}

static gltap_status keep_picture(void *user) {
    const struct pacer *pacer = user;
    return pacer->type->keep(pacer->sink, pacer->picture);
}

static gltap_status show_picture(void *user, int64_t time_ns, bool again) {
    const struct pacer *pacer = user;
    struct sink *sink = pacer->sink;
    TRY(pacer->type->show(sink, time_ns));
    count(sink, time_ns, again ? &sink->stats.repeated : &sink->stats.written);
    return GLTAP_OK;
}

static gltap_status write_picture(void *user, int64_t time_ns) {
    const struct pacer *pacer = user;
    pacer->picture->time_ns = time_ns;
    TRY(pacer->type->write(pacer->sink, pacer->picture));
    count(pacer->sink, time_ns, &pacer->sink->stats.written);
    return GLTAP_OK;
}

struct screen gltap_pacer_screen(struct pacer *pacer) {
    return (struct screen){write_picture, keep_picture, show_picture, pacer};
}
