#include "tools/bench/plots.h"

#include "tools/bench/statistics.h"
#include "tools/bench/svg.h"
#include "tools/bench/tables.h"

#include <math.h>

enum { MARGIN = 12 };

/* The rows that one plot shows. */
typedef struct lineup {
    int count;
    const row *rows[MAX_ROWS];
    double left; /* where their names end and the plot may begin */
} lineup;

static lineup line_up(const results *all, bool need_latency) {
    lineup shown = {0};
    for (const row *at = all->rows; at < all->rows + all->row_count; at++) {
        if (at->state != ROW_MEASURED || (need_latency && isnan(at->figures.latency_ms.median)))
            continue;
        shown.rows[shown.count++] = at;
        shown.left = fmax(shown.left, svg_text_width(at->name));
    }
    shown.left += 2 * MARGIN;
    return shown;
}

static const char *colour_of(const row *shown) {
    return method_is_gltap(shown->method) ? "ours" : "theirs";
}

/* ---- The methods side by side ---- */

enum { BARS_TOP = 66, BAR_PITCH = 24, BAR_HEIGHT = 14, VALUE_ROOM = 58 };

static spread bar_of(const row *shown, bool added) {
    return added ? shown->figures.added_ms : shown->figures.frames_per_second;
}

/* `limit` is where the limit's line is, which the number keeps clear of; NAN if there is none. */
static void draw_bar(FILE *out, const axis *along, double y, const row *shown, bool added,
                     double limit) {
    const spread value = bar_of(shown, added);
    if (isnan(value.median))
        return;
    const double least = axis_place(along, value.least), most = axis_place(along, value.most);
    svg_rectangle(out, along->start, y - BAR_HEIGHT / 2.0,
                  fmax(axis_place(along, value.median) - along->start, 1), BAR_HEIGHT,
                  colour_of(shown));
    if (most - least >= 3)
        svg_line(out, least, y, most, y, "mark");
    const int decimals = added ? 3 : value.median < 100;
    const cell number = cell_of_number(value.median, decimals);
    const bool crosses = most < limit && most + 10 + svg_text_width(number.bytes) > limit;
    svg_text(out, (crosses ? limit : most) + 6, y, "value", number.bytes);
}

static void draw_bars(FILE *out, const results *all, const lineup *shown, bool added, double left,
                      double right) {
    double most = 0;
    for (int i = 0; i < shown->count; i++)
        most = fmax(most, bar_of(shown->rows[i], added).most);
    axis along = axis_linear(most, 6, left, right - VALUE_ROOM);
    along.high = most > 0 ? most : along.high; /* the longest bar fills the panel */
    const double bottom = BARS_TOP + shown->count * BAR_PITCH;

    text subtitle = {""};
    if (added)
        text_add(&subtitle, "to a busy scene of %.1f ms; less is better",
                 series_spread(&all->scene_ms).median);
    else
        text_add(&subtitle, "unpaced; more is better");
    svg_text(out, left, 18, "title", added ? "Frame time added, ms" : "Frames a second");
    svg_text(out, left, 36, "faint", subtitle.bytes);
    axis_draw(out, &along, BARS_TOP, bottom);

    const row *limit = results_find(all, METHOD_MEMCPY_PINNED, GLTAP_FORMAT_RGBA8, false);
    double x = NAN;
    if (limit && !added && limit->frames_per_second.count > 0) {
        x = axis_place(&along, limit->figures.frames_per_second.median);
        text label = {""};
        text_add(&label, "the link's limit for RGBA8: %.1f GB/s",
                 limit->figures.gigabytes_per_second);
        const double half = svg_text_width(label.bytes) / 2 * 0.8; /* smaller type */
        svg_line(out, x, BARS_TOP - 2, x, bottom, "limit");
        svg_text(out, fmin(fmax(x, left + half), right - half), BARS_TOP - 11, "limit middle",
                 label.bytes);
    }
    for (int i = 0; i < shown->count; i++)
        draw_bar(out, &along, BARS_TOP + (i + 0.5) * BAR_PITCH, shown->rows[i], added, x);
}

static void draw_key(FILE *out, double x, double y) {
    svg_rectangle(out, x, y - 5, 10, 10, "ours");
    svg_text(out, x + 16, y, "faint", "gltap");
    svg_rectangle(out, x + 70, y - 5, 10, 10, "theirs");
    svg_text(out, x + 86, y, "faint", "references");
    svg_line(out, x + 174, y, x + 194, y, "mark");
    svg_text(out, x + 200, y, "faint", "range of the rounds");
}

void plot_methods(FILE *out, const results *all, bool captioned) {
    const lineup shown = line_up(all, false);
    const double key = BARS_TOP + shown.count * BAR_PITCH + 40;
    svg_begin(out, key + (captioned ? 58 : 14), "Added frame time and frames a second, by method");
    for (int i = 0; i < shown.count; i++)
        svg_text(out, shown.left - MARGIN, BARS_TOP + (i + 0.5) * BAR_PITCH, "end",
                 shown.rows[i]->name);
    double left = shown.left;
    if (all->scene_ms.count > 0) {
        left = (shown.left + SVG_WIDTH) / 2;
        draw_bars(out, all, &shown, true, shown.left, left - MARGIN);
    }
    draw_bars(out, all, &shown, false, left, SVG_WIDTH - MARGIN);
    draw_key(out, shown.left, key);
    if (captioned) {
        text machine = {""};
        text_add(&machine, "%s, OpenGL %s", all->renderer.bytes, all->version.bytes);
        svg_text(out, shown.left, key + 24, "faint", machine.bytes);
        svg_text(out, shown.left, key + 42, "faint", tables_conditions(all).bytes);
    }
    svg_end(out);
}

/* ---- Latency, frame by frame ---- */

