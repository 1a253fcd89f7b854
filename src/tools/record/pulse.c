#include "tools/record/pulse.h"

#include "platform/system.h"
#include "tools/record/frame_log.h"
#include "tools/record/pulse_search.h"

#include <err.h>
#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define ANSWER_NS (5 * SECOND) /* the server's time to let us in */
#define TURN_NS (20 * MILLISECOND)
/* The mix is held back for at least this long, so that a new stream can join it from its start.
 * It waits up to the longer time for a stream that is late, or that has been paused. */
#define LEAST_HOLD_NS (100 * MILLISECOND)
#define MOST_HOLD_NS (400 * MILLISECOND)

enum { BLOCK_FRAMES = MIXER_RATE / 50 };

struct pulse {
    pa_mainloop *loop;
    pa_context *context;
    struct pulse_search search;
    const _Atomic int *cancel;
    gltap_writer *writer;
    struct thread thread;
    _Atomic int64_t stop_ns;
    _Atomic int64_t lost_ns; /* when the server went, or 0 */
    bool told_of_loss;
    int64_t start_ns;
    _Atomic int64_t from_ns, until_ns; /* the stretch that is being recorded */
    float peak;
    bool heard; /* there was sound, if only in a pause */
    text error; /* of the thread or the writer */
    struct mixer mixer;
};

static void turn(struct pulse *pulse) {
    if (pa_mainloop_prepare(pulse->loop, TURN_NS / MICROSECOND) >= 0 &&
        pa_mainloop_poll(pulse->loop) >= 0)
        pa_mainloop_dispatch(pulse->loop);
}

/* ---- Opening ---- */

/* libpulse does not close its shared memory on exec, so the program would inherit that. */
static pa_context *make_context(pa_mainloop *loop) {
    pa_proplist *properties = pa_proplist_new();
    pa_proplist_sets(properties, PA_PROP_CONTEXT_FORCE_DISABLE_SHM, "yes");
    pa_context *context =
        pa_context_new_with_proplist(pa_mainloop_get_api(loop), "gltap", properties);
    pa_proplist_free(properties);
    return context;
}

static bool is_connected(const struct pulse *pulse) {
    return pa_context_get_state(pulse->context) == PA_CONTEXT_READY;
}

static bool has_read_lists(const struct pulse *pulse) {
    return !pulse->search.under_way;
}

static bool has_answer_on_source(const struct pulse *pulse) {
    const pa_stream *stream = pulse->search.source.stream;
    return !stream || pa_stream_get_state(stream) != PA_STREAM_CREATING;
}

static bool await(struct pulse *pulse, bool (*has_come)(const struct pulse *)) {
    const int64_t deadline = gltap_deadline(ANSWER_NS);
    while (!has_come(pulse)) {
        if (*pulse->cancel)
            return false;
        const bool good = PA_CONTEXT_IS_GOOD(pa_context_get_state(pulse->context));
        if (!good || gltap_now_ns() > deadline) {
            warnx("--audio: no sound server answers (%s); start PulseAudio, or PipeWire with "
                  "pipewire-pulse, or leave --audio out",
                  pa_strerror(good ? PA_ERR_TIMEOUT : pa_context_errno(pulse->context)));
            return false;
        }
        turn(pulse);
    }
    return true;
}

static bool check_source(const struct pulse *pulse) {
    const struct pulse_search *search = &pulse->search;
    if (search->source.stream && !pulse_input_has_ended(&search->source))
        return true;
    text problem = {0};
    if (!search->source_missing)
        text_add(&problem, "the sound server will not record that source (%s)",
                 pa_strerror(pa_context_errno(pulse->context)));
    else if (search->source_name)
        text_add(&problem, "there is no source '%s'", search->source_name);
    else
        text_add(&problem, "the sound server has no output for 'desktop' to record");
    warnx("--audio: %s; the choices are program, desktop%s%s", problem.bytes,
          *search->sources.bytes ? ", " : "", search->sources.bytes);
    return false;
}

static bool connect_to_server(struct pulse *pulse, const char *what) {
    /* A failure shows in the context's state. */
    pa_context_connect(pulse->context, NULL, PA_CONTEXT_NOAUTOSPAWN, NULL);
    if (!await(pulse, is_connected))
        return false;
    struct pulse_search *search = &pulse->search;
    search->context = pulse->context;
    search->mixer = &pulse->mixer;
    search->program = strcasecmp(what, "program") == 0;
    search->source_name = search->program || strcasecmp(what, "desktop") == 0 ? NULL : what;
    mixer_begin(&pulse->mixer, gltap_now_ns());
    pulse_search_begin(search);
    return await(pulse, has_read_lists) && await(pulse, has_answer_on_source) &&
           (search->program || check_source(pulse));
}

struct pulse *pulse_open(const char *what, const _Atomic int *cancel) {
    struct pulse *pulse = calloc(1, sizeof *pulse);
    if (pulse) {
        pulse->cancel = cancel;
        pulse->loop = pa_mainloop_new();
    }
    if (pulse && pulse->loop)
        pulse->context = make_context(pulse->loop);
    if (!pulse || !pulse->context)
        warn("--audio: cannot set up libpulse");
    else if (connect_to_server(pulse, what))
        return pulse;
    pulse_close(pulse);
    return NULL;
}

/* ---- Running ---- */

