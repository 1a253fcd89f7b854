#include "tools/bench/results.h"

#include "tools/common/options.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool add_row(struct results *results, int method_index, gltap_format format,
                    bench_scene scene, bool delta) {
    const struct method *method = method_at(method_index);
    struct row *row = &results->rows[results->row_count++];
    *row = (struct row){
        .method = method, .method_used = method, .format = format, .scene = scene, .delta = delta};
    row->quality = scene == SCENE_PATTERN ? 0 : results->settings.quality;
    row->asked_for = results->settings.methods[method_index];
    row->start = (footprint){NAN, NAN, NAN};
    const bool plain = format == GLTAP_FORMAT_RGBA8;
    snprintf(row->name, sizeof row->name, "%s%s%s%s%s", method->name, plain ? "" : " ",
             plain ? "" : gltap_format_name(format), scene == SCENE_GRAIN ? " grain" : "",
             delta ? " delta" : "");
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
        if (!add_row(results, i, format, SCENE_PATTERN, false) ||
            (wants_delta && !add_row(results, i, format, SCENE_PATTERN, true)))
            return false;
        /* Auto finds the method that can send deltas, so the others need not try. */
        wants_delta &= !method_at(i)->automatic;
    }
    return true;
}

/* Each scene has gltap's rows, and then the references that they are compared with. */
static bool add_jpeg(struct results *results, gltap_format format) {
    for (bench_scene scene = SCENE_DEMO; scene < SCENE_COUNT; scene++) {
        for (int i = 0; method_at(i); i++) {
            const bool makes_jpeg = !method_at(i)->reference || method_at(i)->compresses;
            if (makes_jpeg && results->settings.methods[i] &&
                !add_row(results, i, format, scene, false))
                return false;
        }
    }
    return true;
}

static bool add_rows(struct results *results) {
    for (int i = 0; i < results->settings.format_count; i++) {
        const gltap_format format = results->settings.formats[i];
        if (!(option_format_is_jpeg(format) ? add_jpeg : add_format)(results, format))
            return false;
    }
    for (int i = 0; method_at(i); i++) {
        const bool wanted = results->settings.methods[i] || method_at(i)->link_limit;
        const bool reads_rgba8 = method_at(i)->reference && !method_at(i)->compresses;
        if (reads_rgba8 && wanted && !add_row(results, i, GLTAP_FORMAT_RGBA8, SCENE_PATTERN, false))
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

/* The warm-up checks every picture, so all rows of a scene are judged on the same ones. */
static void add_file_figures(figures *made, const struct row *row, int picture_count) {
    made->file_bytes = made->psnr_db = NAN;
    if (row->scene == SCENE_PATTERN)
        return;
    double bytes = 0, squared_error = 0;
    for (int i = 0; i < picture_count; i++) {
        bytes += row->files[i].bytes;
        squared_error += row->files[i].squared_error;
    }
    made->file_bytes = bytes / picture_count;
    made->psnr_db = psnr_db(squared_error / picture_count);
}

static comparison compare(const struct results *results, const struct row *row,
                          contender_kind reference) {
    for (const struct row *other = results->rows; other < results->rows + results->row_count;
         other++) {
        if (other == row || other->state != ROW_MEASURED || other->method->contender != reference ||
            other->format != row->format || other->scene != row->scene)
            continue;
        const figures *ours = &row->figures, *theirs = &other->figures;
        return (comparison){ours->frames_per_second.median / theirs->frames_per_second.median,
                            ours->file_bytes / theirs->file_bytes, ours->psnr_db - theirs->psnr_db};
    }
    return (comparison){NAN, NAN, NAN};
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
    add_file_figures(&made, row, results->picture_count);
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
    for (struct row *row = results->rows; row < results->rows + results->row_count; row++) {
        row->figures.percent_of_limit =
            limit ? 100 * row->figures.gigabytes_per_second / limit->figures.gigabytes_per_second
                  : NAN;
        row->figures.against_nvjpeg = compare(results, row, CONTENDER_NVJPEG);
        row->figures.against_libjpeg = compare(results, row, CONTENDER_LIBJPEG);
    }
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

const char *scene_name(bench_scene scene) {
    return (const char *[]){"pattern", "demo", "grain"}[scene];
}
