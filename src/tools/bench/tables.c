#include "tools/bench/tables.h"

#include <math.h>
#include <string.h>

#define AT(figure) offsetof(figures, figure)
#define PERCENTILES(group, figure)                                                                 \
    {group, "median", AT(figure.median), 3}, {NULL, "p95", AT(figure.p95), 3},                     \
        {NULL, "p99", AT(figure.p99), 3}, {                                                        \
        NULL, "worst", AT(figure.worst), 3                                                         \
    }
#define COMPARISON(group, figure)                                                                  \
    {group, "speed", AT(figure.speed_ratio), 2}, {NULL, "size", AT(figure.bytes_ratio), 3}, {      \
        NULL, "dB", AT(figure.psnr_difference_db), 2                                               \
    }

const struct table tables[TABLE_COUNT] = {
    {"In a scene that keeps the GPU busy",
     "Added frame time is the scene with capture less the scene without: the price that the "
     "application pays. Call is how long one submit holds the render thread.",
     {
         {"added frame time, ms", "median", AT(added_ms.median), 3},
         {NULL, "least", AT(added_ms.least), 3},
         {NULL, "most", AT(added_ms.most), 3},
         PERCENTILES("call, ms", busy_call_ms),
     }},
    {"At 60 Hz, with the frame already drawn",
     "Latency runs from the start of the submit to the pixels' arrival; a thread that waits on "
     "a tap must then wake (handover_ms in the JSON). CPU time is the whole process's, less what "
     "the scene alone takes.",
     {
         PERCENTILES("call, ms", call_ms),
         PERCENTILES("latency, ms", latency_ms),
         {"CPU a frame, ms", "mean", AT(cpu_ms.mean), 2},
         {NULL, "error", AT(cpu_ms.error), 2},
     }},
    {"Unpaced",
     "As fast as frames come, from a source that is cheap to draw. The limit is cudaMemcpy to "
     "pinned memory. CPU reads is one core's speed through a delivered frame.",
     {
         {"frames a second", "median", AT(frames_per_second.median), 1},
         {NULL, "least", AT(frames_per_second.least), 1},
         {NULL, "most", AT(frames_per_second.most), 1},
         {"over the link", "GB/s", AT(gigabytes_per_second), 2},
         {NULL, "% of limit", AT(percent_of_limit), 1},
         {"CPU reads", "GB/s", AT(read_gigabytes_per_second), 1},
     }},
    {"JPEG",
     "The mean file, and its PSNR against the picture. Each row is then set against the references "
     "on the same scene: speed is the ratio of their unpaced frames a second, size is the ratio of "
     "their bytes, and dB is the difference.",
     {
         {"file", "bytes", AT(file_bytes), 0},
         {NULL, "dB", AT(psnr_db), 2},
         {"frames", "a second", AT(frames_per_second.median), 1},
         COMPARISON("against nvjpeg", against_nvjpeg),
         COMPARISON("against libjpeg-turbo", against_libjpeg),
     }},
    {"Set-up and frames",
     "Create runs to the first frame's arrival and, like memory, includes starting CUDA where a "
     "row uses it. Late frames missed their 60 Hz beat. Checked frames had every pixel compared.",
     {
         {"create", "ms", AT(start.create_ms), 1},
         {"memory, MiB", "host", AT(start.host_mib), 0},
         {NULL, "device", AT(start.device_mib), 0},
         {"frames", "dropped", AT(dropped), 0},
         {NULL, "late", AT(late), 0},
         {NULL, "checked", AT(checked), 0},
     }},
};

cell cell_of_number(double value, int decimals) {
    cell made = {"-"};
    const bool rounds_to_zero = fabs(value) < 0.5 * pow(10, -decimals); /* so no "-0.00" */
    if (isfinite(value))
        snprintf(made.bytes, sizeof made.bytes, "%.*f", decimals, rounds_to_zero ? 0 : value);
    return made;
}

static double value_of(const struct row *row, const struct column *column) {
    double value;
    memcpy(&value, (const char *)&row->figures + column->offset, sizeof value);
    return value;
}

cell cell_of(const struct row *row, const struct column *column) {
    return cell_of_number(value_of(row, column), column->decimals);
}

int column_span(const struct column *first) {
    int span = 1;
    while (first[span].title && !first[span].group)
        span++;
    return span;
}

bool table_has_row(const struct table *table, const struct row *row) {
    return row->state == ROW_MEASURED && !isnan(value_of(row, table->columns));
}

bool table_is_empty(const struct table *table, const struct results *results) {
    for (int i = 0; i < results->row_count; i++) {
        if (table_has_row(table, &results->rows[i]))
            return false;
    }
    return true;
}

text tables_conditions(const struct results *results) {
    const struct settings *settings = &results->settings;
    text line = {""};
    text_add(&line, "%dx%d from a %s, %d slot%s", settings->width, settings->height,
             settings->window ? "window" : "texture", settings->slot_count,
             settings->slot_count == 1 ? "" : "s");
    if (settings->quality)
        text_add(&line, ", JPEG quality %d", settings->quality);
    if (settings->delta)
        text_add(&line, ", %d rows new in each frame", results->changed_rows);
    if (results->scene_ms.count > 0)
        text_add(&line, ", busy scene %.2f ms", series_spread(&results->scene_ms).median);
    text_add(&line, ", %d round%s in %.1f s", results->rounds, results->rounds == 1 ? "" : "s",
             results->seconds);
    return line;
}

const char *tables_state_words(row_state state) {
    static const char *const states[] = {
        [ROW_UNAVAILABLE] = "not measured", [ROW_FAILED] = "FAILED", [ROW_WRONG] = "WRONG PIXELS"};
    return states[state];
}

text tables_remark(const struct row *row) {
    const char *reason = row->reason.bytes;
    const size_t name_length = strlen(row->method->name);
    /* With "it" in place of the method's name, rows that have one cause get the same remark. */
    const bool named =
        strncmp(reason, row->method->name, name_length) == 0 && reason[name_length] == ' ';
    text remark = {""};
    if (row->state != ROW_MEASURED)
        text_add(&remark, "%s: %s%s", tables_state_words(row->state), named ? "it" : "",
                 named ? reason + name_length : reason);
    else if (row->method->automatic || row->delta)
        text_add(&remark, "uses %s. %s", row->method_used->name, reason);
    else if (row->method->reference)
        remark = row->reason;
    return remark;
}

bool tables_note(const struct results *results, const struct row *first, text *names,
                 text *remark) {
    *names = (text){""};
    *remark = tables_remark(first);
    for (const struct row *row = results->rows; row < results->rows + results->row_count; row++) {
        if (strcmp(tables_remark(row).bytes, remark->bytes) != 0)
            continue;
        if (row < first)
            return false;
        text_add_to_list(names, row->name);
    }
    return remark->bytes[0] != '\0';
}
