/* Blocks that follow each other make a *run*. A run passes through the resampler, which keeps it in
 * step with the recording's clock. The timeline then says where in the file its samples go, and
 * which of them a pause cuts out. Silence fills whatever no run covers. */
#include "record/ffmpeg/audio.h"

#include "platform/error.h"
#include "record/ffmpeg/audio_encoder.h"
#include "record/ffmpeg/status.h"
#include "record/sound.h"
#include "record/sound_drift.h"

#include <math.h>
#include <stdlib.h>

/* On the live clock, samples that are later than this find their place filled with silence. */
#define PATIENCE (500 * MILLISECOND)
/* The picture may end this long before the moment that the timeline has reached. */
#define HELD_BACK (100 * MILLISECOND)
/* Offline, times are exact but for the caller's rounding. */
#define ROUNDING MILLISECOND
/* Long enough to express a millionth, and to outlast the wait for the next correction. */
enum { STRETCH_SECONDS = 1000 };
enum { CHUNK_SAMPLES = 2048 };

struct sound {
    struct sink *sink;
    struct sound_queue *queue;
    bool live;
    struct audio_encoder encoder;
    int rate;             /* the encoder's */
    int64_t end;          /* no sample goes past this */
    int64_t silent, late; /* samples */

    int64_t slip_ns; /* added to the times of blocks that are only counted */
    bool resumed;    /* that allows for the oldest block's pause */

    SwrContext *resampler;
    struct run {
        bool going, in_file;
        int64_t start_ns, resampled;
        struct drift drift;
    } run;
    float chunk[CHUNK_SAMPLES * MAX_CHANNELS];
};

static gltap_status check_resampler(int error) {
    if (error >= 0)
        return GLTAP_OK;
    return FAIL(status_of(error), "FFmpeg cannot resample the sound: %s", av_err2str(error));
}

gltap_status gltap_sound_open(struct sink *sink, struct sound_queue *queue) {
    struct sound *sound = sink->sound = calloc(1, sizeof *sound);
    if (!sound)
        return FAIL(GLTAP_ERR_MEMORY, "out of host memory for the sound");
    sound->sink = sink;
    sound->queue = queue;
    sound->live = sink->settings.config.clock == GLTAP_CLOCK_LIVE;
    TRY(gltap_audio_encoder_open(&sound->encoder, &sink->settings));
    sound->rate = sound->encoder.context->sample_rate;
    const int64_t limit_ns = sink->settings.config.duration_ns;
    sound->end = limit_ns ? ns_to_samples(limit_ns, sound->rate) : INT64_MAX;
    sound->resampler = gltap_audio_resampler(&sound->encoder, queue->rate, AV_SAMPLE_FMT_FLT);
    return check_resampler(sound->resampler ? 0 : AVERROR(ENOMEM));
}

const AVCodecContext *gltap_sound_encoder(const struct sink *sink) {
    return sink->sound ? sink->sound->encoder.context : NULL;
}

void gltap_sound_close(struct sound *sound) {
    if (!sound)
        return;
    swr_free(&sound->resampler);
    gltap_audio_encoder_close(&sound->encoder);
    free(sound);
}

/* ---- From runs to the file ---- */

static gltap_status fill_silence(struct sound *sound, int64_t position) {
    const int64_t count = FFMAX(FFMIN(position, sound->end) - sound->encoder.position, 0);
    sound->silent += count;
    return gltap_audio_encoder_put(&sound->encoder, NULL, count, sound->sink->outputs);
}

static gltap_status put_at(struct sound *sound, int64_t position, const float *samples,
                           int64_t count) {
    struct audio_encoder *encoder = &sound->encoder;
    if (position >= sound->end)
        return GLTAP_OK;
    if (llabs(position - encoder->position) <= 1) /* by rounding */
        position = encoder->position;
    TRY(fill_silence(sound, position));
    const int64_t late = FFMIN(encoder->position - position, count);
    sound->late += late;
    return gltap_audio_encoder_put(encoder, samples + late * encoder->channels,
                                   FFMIN(count - late, sound->end - encoder->position),
                                   sound->sink->outputs);
}

/* The time of the run's sample `index`, after the resampler. */
static int64_t time_in_run(const struct sound *sound, int64_t index) {
    return sound->run.start_ns + samples_to_ns(index, sound->rate);
}

