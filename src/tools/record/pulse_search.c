#include "tools/record/pulse_search.h"

#include "platform/system.h"

#include <stdlib.h>
#include <string.h>

/* A call gives no operation if the server has gone. The context's state then says so. */
static void let_run(pa_operation *operation) {
    if (operation)
        pa_operation_unref(operation);
}

/* ---- Sources ---- */

static void on_server(pa_context *context, const pa_server_info *server, void *user) {
    (void)context;
    struct pulse_search *search = user;
    const char *name = server ? server->default_sink_name : NULL;
    snprintf(search->default_sink, sizeof search->default_sink, "%s", name ? name : "");
    search->sources = (text){0};
    search->source_listed = false;
}

static bool is_wanted(const struct pulse_search *search, const pa_source_info *source) {
    if (search->source_name)
        return strcmp(source->name, search->source_name) == 0;
    return source->monitor_of_sink_name &&
           strcmp(source->monitor_of_sink_name, search->default_sink) == 0;
}

/* The default output is opened for `program` too, and its sound thrown away. That keeps its buffer
 * short. PulseAudio would otherwise play up to 2 s of a new stream before we could join it. */
static void on_source(pa_context *context, const pa_source_info *source, int end, void *user) {
    struct pulse_search *search = user;
    if (end) {
        search->source_missing = !search->source_listed;
        if (search->source_missing)
            pulse_input_close(&search->source);
        search->under_way = false;
        return;
    }
    text_add_to_list(&search->sources, source->name);
    if (!is_wanted(search, source))
        return;
    search->source_listed = true;
    if (search->source.stream && search->source.index == source->index)
        return;
    pulse_input_close(&search->source);
    if (!pulse_input_open(&search->source, context, search->program ? NULL : search->mixer,
                          source->name, source->index))
        search->refusal = pa_context_errno(context);
}

/* ---- The program's streams ---- */

/* The process is looked up by its client, because PipeWire's own clients do not name it in their
 * streams. */
static void on_client(pa_context *context, const pa_client_info *client, int end, void *user) {
    (void)context;
    struct pulse_search *search = user;
    const char *process =
        end ? NULL : pa_proplist_gets(client->proplist, PA_PROP_APPLICATION_PROCESS_ID);
    if (!process || !process_tree_has(search->tree, (pid_t)strtol(process, NULL, 10)))
        return;
    if (search->client_count < sizeof search->clients / sizeof *search->clients)
        search->clients[search->client_count++] = client->index;
    else
        search->crowded = true;
}

static bool is_programs(const struct pulse_search *search, const pa_sink_input_info *stream) {
    for (size_t i = 0; i < search->client_count; i++) {
        if (search->clients[i] == stream->client)
            return true;
    }
    return false;
}

static void close_unlisted_streams(struct pulse_search *search) {
    for (int i = 0; i < PULSE_MOST_STREAMS; i++) {
        if (!search->stream_listed[i])
            pulse_input_close(&search->streams[i]);
        search->stream_listed[i] = false;
    }
}

static void on_stream(pa_context *context, const pa_sink_input_info *stream, int end, void *user) {
    struct pulse_search *search = user;
    if (end) {
        close_unlisted_streams(search);
        return;
    }
    int vacant = -1;
    for (int i = 0; i < PULSE_MOST_STREAMS; i++) {
        if (!search->streams[i].stream) {
            vacant = i;
        } else if (search->streams[i].index == stream->index) {
            search->stream_listed[i] = true;
            return;
        }
    }
    if (!is_programs(search, stream))
        return;
    if (vacant < 0)
        search->crowded = true;
    else if (pulse_input_open(&search->streams[vacant], context, search->mixer, NULL,
                              stream->index))
        search->stream_listed[vacant] = true;
    else
        search->refusal = pa_context_errno(context);
}

/* ---- Keeping up ---- */

/* The server answers in order, so each list can rely on the one before. */
static void read_lists(struct pulse_search *search) {
    search->stale = false;
    search->under_way = true;
    if (search->program && search->tree) {
        search->client_count = 0;
        let_run(pa_context_get_client_info_list(search->context, on_client, search));
        let_run(pa_context_get_sink_input_info_list(search->context, on_stream, search));
    }
    let_run(pa_context_get_server_info(search->context, on_server, search));
    let_run(pa_context_get_source_info_list(search->context, on_source, search));
}

static void on_change(pa_context *context, pa_subscription_event_type_t kind, uint32_t index,
                      void *user) {
    (void)context, (void)kind, (void)index;
    struct pulse_search *search = user;
    search->stale = true;
}

void pulse_search_begin(struct pulse_search *search) {
    pa_context_set_subscribe_callback(search->context, on_change, search);
    const pa_subscription_mask_t kinds = PA_SUBSCRIPTION_MASK_SERVER | PA_SUBSCRIPTION_MASK_SOURCE |
                                         (search->program ? PA_SUBSCRIPTION_MASK_SINK_INPUT : 0);
    let_run(pa_context_subscribe(search->context, kinds, NULL, NULL));
    read_lists(search);
}

/* What the input recorded may only have moved, so look for it again. If it never gave any sound,
 * the server may refuse it every time, so do not hurry. */
static void close_if_ended(struct pulse_search *search, struct pulse_input *input) {
    if (!input->stream || !pulse_input_has_ended(input))
        return;
    const int error = pa_context_errno(search->context);
    if (!input->frames && error != PA_ERR_NOENTITY && error != PA_ERR_KILLED) {
        search->refusal = error;
        search->not_before_ns = gltap_now_ns() + SECOND / 10;
    }
    pulse_input_close(input);
    search->stale = true;
}

void pulse_search_update(struct pulse_search *search) {
    close_if_ended(search, &search->source);
    for (int i = 0; i < PULSE_MOST_STREAMS; i++)
        close_if_ended(search, &search->streams[i]);
    if (search->stale && !search->under_way && gltap_now_ns() >= search->not_before_ns)
        read_lists(search);
}

int64_t pulse_search_reached_ns(const struct pulse_search *search) {
    int64_t reached_ns =
        search->source.stream && !search->program ? search->source.reached_ns : NEVER;
    for (int i = 0; i < PULSE_MOST_STREAMS; i++) {
        if (search->streams[i].stream && search->streams[i].reached_ns < reached_ns)
            reached_ns = search->streams[i].reached_ns;
    }
    return reached_ns;
}

void pulse_search_end(struct pulse_search *search) {
    pulse_input_close(&search->source);
    for (int i = 0; i < PULSE_MOST_STREAMS; i++)
        pulse_input_close(&search->streams[i]);
}