enum { PANELS_ACROSS = 3, PANEL_HEIGHT = 136, TRACE_HEIGHT = 76, NUMBER_ROOM = 40 };

bool plot_has_latency(const results *all) {
    return line_up(all, true).count > 0;
}

static double latency_ms(const frame_time *frame) {
    return frame->dropped || frame->latency_ns < 0 ? NAN : (double)frame->latency_ns / 1e6;
}

/* Where frames outnumber the points, each point shows the worst of its frames. */
static void draw_trace(FILE *out, const row *shown, const axis *up, double left, double right) {
    const frame_log *log = &shown->paced;
    const int points = (int)fmin(log->count, right - left);
    fprintf(out, "<path class=\"trace %s\" d=\"", colour_of(shown));
    bool joined = false;
    for (int point = 0, frame = 0; point < points; point++) {
        double worst = NAN;
        for (; frame < (point + 1) * log->count / points; frame++)
            worst = fmax(worst, latency_ms(&log->frames[frame]));
        if (!isnan(worst))
            fprintf(out, joined ? "L%.1f %.1f" : "M%.1f %.1fh0",
                    left + (right - left) * point / fmax(points - 1, 1), axis_place(up, worst));
        joined = !isnan(worst);
    }
    fputs("\"/>\n", out);
}

static void draw_panel(FILE *out, const row *shown, double x, double y, double width) {
    const double left = x + NUMBER_ROOM, right = x + width - 2 * MARGIN;
    const double top = y + 32, bottom = top + TRACE_HEIGHT;
    const axis up = axis_linear(shown->figures.latency_ms.worst, 3, bottom, top);
    svg_text(out, left, y + 14, "title", shown->name);
    for (int i = 0; i <= lround(up.high / up.step); i++) {
        text number = {""};
        text_add(&number, "%g", i * up.step);
        const double level = axis_place(&up, i * up.step);
        svg_line(out, left, level, right, level, "grid");
        svg_text(out, left - 6, level, "faint end", number.bytes);
    }
    text last = {""};
    text_add(&last, "frame %d", shown->paced.count - 1);
    svg_text(out, right, bottom + 12, "faint end", last.bytes);
    draw_trace(out, shown, &up, left, right);
}

void plot_latency_by_frame(FILE *out, const results *all) {
    const lineup shown = line_up(all, true);
    const int lines = (shown.count + PANELS_ACROSS - 1) / PANELS_ACROSS;
    const double width = (double)SVG_WIDTH / PANELS_ACROSS;
    svg_begin(out, lines * PANEL_HEIGHT, "The latency of each frame, by method");
    for (int i = 0; i < shown.count; i++) {
        const int line = i / PANELS_ACROSS;
        draw_panel(out, shown.rows[i], i % PANELS_ACROSS * width, line * PANEL_HEIGHT, width);
    }
    svg_end(out);
}

/* ---- Latency's distribution ---- */

enum { BINS = 150, RIDGES_TOP = 26, RIDGE_PITCH = 34, RIDGE_HEIGHT = 24, FIGURE_ROOM = 66 };

static void draw_histogram(FILE *out, const row *shown, const axis *along, double base) {
    const double width = (along->end - along->start) / BINS;
    int counts[BINS] = {0}, fullest = 1;
    for (int i = 0; i < shown->paced.count; i++) {
        const double value = latency_ms(&shown->paced.frames[i]);
        if (isnan(value))
            continue;
        const int bin = (int)fmin((axis_place(along, value) - along->start) / width, BINS - 1);
        if (++counts[bin] > fullest)
            fullest = counts[bin];
    }
    svg_line(out, along->start, base, along->end, base, "grid");
    for (int bin = 0; bin < BINS; bin++) {
        /* A single slow frame must still show. */
        const double height = fmax((double)RIDGE_HEIGHT * counts[bin] / fullest, 2.5);
        if (counts[bin] > 0)
            svg_rectangle(out, along->start + bin * width, base - height, width - 0.5, height,
                          colour_of(shown));
    }
}

void plot_latency_distribution(FILE *out, const results *all) {
    const lineup shown = line_up(all, true);
    double least = INFINITY, most = 0;
    for (int i = 0; i < shown.count; i++) {
        const frame_log *log = &shown.rows[i]->paced;
        for (int frame = 0; frame < log->count; frame++)
            least = fmin(least, latency_ms(&log->frames[frame]));
        most = fmax(most, shown.rows[i]->figures.latency_ms.worst);
    }
    const double p99 = SVG_WIDTH - MARGIN, median = p99 - FIGURE_ROOM;
    const axis along = axis_logarithmic(least, most, shown.left, median - FIGURE_ROOM);
    const double bottom = RIDGES_TOP + shown.count * RIDGE_PITCH;

    svg_begin(out, bottom + 44, "The distribution of latency, by method");
    axis_draw(out, &along, RIDGES_TOP, bottom);
    svg_text(out, (along.start + along.end) / 2, bottom + 32, "faint middle",
             "latency, ms (logarithmic)");
    svg_text(out, median, RIDGES_TOP - 8, "faint end", "median");
    svg_text(out, p99, RIDGES_TOP - 8, "faint end", "p99");
    for (int i = 0; i < shown.count; i++) {
        const row *at = shown.rows[i];
        const double base = RIDGES_TOP + (i + 1) * RIDGE_PITCH, y = base - 10;
        svg_text(out, shown.left - MARGIN, y, "end", at->name);
        svg_text(out, median, y, "end", cell_of_number(at->figures.latency_ms.median, 3).bytes);
        svg_text(out, p99, y, "end", cell_of_number(at->figures.latency_ms.p99, 3).bytes);
        draw_histogram(out, at, &along, base);
    }
    svg_end(out);
}
