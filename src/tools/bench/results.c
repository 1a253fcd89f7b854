#include "tools/bench/results.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool add_row(struct results *results, int method_index, gltap_format format, bool delta) {
    const struct method *method = method_at(method_index);
    struct row *row = &results->rows[results->row_count++];
    *row = (struct row){.method = method, .method_used = method, .format = format, .delta = delta};
    row->asked_for = results->settings.methods[method_index];
    row->start = (footprint){NAN, NAN, NAN};
    const bool plain = format == GLTAP_FORMAT_RGBA8;
    snprintf(row->name, sizeof row->name, "%s%s%s%s", method->name, plain ? "" : " ",
             plain ? "" : gltap_format_name(format), delta ? " delta" : "");
    const size_t frames = (size_t)results->settings.frames;
    row->paced.frames = calloc(frames, sizeof(frame_time));
    row->busy.frames = calloc(BUSY_FACTOR * frames, sizeof(frame_time));
    return row->paced.frames && row->busy.frames;
}

static bool add_format(struct results *results, gltap_format format) {
    bool wants_delta = results->settings.delta;
    for (int i = 0; !method_at(i)->reference; i++) {
        if (!results->settings.methods[i])
            continue;
        if (!add_row(results, i, format, false) ||
            (wants_delta && !add_row(results, i, format, true)))
            return false;
        /* Auto finds the method that can send deltas, so the others need not try. */
        wants_delta &= !method_at(i)->automatic;
    }
    return true;
}

static bool add_rows(struct results *results) {
    for (int i = 0; i < results->settings.format_count; i++) {
        if (!add_format(results, results->settings.formats[i]))
            return false;
    }
    for (int i = 0; method_at(i); i++) {
        const bool wanted = results->settings.methods[i] || method_at(i)->link_limit;
        if (method_at(i)->reference && wanted && !add_row(results, i, GLTAP_FORMAT_RGBA8, false))
            return false;
    }
    return true;
}

struct results *results_create(const struct settings *settings) {
    struct results *results = calloc(1, sizeof *results);
    if (!results)
        return NULL;
    results->settings = *settings;
    results->cuda_start = (footprint){NAN, NAN, NAN};
    if (add_rows(results))
        return results;
    results_destroy(results);
    return NULL;
}

void results_destroy(struct results *results) {
    for (int i = 0; results && i < results->row_count; i++) {
        free(results->rows[i].paced.frames);
        free(results->rows[i].busy.frames);
    }
    free(results);
}

const struct row *results_reference(const struct results *results, const char *name) {
    for (const struct row *row = results->rows; row < results->rows + results->row_count; row++) {
        if (row->state == ROW_MEASURED && strcmp(row->method->name, name) == 0)
            return row;
    }
    return NULL;
}

const struct row *results_link_limit(const struct results *results) {
    return results_reference(results, "memcpy-pinned");
}

static figures figures_of(const struct results *results, const struct row *row) {
    figures made = {
        .added_ms = series_spread(&row->added_ms),
        .frames_per_second = series_spread(&row->frames_per_second),
        .call_ms = log_call_ms(&row->paced),
        .latency_ms = log_latency_ms(&row->paced),
        .busy_call_ms = log_call_ms(&row->busy),
        .cpu_ms = series_difference(&row->cpu_ms, &results->scene_cpu_ms),
        .handover_ms = series_spread(&row->handover_ms).median,
        .dropped = (double)row->dropped,
        .late = row->paced.count ? (double)row->late : NAN,
        .transferred_bytes =
            row->unpaced_frames ? (double)row->unpaced_bytes / (double)row->unpaced_frames : NAN,
        .read_gigabytes_per_second = series_spread(&row->read_gigabytes_per_second).median,
        .checked = (double)row->checked,
        .start = row->start,
    };
    made.gigabytes_per_second = made.transferred_bytes * made.frames_per_second.median / 1e9;
    /* The bench starts CUDA once, but an application would pay for it with any of these. */
    if (row->method_used->uses_cuda && !isnan(results->cuda_start.create_ms)) {
        made.start.create_ms += results->cuda_start.create_ms;
        made.start.host_mib += results->cuda_start.host_mib;
        made.start.device_mib += results->cuda_start.device_mib;
    }
    return made;
}

void results_compute_figures(struct results *results) {
    for (struct row *row = results->rows; row < results->rows + results->row_count; row++)
        row->figures = figures_of(results, row);
    const struct row *limit = results_link_limit(results);
    for (struct row *row = results->rows; row < results->rows + results->row_count; row++)
        row->figures.percent_of_limit =
            limit ? 100 * row->figures.gigabytes_per_second / limit->figures.gigabytes_per_second
                  : NAN;
}

bool results_are_sound(const struct results *results) {
    bool some = false;
    for (const struct row *row = results->rows; row < results->rows + results->row_count; row++) {
        if (row->state == ROW_FAILED || row->state == ROW_WRONG)
            return false;
        some |= row->state == ROW_MEASURED && row->asked_for;
    }
    return some && results->rounds > 0;
}

const char *row_state_name(row_state state) {
    return (const char *[]){"measured", "unavailable", "failed", "wrong-pixels"}[state];
}