static int64_t time_in_file(const struct sound *sound, int64_t run_ns) {
    int64_t time_ns = FFMAX(run_ns, 0);
    if (!sound->run.in_file)
        gltap_timeline_place(&sound->sink->timeline, run_ns, &time_ns);
    return time_ns;
}

/* Where the file begins, or a pause begins or ends, halving finds the very sample. */
static gltap_status place(struct sound *sound, int64_t index, const float *samples, int count) {
    const int64_t from_ns = time_in_run(sound, index), to_ns = time_in_run(sound, index + count);
    const int64_t time_ns = time_in_file(sound, from_ns);
    const int64_t span_ns = time_in_file(sound, to_ns) - time_ns;
    if (span_ns == to_ns - from_ns)
        return put_at(sound, ns_to_samples(time_ns, sound->rate), samples, count);
    if (span_ns == 0 || count == 1)
        return GLTAP_OK;
    const int half = count / 2;
    TRY(place(sound, index, samples, half));
    return place(sound, index + half, samples + half * sound->encoder.channels, count - half);
}

/* ---- From blocks to runs ---- */

/* NULL takes out what the resampler still holds. */
static gltap_status resample(struct sound *sound, const struct sound_block *block) {
    uint8_t *to = (uint8_t *)sound->chunk;
    const uint8_t *from = block ? (const uint8_t *)block->samples : NULL;
    int given = block ? block->count : 0, made;
    do {
        made = swr_convert(sound->resampler, &to, CHUNK_SAMPLES, block ? &from : NULL, given);
        TRY(check_resampler(made));
        TRY(made ? place(sound, sound->run.resampled, sound->chunk, made) : GLTAP_OK);
        sound->run.resampled += made;
        given = 0;
    } while (made == CHUNK_SAMPLES);
    return GLTAP_OK;
}

static gltap_status set_stretch(struct sound *sound, double stretch) {
    const int distance = STRETCH_SECONDS * sound->rate;
    return check_resampler(
        swr_set_compensation(sound->resampler, (int)lround(stretch * distance), distance));
}

static gltap_status end_run(struct sound *sound) {
    TRY(sound->run.going ? resample(sound, NULL) : GLTAP_OK);
    sound->run.going = false;
    return GLTAP_OK;
}

static gltap_status begin_run(struct sound *sound, int64_t start_ns, bool in_file) {
    TRY(end_run(sound));
    sound->run = (struct run){.going = true, .in_file = in_file, .start_ns = start_ns};
    TRY(check_resampler(swr_init(sound->resampler)));
    /* This makes it resample even between equal rates. To begin that later would click. */
    return sound->live ? set_stretch(sound, 0) : GLTAP_OK;
}

/* The time that the next block has if it joins the run. */
static int64_t run_end(const struct sound *sound) {
    return time_in_run(sound, sound->run.resampled) + swr_get_delay(sound->resampler, SECOND);
}

/* The latest times that the sound may reach, as a moment and in the file. */
struct horizon {
    int64_t moment, time_ns;
};

static int64_t horizon_for(struct horizon horizon, bool in_file) {
    return in_file ? horizon.time_ns : horizon.moment;
}

/* With use_pts, counting does not always keep samples with no time in step. The last picture before
 * a pause lasts one step, however much sound came with it. And on the live clock samples may stop
 * and then come again, too late from then on. Either way they go on from a picture. */
static int64_t slip_of(struct sound *sound, const struct sound_block *block) {
    if (!block->in_file)
        return 0;
    if (block->pause_moment != NEVER && !sound->resumed) {
        int64_t resumed_ns;
        gltap_timeline_place(&sound->sink->timeline, block->pause_moment, &resumed_ns);
        sound->slip_ns = resumed_ns - block->time_ns;
        sound->resumed = true;
    }
    const int64_t written_ns = samples_to_ns(sound->encoder.position, sound->rate);
    if (sound->live && !sound->run.going && block->time_ns + sound->slip_ns < written_ns)
        sound->slip_ns = sound->sink->timeline.reached_ns - block->time_ns;
    return sound->slip_ns;
}

