#include "tools/record/pulse_input.h"

#include "platform/system.h"

/* A server's own idea of the time is as coarse as the pieces that it works in. But it makes those
 * smaller for everyone if we ask for small ones, and that costs CPU time. */
#define FRAGMENT_NS (20 * MILLISECOND)
/* A measurement that is this much later than the one before shows a gap in the sound. */
#define GAP_NS (100 * MILLISECOND)

static const pa_sample_spec format = {PA_SAMPLE_FLOAT32NE, MIXER_RATE, MIXER_CHANNELS};
enum { FRAME_BYTES = MIXER_CHANNELS * sizeof(float) };

/* When the next frame to be read sounded. pa_stream_get_latency has the same sum, but clamps it
 * while a stream is younger than the device's latency. */
static int64_t measure(const pa_timing_info *timing) {
    const int64_t queued = (timing->write_index - timing->read_index) / FRAME_BYTES;
    const int64_t age_us =
        (int64_t)(timing->transport_usec + timing->source_usec) - (int64_t)timing->sink_usec;
    return gltap_now_ns() - age_us * MICROSECOND - mixer_duration_ns(queued);
}

/* Any delay in the server or in us makes a measurement late, so the earliest one is the best. */
static int64_t estimate_start(struct pulse_input *input, int64_t measured_ns) {
    const int newest = (input->oldest + PULSE_MEASUREMENTS - 1) % PULSE_MEASUREMENTS;
    const bool anew = !input->frames || measured_ns - input->starts_ns[newest] > GAP_NS;
    int64_t start_ns = measured_ns;
    for (int i = 0; i < PULSE_MEASUREMENTS; i++) {
        if (anew || i == input->oldest)
            input->starts_ns[i] = measured_ns;
        if (input->starts_ns[i] < start_ns)
            start_ns = input->starts_ns[i];
    }
    input->oldest = (input->oldest + 1) % PULSE_MEASUREMENTS;
    return start_ns;
}

static void on_measured(pa_stream *stream, int succeeded, void *user) {
    struct pulse_input *input = user;
    if (input->stream != stream) /* it was closed meanwhile */
        return;
    input->measuring = false;
    const pa_timing_info *timing = succeeded ? pa_stream_get_timing_info(stream) : NULL;
    if (!timing)
        return;
    const int64_t start_ns =
        estimate_start(input, measure(timing) - mixer_duration_ns(input->frames));
    const void *samples;
    for (size_t bytes; pa_stream_peek(stream, &samples, &bytes) == 0 && bytes;) {
        const int frames = (int)(bytes / FRAME_BYTES);
        if (input->mixer && samples) /* a hole has none */
            mixer_add(input->mixer, &input->voice, samples, frames,
                      start_ns + mixer_duration_ns(input->frames));
        input->frames += frames;
        pa_stream_drop(stream);
    }
    input->reached_ns = start_ns + mixer_duration_ns(input->frames);
}

/* The sound waits for a fresh measurement, so that it has the right time even after a gap. */
static void on_sound(pa_stream *stream, size_t bytes, void *user) {
    (void)bytes;
    struct pulse_input *input = user;
    if (input->measuring)
        return;
    pa_operation *operation = pa_stream_update_timing_info(stream, on_measured, input);
    input->measuring = operation != NULL;
    if (operation)
        pa_operation_unref(operation);
}

bool pulse_input_open(struct pulse_input *input, pa_context *context, struct mixer *mixer,
                      const char *source, uint32_t index) {
    *input = (struct pulse_input){.stream = pa_stream_new(context, "Recording", &format, NULL),
                                  .index = index,
                                  .reached_ns = gltap_now_ns(),
                                  .mixer = mixer};
    if (!input->stream)
        return false;
    pa_stream_set_read_callback(input->stream, on_sound, input);
    const pa_buffer_attr buffer = {
        .maxlength = UINT32_MAX,
        .fragsize = (uint32_t)pa_usec_to_bytes(FRAGMENT_NS / MICROSECOND, &format)};
    /* Without DONT_MOVE, a server replaces what has gone by its default source: the microphone. */
    const pa_stream_flags_t flags = PA_STREAM_DONT_MOVE | PA_STREAM_ADJUST_LATENCY;
    if ((source || pa_stream_set_monitor_stream(input->stream, index) == 0) &&
        pa_stream_connect_record(input->stream, source, &buffer, flags) == 0)
        return true;
    pulse_input_close(input);
    return false;
}

bool pulse_input_has_ended(const struct pulse_input *input) {
    return !PA_STREAM_IS_GOOD(pa_stream_get_state(input->stream));
}

/* A stream cannot be disconnected until the server has accepted it. */
static void disconnect_if_ready(pa_stream *stream, void *user) {
    (void)user;
    if (pa_stream_get_state(stream) == PA_STREAM_READY)
        pa_stream_disconnect(stream);
}

void pulse_input_close(struct pulse_input *input) {
    if (!input->stream)
        return;
    pa_stream_set_read_callback(input->stream, NULL, NULL);
    pa_stream_set_state_callback(input->stream, disconnect_if_ready, NULL);
    disconnect_if_ready(input->stream, NULL);
    pa_stream_unref(input->stream);
    input->stream = NULL;
}
