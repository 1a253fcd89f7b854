#include "tools/bench/results.h"

#include "tools/bench/advice.h"
#include "tools/bench/statistics.h"

#include <math.h>
#include <stdlib.h>

static const gltap_method best_first[] = {
    GLTAP_METHOD_AUTO,       GLTAP_METHOD_CUDA_SHARED, GLTAP_METHOD_CUDA_MAP,
    GLTAP_METHOD_PERSISTENT, GLTAP_METHOD_PBO_COPY,    GLTAP_METHOD_READPIXELS,
};

static bool add_row(results *all, int method, gltap_format format, bool delta) {
    row *added = &all->rows[all->row_count++];
    *added = (row){.method = method, .method_used = method, .format = format, .delta = delta};
    added->start = (footprint){NAN, NAN, NAN};
    const bool plain = format == GLTAP_FORMAT_RGBA8;
    snprintf(added->name, sizeof added->name, "%s%s%s%s", method_name(method), plain ? "" : " ",
             plain ? "" : gltap_format_name(format), delta ? " delta" : "");
    const size_t frames = (size_t)all->asked.frames;
    added->paced.frames = calloc(frames, sizeof(frame_time));
    added->busy.frames = calloc(BUSY_FACTOR * frames, sizeof(frame_time));
    return added->paced.frames && added->busy.frames;
}

/* Auto finds the method that can send deltas, so with it there is no need to try the others. */
static bool add_format(results *all, gltap_format format) {
    const settings *asked = &all->asked;
    bool added = true;
    for (size_t i = 0; added && i < sizeof best_first / sizeof *best_first; i++) {
        const int method = (int)best_first[i];
        if (!asked->methods[method])
            continue;
        added = add_row(all, method, format, false);
        if (asked->delta && (method == GLTAP_METHOD_AUTO || !asked->methods[GLTAP_METHOD_AUTO]))
            added = added && add_row(all, method, format, true);
    }
    return added;
}

results *results_create(const settings *asked) {
    results *all = calloc(1, sizeof *all);
    if (!all)
        return NULL;
    all->asked = *asked;
    all->cuda_start = (footprint){NAN, NAN, NAN};
    bool added = true;
    for (int i = 0; added && i < asked->format_count; i++)
        added = add_format(all, asked->formats[i]);
    for (int method = METHOD_BARE_READPIXELS; added && method < METHOD_COUNT; method++) {
        if (asked->methods[method] || method == METHOD_MEMCPY_PINNED)
            added = add_row(all, method, GLTAP_FORMAT_RGBA8, false);
    }
    if (added)
        return all;
    results_destroy(all);
    return NULL;
}

void results_destroy(results *all) {
    for (int i = 0; all && i < all->row_count; i++) {
        free(all->rows[i].paced.frames);
        free(all->rows[i].busy.frames);
    }
    free(all);
}

const row *results_find(const results *all, int method, gltap_format format, bool delta) {
    for (const row *at = all->rows; at < all->rows + all->row_count; at++) {
        if (at->state == ROW_MEASURED && at->method == method && at->format == format &&
            at->delta == delta)
            return at;
    }
    return NULL;
}

static bool uses_cuda(const row *measured) {
    const int method = measured->method_used;
    return method == GLTAP_METHOD_CUDA_MAP || method == GLTAP_METHOD_CUDA_SHARED ||
           method == METHOD_MEMCPY_PINNED || method == METHOD_MEMCPY_PAGEABLE;
}

static figures figures_of(const results *all, const row *measured) {
    figures made = {
        .added_ms = series_spread(&measured->added_ms),
        .frames_per_second = series_spread(&measured->frames_per_second),
        .call_ms = log_call_ms(&measured->paced),
        .latency_ms = log_latency_ms(&measured->paced),
        .busy_call_ms = log_call_ms(&measured->busy),
        .cpu_ms = series_difference(&measured->cpu_ms, &all->scene_cpu_ms),
        .handover_ms = series_spread(&measured->handover_ms).median,
        .dropped = (double)measured->dropped,
        .late = measured->paced.count ? (double)measured->late : NAN,
        .transferred_bytes = measured->unpaced_frames ? (double)measured->unpaced_bytes /
                                                            (double)measured->unpaced_frames
                                                      : NAN,
        .read_gigabytes_per_second = series_spread(&measured->read_gigabytes_per_second).median,
        .checked = (double)measured->checked,
        .start = measured->start,
    };
    made.gigabytes_per_second = made.transferred_bytes * made.frames_per_second.median / 1e9;
    /* The bench starts CUDA once, but an application would pay for it with any of these. */
    if (uses_cuda(measured) && !isnan(all->cuda_start.create_ms)) {
        made.start.create_ms += all->cuda_start.create_ms;
        made.start.host_mib += all->cuda_start.host_mib;
        made.start.device_mib += all->cuda_start.device_mib;
    }
    return made;
}

void results_conclude(results *all) {
    for (row *at = all->rows; at < all->rows + all->row_count; at++)
        at->figures = figures_of(all, at);
    const row *limit = results_find(all, METHOD_MEMCPY_PINNED, GLTAP_FORMAT_RGBA8, false);
    for (row *at = all->rows; at < all->rows + all->row_count; at++)
        at->figures.percent_of_limit =
            limit ? 100 * at->figures.gigabytes_per_second / limit->figures.gigabytes_per_second
                  : NAN;
    advice_warn(all);
    advice_recommend(all);
}

bool results_are_sound(const results *all) {
    bool some = false;
    for (const row *at = all->rows; at < all->rows + all->row_count; at++) {
        if (at->state == ROW_FAILED || at->state == ROW_WRONG)
            return false;
        some |= at->state == ROW_MEASURED && all->asked.methods[at->method];
    }
    return some && all->rounds > 0;
}

const char *row_state_name(row_state state) {
    return (const char *[]){"measured", "unavailable", "failed", "wrong-pixels"}[state];
}
