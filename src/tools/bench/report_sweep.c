/* The terminal's tables for a sweep. */
#include "tools/bench/reports.h"

#include "tools/bench/tables.h"

#include <string.h>

enum { NAME_WIDTH = 25, CELL_WIDTH = 11 };

static void write_cell(FILE *out, double value, int decimals) {
    fprintf(out, "%*s", CELL_WIDTH, cell_of_number(value, decimals).bytes);
}

static void write_sizes(FILE *out, const struct sweep *sweep, const char *title, bool ratios) {
    fprintf(out, "\n%s\n  %*s", title, NAME_WIDTH, "");
    for (int size = 0; size < sweep->size_count; size++) {
        text name = {""};
        text_add(&name, "%dx%d", sweep->sizes[size].width, sweep->sizes[size].height);
        fprintf(out, "%*s", CELL_WIDTH, name.bytes);
    }
    for (const struct sweep_row *row = sweep->rows + ratios; row < sweep->rows + WAY_COUNT; row++) {
        if (!way_works(&row->way))
            continue;
        fprintf(out, "\n  %-*s", NAME_WIDTH, row->way.kind->name);
        for (int size = 0; size < sweep->size_count; size++)
            write_cell(out, ratios ? sweep_ratio(sweep, row, size) : row->median_ms[size],
                       ratios ? 2 : 3);
    }
    fputc('\n', out);
}

static void write_unpaced(FILE *out, const struct sweep *sweep) {
    fprintf(out, "\nUnpaced at %dx%d, frames a second\n  %*s%*s%*s%*s\n", SWEEP_SMALL_WIDTH,
            SWEEP_SMALL_HEIGHT, NAME_WIDTH, "", CELL_WIDTH, "median", CELL_WIDTH, "least",
            CELL_WIDTH, "most");
    for (const struct sweep_row *row = sweep->rows; row < sweep->rows + WAY_COUNT; row++) {
        if (!way_works(&row->way) || row->frames_per_second.count == 0)
            continue;
        const spread rate = series_spread(&row->frames_per_second);
        fprintf(out, "  %-*s", NAME_WIDTH, row->way.kind->name);
        write_cell(out, rate.median, 0);
        write_cell(out, rate.least, 0);
        write_cell(out, rate.most, 0);
        fputc('\n', out);
    }
}

static void write_start(FILE *out, const struct sweep *sweep) {
    const struct sweep_start *start = &sweep->start;
    const struct sweep_size size = sweep->sizes[sweep->size_count - 1];
    const struct {
        const char *name;
        double ms;
    } lines[] = {
        {"create and the first submit, for the first tap", start->first_ms},
        {"the same for a later tap, with shaders cached", series_spread(&start->later_ms).median},
        {"gltap_prepare", start->prepare_ms},
        {"the median submit after it", start->submit_median_ms},
        {"the worst submit after it", start->submit_worst_ms},
    };
    fprintf(out, "\nStarting on auto at %dx%d, ms\n", size.width, size.height);
    for (size_t i = 0; i < sizeof lines / sizeof *lines; i++) {
        fprintf(out, "  %-*s", NAME_WIDTH + 2 * CELL_WIDTH, lines[i].name);
        write_cell(out, lines[i].ms, 3);
        fputc('\n', out);
    }
}

static text remark_on(const struct way *way) {
    text remark = {""};
    if (!way_works(way))
        text_add(&remark, "%s: %s", tables_state_words(way->state), way->reason.bytes);
    else if (way->method_used && way->kind->method == GLTAP_METHOD_AUTO)
        text_add(&remark, "uses %s. %s", way->method_used, way->reason.bytes);
    return remark;
}

/* Neighbours with the same remark share a note. */
static void write_notes(FILE *out, const struct sweep *sweep) {
    text names = {""};
    for (int i = 0; i < WAY_COUNT; i++) {
        const text remark = remark_on(&sweep->rows[i].way);
        text_add_to_list(&names, way_kinds[i].name);
        if (i + 1 < WAY_COUNT && !strcmp(remark.bytes, remark_on(&sweep->rows[i + 1].way).bytes))
            continue;
        if (remark.bytes[0])
            text_write_wrapped(out, "%s: %s", names.bytes, remark.bytes);
        names.bytes[0] = '\0';
    }
    if (!way_works(&sweep->start.way))
        text_write_wrapped(out, "start: %s", remark_on(&sweep->start.way).bytes);
    if (sweep->software)
        text_write_wrapped(out, "Warning: This is a software renderer, so these figures say "
                                "nothing about a GPU.");
}

void report_sweep_terminal(FILE *out, const struct sweep *sweep) {
    fprintf(out, "gltap %s on %s, OpenGL %s\nRGBA from a texture, %d slot%s, %.1f s\n",
            gltap_version(), sweep->renderer.bytes, sweep->version.bytes, sweep->slot_count,
            sweep->slot_count == 1 ? "" : "s", sweep->seconds);
    write_sizes(out, sweep, "Draw, then have the pixels: median ms", false);
    write_sizes(out, sweep, "The same, as a ratio to bare-readpixels", true);
    write_unpaced(out, sweep);
    if (way_works(&sweep->start.way))
        write_start(out, sweep);
    fputc('\n', out);
    write_notes(out, sweep);
}