static void feed_writer(struct pulse *pulse, int64_t until_ns) {
    float samples[BLOCK_FRAMES * MIXER_CHANNELS];
    gltap_audio block = {.samples = samples, .timed = true};
    while ((block.count = (size_t)mixer_take(&pulse->mixer, until_ns, samples, BLOCK_FRAMES,
                                             &block.time_ns))) {
        float peak = 0;
        for (size_t i = 0; i < block.count * MIXER_CHANNELS; i++)
            peak = fmaxf(peak, fabsf(samples[i]));
        pulse->heard |= peak > 0;
        if (block.time_ns < pulse->until_ns && block.time_ns >= pulse->from_ns)
            pulse->peak = fmaxf(pulse->peak, peak);
        if (gltap_writer_audio(pulse->writer, &block) < GLTAP_OK && !*pulse->error.bytes)
            text_add(&pulse->error, "%s", gltap_last_error());
    }
}

static int64_t earlier(int64_t one_ns, int64_t other_ns) {
    return one_ns < other_ns ? one_ns : other_ns;
}

/* The time up to which the mix has all the sound that it will wait for. */
static int64_t complete_ns(const struct pulse *pulse) {
    const int64_t now = gltap_now_ns(), reached_ns = pulse_search_reached_ns(&pulse->search);
    const int64_t least_hold_ns = pulse->stop_ns == NEVER ? LEAST_HOLD_NS : 0;
    return earlier(now - least_hold_ns, now - earlier(now - reached_ns, MOST_HOLD_NS));
}

static void record_sound(void *user) {
    struct pulse *pulse = user;
    for (int64_t until_ns = 0; until_ns < pulse->stop_ns;) {
        if (is_connected(pulse)) {
            pulse_search_update(&pulse->search);
        } else if (!pulse->lost_ns) {
            pulse->lost_ns = gltap_now_ns();
            pulse_search_end(&pulse->search);
        }
        turn(pulse);
        until_ns = complete_ns(pulse);
        feed_writer(pulse, earlier(until_ns, pulse->stop_ns));
    }
}

void pulse_start(struct pulse *pulse, gltap_writer *writer, const struct process_tree *tree) {
    if (!pulse)
        return;
    pulse->writer = writer;
    pulse->search.tree = tree;
    pulse->search.stale = true;
    pulse->start_ns = gltap_now_ns();
    pulse->stop_ns = NEVER;
    if (gltap_thread_start(&pulse->thread, "gltap-pulse", record_sound, pulse) != GLTAP_OK)
        text_add(&pulse->error, "its thread would not start");
}

void pulse_set_stretch(struct pulse *pulse, int64_t from_ns, int64_t until_ns) {
    if (!pulse)
        return;
    pulse->from_ns = from_ns;
    pulse->until_ns = until_ns;
}

bool pulse_has_just_lost_server(struct pulse *pulse) {
    if (!pulse || !pulse->lost_ns || pulse->told_of_loss)
        return false;
    pulse->told_of_loss = true;
    return true;
}

void pulse_stop(struct pulse *pulse) {
    if (!pulse)
        return;
    pulse->stop_ns = earlier(pulse->stop_ns, gltap_now_ns());
    gltap_thread_join(&pulse->thread);
}

/* ---- Closing ---- */

static void print_line(const char *label, const text *line) {
    fprintf(stderr, "%-*s%s\n", FRAME_LOG_LABEL_WIDTH, label, line->bytes);
}

static text explain_losses(const struct pulse *pulse, const gltap_record_stats *stats) {
    const struct pulse_search *search = &pulse->search;
    text line = {0};
    if (*pulse->error.bytes)
        text_add(&line, "the sound failed: %s", pulse->error.bytes);
    else if (pulse->lost_ns)
        text_add(&line, "the sound server went away %.1f s into the run, so the rest is silent",
                 (double)(pulse->lost_ns - pulse->start_ns) / 1e9);
    else if (search->refusal != PA_OK)
        text_add(&line, "the sound server would not record some of it (%s)",
                 pa_strerror(search->refusal));
    else if (!search->program && search->source_missing)
        text_add(&line, "the source went away, so the rest is silent");
    else if (search->crowded)
        text_add(&line, "the program played too many streams at once; %d are mixed at most",
                 PULSE_MOST_STREAMS);
    else if (stats->audio_dropped)
        text_add(&line, "%.2f s came too late or too fast for the encoder, and was left out",
                 (double)stats->audio_dropped / MIXER_RATE);
    else if (search->program && !pulse->heard)
        text_add(&line, "the program played nothing through the sound server. If another process "
                        "plays for it, use --audio desktop");
    return line;
}

void pulse_summarise(const struct pulse *pulse, const gltap_record_stats *stats) {
    if (!pulse)
        return;
    const struct pulse_search *search = &pulse->search;
    const char *device = search->source_name ? search->source_name : "desktop";
    text line = {0};
    text_add(&line, "%s: %.2f s, ", search->program ? "program" : device,
             (double)stats->audio_written / MIXER_RATE);
    if (pulse->peak > 0)
        text_add(&line, "peak %.1f dBFS", 20 * log10((double)pulse->peak));
    else
        text_add(&line, "silent");
    print_line("sound", &line);
    line = explain_losses(pulse, stats);
    if (*line.bytes)
        print_line("", &line);
}

void pulse_close(struct pulse *pulse) {
    if (!pulse)
        return;
    pulse_stop(pulse);
    pulse_search_end(&pulse->search);
    if (pulse->context) {
        pa_context_disconnect(pulse->context);
        pa_context_unref(pulse->context);
    }
    if (pulse->loop)
        pa_mainloop_free(pulse->loop);
    free(pulse);
}
