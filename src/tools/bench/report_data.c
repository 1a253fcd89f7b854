/* The reports for programs. docs/bench.md lists their fields, which never change or go. */
#include "tools/bench/reports.h"

#include "tools/bench/statistics.h"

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

static json_t *of_busy(const row *measured) {
    if (measured->busy.count == 0)
        return json_null();
    return json_pack("{si so so}", "frames", measured->busy.count, "added_ms",
                     of_rounds(&measured->added_ms), "call_ms",
                     of_percentiles(measured->figures.busy_call_ms));
}

static json_t *of_paced(const row *measured) {
    const figures *own = &measured->figures;
    if (measured->paced.count == 0)
        return json_null();
    return json_pack("{si sI so so so s{so so}}", "frames", measured->paced.count, "late",
                     (json_int_t)measured->late, "call_ms", of_percentiles(own->call_ms),
                     "latency_ms", of_percentiles(own->latency_ms), "handover_ms",
                     number(own->handover_ms), "cpu_ms", "mean", number(own->cpu_ms.mean), "error",
                     number(own->cpu_ms.error));
}

static json_t *of_unpaced(const row *measured) {
    const figures *own = &measured->figures;
    if (measured->unpaced_frames == 0)
        return json_null();
    return json_pack("{sI so so so so}", "frames", (json_int_t)measured->unpaced_frames,
                     "frames_per_second", of_rounds(&measured->frames_per_second),
                     "transferred_bytes_per_frame", number(own->transferred_bytes),
                     "gigabytes_per_second", number(own->gigabytes_per_second), "percent_of_limit",
                     number(own->percent_of_limit));
}

static json_t *of_row(const row *about) {
    json_t *object =
        json_pack("{ss ss sb ss sb ss ss}", "name", about->name, "method",
                  method_name(about->method), "reference", !method_is_gltap(about->method),
                  "format", gltap_format_name(about->format), "delta", about->delta, "state",
                  row_state_name(about->state), "reason", about->reason.bytes);
    if (about->state != ROW_MEASURED)
        return object;
    json_object_update_new(object, json_pack("{ss sI so so so so so sI sI sb}", "method_used",
                                             method_name(about->method_used), "frame_bytes",
                                             (json_int_t)about->frame_bytes, "busy", of_busy(about),
                                             "paced", of_paced(about), "unpaced", of_unpaced(about),
                                             "start", of_footprint(about->figures.start),
                                             "read_gigabytes_per_second",
                                             number(about->figures.read_gigabytes_per_second),
                                             "dropped", (json_int_t)about->dropped, "checked",
                                             (json_int_t)about->checked, "blocks", about->blocks));
    return object;
}

static json_t *of_settings(const results *all) {
    const settings *asked = &all->asked;
    return json_pack("{si si ss si si sf sf si}", "width", asked->width, "height", asked->height,
                     "source", asked->window ? "window" : "texture", "frames", asked->frames,
                     "slot_count", asked->slot_count, "load_ms", asked->load_ms, "changed_percent",
                     asked->changed_percent, "changed_rows", all->changed_rows);
}

static json_t *of_machine(const results *all) {
    return json_pack("{ss ss ss sb sf so}", "renderer", all->renderer.bytes, "vendor",
                     all->vendor.bytes, "gl_version", all->version.bytes, "software", all->software,
                     "cpu_clock_step_ms", all->cpu_clock_step_ms, "cuda_start",
                     of_footprint(all->cuda_start));
}

void report_json(FILE *out, const results *all) {
    json_t *rows = json_array(), *warnings = json_array();
    for (int i = 0; i < all->row_count; i++)
        json_array_append_new(rows, of_row(&all->rows[i]));
    for (int i = 0; i < all->warning_count; i++)
        json_array_append_new(warnings, json_string(all->warnings[i].bytes));
    json_t *report = json_pack(
        "{ss sb so so si sf s{so so} so so s{ss? ss}}", "gltap_version", gltap_version(), "passed",
        results_are_sound(all), "machine", of_machine(all), "settings", of_settings(all), "rounds",
        all->rounds, "seconds", all->seconds, "scene", "busy_frame_ms", of_rounds(&all->scene_ms),
        "paced_cpu_ms", of_rounds(&all->scene_cpu_ms), "rows", rows, "warnings", warnings,
        "recommendation", "row", all->recommended ? all->recommended->name : NULL, "text",
        all->advice.bytes);
    if (!report)
        errx(EXIT_FAILURE, "--json: out of memory");
    json_dumpf(report, out, JSON_INDENT(2) | JSON_REAL_PRECISION(10));
    fputc('\n', out);
    json_decref(report);
}

static void write_log(FILE *out, const results *all, const row *measured, const frame_log *log,
                      const char *pacing) {
    const frame_stream stream = {
        .name = measured->name,
        .method = method_name(measured->method_used),
        .pacing = pacing,
        .renderer = all->renderer.bytes,
        .format = measured->format,
        .width = all->asked.width,
        .height = all->asked.height,
    };
    for (int i = 0; i < log->count; i++)
        frame_csv_write(out, &stream, &log->frames[i]);
}

void report_csv(FILE *out, const results *all) {
    frame_csv_write_header(out);
    for (const row *at = all->rows; at < all->rows + all->row_count; at++) {
        if (at->state != ROW_MEASURED)
            continue;
        write_log(out, all, at, &at->paced, "paced");
        write_log(out, all, at, &at->busy, "busy");
    }
}
