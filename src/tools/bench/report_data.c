/* The reports for programs. docs/bench.md lists their fields, which never change or go. */
#include "tools/bench/reports.h"

#include <err.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>

static json_t *number(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

static json_t *of_rounds(const series *values) {
    if (values->count == 0)
        return json_null();
    const spread range = series_spread(values);
    json_t *rounds = json_array();
    for (int i = 0; i < values->count; i++)
        json_array_append_new(rounds, number(values->values[i]));
    return json_pack("{so so so so}", "median", number(range.median), "least", number(range.least),
                     "most", number(range.most), "rounds", rounds);
}

static json_t *of_percentiles(percentiles times) {
    if (isnan(times.median))
        return json_null();
    return json_pack("{sf sf sf sf}", "median", times.median, "p95", times.p95, "p99", times.p99,
                     "worst", times.worst);
}

static json_t *of_footprint(footprint cost) {
    if (isnan(cost.create_ms))
        return json_null();
    return json_pack("{sf so so}", "create_ms", cost.create_ms, "host_mib", number(cost.host_mib),
                     "device_mib", number(cost.device_mib));
}

static json_t *of_busy(const struct row *row) {
    if (row->busy.count == 0)
        return json_null();
    return json_pack("{si so sb so}", "frames", row->busy.count, "added_ms",
                     of_rounds(&row->added_ms), "unsteady", row->unsteady, "call_ms",
                     of_percentiles(row->figures.busy_call_ms));
}

static json_t *of_paced(const struct row *row) {
    const figures *own = &row->figures;
    if (row->paced.count == 0)
        return json_null();
    return json_pack("{si sI so so so s{so so}}", "frames", row->paced.count, "late",
                     (json_int_t)row->late, "call_ms", of_percentiles(own->call_ms), "latency_ms",
                     of_percentiles(own->latency_ms), "handover_ms", number(own->handover_ms),
                     "cpu_ms", "mean", number(own->cpu_ms.mean), "error",
                     number(own->cpu_ms.error));
}

static json_t *of_unpaced(const struct row *row) {
    const figures *own = &row->figures;
    if (row->unpaced_frames == 0)
        return json_null();
    return json_pack("{sI so so so so}", "frames", (json_int_t)row->unpaced_frames,
                     "frames_per_second", of_rounds(&row->frames_per_second),
                     "transferred_bytes_per_frame", number(own->transferred_bytes),
                     "gigabytes_per_second", number(own->gigabytes_per_second), "percent_of_limit",
                     number(own->percent_of_limit));
}

static json_t *of_comparison(comparison against) {
    if (isnan(against.bytes_ratio))
        return json_null();
    return json_pack("{so so so}", "speed_ratio", number(against.speed_ratio), "bytes_ratio",
                     number(against.bytes_ratio), "psnr_difference_db",
                     number(against.psnr_difference_db));
}

static json_t *of_jpeg(const struct row *row) {
    const figures *own = &row->figures;
    if (row->scene == SCENE_PATTERN)
        return json_null();
    return json_pack("{si so so so so}", "quality", row->quality, "file_bytes",
                     number(own->file_bytes), "psnr_db", number(own->psnr_db), "against_nvjpeg",
                     of_comparison(own->against_nvjpeg), "against_libjpeg_turbo",
                     of_comparison(own->against_libjpeg));
}

static json_t *of_row(const struct row *row) {
    json_t *object =
        json_pack("{ss ss sb ss ss sb ss ss}", "name", row->name, "method", row->method->name,
                  "reference", row->method->reference, "format", gltap_format_name(row->format),
                  "scene", scene_name(row->scene), "delta", row->delta, "state",
                  row_state_name(row->state), "reason", row->reason.bytes);
    if (row->state != ROW_MEASURED)
        return object;
    const json_int_t frame_bytes =
        row->scene == SCENE_PATTERN ? row->frame_bytes : llround(row->figures.file_bytes);
    json_object_update_new(
        object,
        json_pack("{ss sI so so so so so sI sI sb so}", "method_used", row->method_used->name,
                  "frame_bytes", frame_bytes, "busy", of_busy(row), "paced", of_paced(row),
                  "unpaced", of_unpaced(row), "start", of_footprint(row->figures.start),
                  "read_gigabytes_per_second", number(row->figures.read_gigabytes_per_second),
                  "dropped", (json_int_t)row->dropped, "checked", (json_int_t)row->checked,
                  "blocks", row->blocks, "jpeg", of_jpeg(row)));
    return object;
}

static json_t *of_settings(const struct results *results) {
    const struct settings *settings = &results->settings;
    return json_pack("{si si ss si si sf sf si}", "width", settings->width, "height",
                     settings->height, "source", settings->window ? "window" : "texture", "frames",
                     settings->frames, "slot_count", settings->slot_count, "load_ms",
                     settings->load_ms, "changed_percent", settings->changed_percent,
                     "changed_rows", results->changed_rows);
}

static json_t *of_machine(const struct results *results) {
    return json_pack("{ss ss ss sb sf so}", "renderer", results->renderer.bytes, "vendor",
                     results->vendor.bytes, "gl_version", results->version.bytes, "software",
                     results->software, "cpu_clock_step_ms", results->cpu_clock_step_ms,
                     "cuda_start", of_footprint(results->cuda_start));
}

static void write_json(FILE *out, json_t *report) {
    if (!report)
        errx(EXIT_FAILURE, "--json: out of memory");
    json_dumpf(report, out, JSON_INDENT(2) | JSON_REAL_PRECISION(10));
    fputc('\n', out);
    json_decref(report);
}

void report_json(FILE *out, const struct results *results) {
    json_t *rows = json_array(), *warnings = json_array();
    for (int i = 0; i < results->row_count; i++)
        json_array_append_new(rows, of_row(&results->rows[i]));
    for (int i = 0; i < results->warning_count; i++)
        json_array_append_new(warnings, json_string(results->warnings[i].bytes));
    json_t *report =
        json_pack("{ss sb so so si sf s{so so} so so s{ss? ss}}", "gltap_version", gltap_version(),
                  "passed", results_are_sound(results), "machine", of_machine(results), "settings",
                  of_settings(results), "rounds", results->rounds, "seconds", results->seconds,
                  "scene", "busy_frame_ms", of_rounds(&results->scene_ms), "paced_cpu_ms",
                  of_rounds(&results->scene_cpu_ms), "rows", rows, "warnings", warnings,
                  "recommendation", "row", results->recommended ? results->recommended->name : NULL,
                  "text", results->advice.bytes);
    write_json(out, report);
}

static json_t *of_way(const struct way *way) {
    return json_pack("{ss ss ss ss? sI}", "name", way->kind->name, "state",
                     row_state_name(way->state), "reason", way->reason.bytes, "method_used",
                     way->method_used, "checked", (json_int_t)way->checked);
}

static json_t *of_sweep_row(const struct sweep *sweep, const struct sweep_row *row) {
    json_t *object = of_way(&row->way);
    if (!way_works(&row->way))
        return object;
    json_t *sizes = json_array();
    for (int i = 0; i < sweep->size_count; i++)
        json_array_append_new(
            sizes,
            json_pack("{so si si so so}", "name",
                      json_sprintf("%dx%d", sweep->sizes[i].width, sweep->sizes[i].height), "width",
                      sweep->sizes[i].width, "height", sweep->sizes[i].height, "median_ms",
                      number(row->median_ms[i]), "ratio", number(sweep_ratio(sweep, row, i))));
    json_object_update_new(object, json_pack("{so so}", "sizes", sizes, "unpaced_frames_per_second",
                                             of_rounds(&row->frames_per_second)));
    return object;
}

static json_t *of_sweep_start(const struct sweep *sweep) {
    const struct sweep_start *start = &sweep->start;
    const struct sweep_size size = sweep->sizes[sweep->size_count - 1];
    json_t *object = of_way(&start->way);
    if (way_works(&start->way))
        json_object_update_new(object,
                               json_pack("{si si sf so sf s{sf sf}}", "width", size.width, "height",
                                         size.height, "first_ms", start->first_ms, "later_ms",
                                         of_rounds(&start->later_ms), "prepare_ms",
                                         start->prepare_ms, "prepared_submit_ms", "median",
                                         start->submit_median_ms, "worst", start->submit_worst_ms));
    return object;
}

void report_sweep_json(FILE *out, const struct sweep *sweep) {
    json_t *rows = json_array();
    for (int i = 0; i < WAY_COUNT; i++)
        json_array_append_new(rows, of_sweep_row(sweep, &sweep->rows[i]));
    write_json(out, json_pack("{ss sb s{ss ss ss sb} s{si} sf so so}", "gltap_version",
                              gltap_version(), "passed", sweep_is_sound(sweep), "machine",
                              "renderer", sweep->renderer.bytes, "vendor", sweep->vendor.bytes,
                              "gl_version", sweep->version.bytes, "software", sweep->software,
                              "settings", "slot_count", sweep->slot_count, "seconds",
                              sweep->seconds, "rows", rows, "start", of_sweep_start(sweep)));
}

/* A run with JPEG has four more columns, of which the other rows fill only the first. */
static text jpeg_fields(const struct results *results, const struct row *row) {
    text fields = {""};
    if (!results->settings.quality)
        return fields;
    text_add(&fields, ",\"%s\",", scene_name(row->scene));
    if (row->scene == SCENE_PATTERN)
        text_add(&fields, ",,");
    else
        text_add(&fields, "%d,%.0f,", row->quality, row->figures.file_bytes);
    if (isfinite(row->figures.psnr_db))
        text_add(&fields, "%.3f", row->figures.psnr_db);
    return fields;
}

static void write_log(FILE *out, const struct results *results, const struct row *row,
                      const frame_log *log, const char *pacing) {
    const text more_fields = jpeg_fields(results, row);
    const frame_stream stream = {
        .name = row->name,
        .method = row->method_used->name,
        .pacing = pacing,
        .renderer = results->renderer.bytes,
        .format = row->format,
        .width = results->settings.width,
        .height = results->settings.height,
        .more_fields = more_fields.bytes,
    };
    for (int i = 0; i < log->count; i++)
        frame_csv_write(out, &stream, &log->frames[i]);
}

void report_csv(FILE *out, const struct results *results) {
    fprintf(out, FRAME_CSV_COLUMNS "%s\n",
            results->settings.quality ? ",scene,quality,file_bytes,psnr_db" : "");
    for (const struct row *row = results->rows; row < results->rows + results->row_count; row++) {
        if (row->state != ROW_MEASURED)
            continue;
        write_log(out, results, row, &row->paced, "paced");
        write_log(out, results, row, &row->busy, "busy");
    }
}