/* Begins another run if the block needs one. `*ready` is false while that cannot be told. */
static gltap_status join_run(struct sound *sound, const struct sound_block *block, int64_t now_ns,
                             bool *ready) {
    const int64_t slip_ns = slip_of(sound, block);
    *ready = true;
    if (!sound->run.going || sound->run.in_file != block->in_file)
        return begin_run(sound, block->time_ns + slip_ns, block->in_file);
    if (block->follows)
        return GLTAP_OK;
    const int64_t counted_ns = run_end(sound) - slip_ns;
    int64_t jump_ns = block->time_ns - counted_ns;
    if (sound->live && !block->in_file)
        *ready = gltap_sound_find_jump(block, sound->queue->rate, counted_ns, now_ns, &jump_ns);
    if (!*ready || llabs(jump_ns) <= ROUNDING)
        return GLTAP_OK;
    return begin_run(sound, counted_ns + slip_ns + jump_ns, block->in_file);
}

static gltap_status follow_drift(struct sound *sound, const struct sound_block *block) {
    double stretch;
    if (!sound->live || block->follows || block->in_file ||
        !gltap_drift_note(&sound->run.drift, block->time_ns, run_end(sound), &stretch))
        return GLTAP_OK;
    return set_stretch(sound, stretch);
}

/* A block waits until all of it has passed, since a pause or the end may yet cut it. */
static gltap_status take_blocks(struct sound *sound, struct horizon horizon) {
    const struct sound_block *block;
    while ((block = sound_queue_peek(sound->queue))) {
        const int64_t now_ns = horizon_for(horizon, block->in_file);
        bool ready;
        TRY(join_run(sound, block, now_ns, &ready));
        if (!ready ||
            run_end(sound) + samples_to_ns(block->count, sound->queue->rate) + HELD_BACK > now_ns)
            return GLTAP_OK;
        TRY(follow_drift(sound, block));
        TRY(resample(sound, block));
        gltap_sound_queue_pop(sound->queue);
        sound->resumed = false;
    }
    return GLTAP_OK;
}

/* Keeps the track going when no samples come, for the sake of a stream or a killed file. */
static gltap_status fill_gap(struct sound *sound, struct horizon horizon) {
    const struct run *run = &sound->run;
    if (run->going && run_end(sound) + PATIENCE < horizon_for(horizon, run->in_file))
        TRY(end_run(sound));
    int64_t time_ns = horizon.time_ns - PATIENCE;
    if (run->going)
        time_ns = FFMIN(time_ns, time_in_file(sound, time_in_run(sound, run->resampled)));
    return fill_silence(sound, ns_to_samples(time_ns, sound->rate));
}

static gltap_status publish(struct sound *sound, gltap_status status) {
    gltap_record_stats *stats = &sound->sink->stats;
    const int given_rate = sound->queue->rate;
    stats->audio_written = (uint64_t)av_rescale(sound->encoder.position, given_rate, sound->rate);
    stats->audio_silence = (uint64_t)av_rescale(sound->silent, given_rate, sound->rate);
    stats->audio_dropped = (uint64_t)av_rescale(sound->late, given_rate, sound->rate);
    return status;
}

static void end_with_picture(struct sound *sound) {
    const int64_t end = ns_to_samples(sound->sink->stats.duration_ns, sound->rate);
    sound->end = FFMAX(end, sound->encoder.position);
}

gltap_status gltap_sound_advance(struct sound *sound, int64_t moment) {
    if (!sound || !sound->sink->stats.written || !gltap_sound_queue_claim(sound->queue))
        return GLTAP_OK;
    struct horizon horizon = {moment, sound->sink->timeline.reached_ns};
    if (gltap_timeline_is_full(&sound->sink->timeline)) {
        end_with_picture(sound);
        if (!sound->live) /* time may stand still from here on, and the queue would only grow */
            horizon = (struct horizon){NEVER, NEVER};
    }
    const gltap_status status = take_blocks(sound, horizon);
    return publish(sound, status == GLTAP_OK && sound->live ? fill_gap(sound, horizon) : status);
}

static gltap_status write_rest(struct sound *sound) {
    end_with_picture(sound);
    TRY(take_blocks(sound, (struct horizon){NEVER, NEVER}));
    TRY(end_run(sound));
    TRY(fill_silence(sound, sound->end));
    return gltap_audio_encoder_drain(&sound->encoder, sound->sink->outputs);
}

gltap_status gltap_sound_finish(struct sound *sound) {
    return sound && sound->sink->stats.written ? publish(sound, write_rest(sound)) : GLTAP_OK;
}
