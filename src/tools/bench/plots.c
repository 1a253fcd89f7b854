#include "tools/bench/plots.h"

#include "tools/bench/svg.h"
#include "tools/bench/tables.h"

#include <math.h>

enum { MARGIN = 12 };

/* The rows that one plot shows. */
struct lineup {
    int count;
    const struct row *rows[MAX_ROWS];
    double left; /* where their names end and the plot may begin */
};

static struct lineup line_up(const struct results *results, bool need_latency) {
    struct lineup lineup = {0};
    for (const struct row *row = results->rows; row < results->rows + results->row_count; row++) {
        if (row->state != ROW_MEASURED || (need_latency && isnan(row->figures.latency_ms.median)))
            continue;
        lineup.rows[lineup.count++] = row;
        lineup.left = fmax(lineup.left, svg_text_width(row->name));
    }
    lineup.left += 2 * MARGIN;
    return lineup;
}

static const char *colour_of(const struct row *row) {
    return row->method->reference ? "theirs" : "ours";
}

/* ---- The methods side by side ---- */

enum { BARS_TOP = 66, BAR_PITCH = 28, BAR_HEIGHT = 14, WHISKER_DROP = 9, VALUE_ROOM = 58 };

static spread bar_of(const struct row *row, bool added) {
    return added ? row->figures.added_ms : row->figures.frames_per_second;
}

/* The number stands at the bar's end, which is the median. The range of the rounds goes under the
 * bar, so that it does not run through the number. */
static void draw_bar(FILE *out, const axis *along, double y, const struct row *row, bool added) {
    const spread value = bar_of(row, added);
    if (isnan(value.median))
        return;
    const double median = axis_place(along, value.median);
    svg_rectangle(out, along->start, y - BAR_HEIGHT / 2.0, fmax(median - along->start, 1),
                  BAR_HEIGHT, colour_of(row));
    const int decimals = added ? 3 : value.median < 100;
    svg_text(out, median + 6, y, "value", cell_of_number(value.median, decimals).bytes);
    const double least = axis_place(along, value.least), most = axis_place(along, value.most);
    if (most - least >= 3)
        svg_line(out, least, y + WHISKER_DROP, most, y + WHISKER_DROP, "mark");
}

static void draw_bars(FILE *out, const struct results *results, const struct lineup *lineup,
                      bool added, double left, double right) {
    double most = 0;
    for (int i = 0; i < lineup->count; i++)
        most = fmax(most, bar_of(lineup->rows[i], added).most);
    axis along = axis_linear(most, 6, left, right - VALUE_ROOM);
    along.high = most > 0 ? most : along.high; /* the longest bar fills the panel */
    const double bottom = BARS_TOP + lineup->count * BAR_PITCH;

    text subtitle = {""};
    if (added)
        text_add(&subtitle, "to a busy scene of %.1f ms; less is better",
                 series_spread(&results->scene_ms).median);
    else
        text_add(&subtitle, "unpaced; more is better");
    svg_text(out, left, 18, "title", added ? "Frame time added, ms" : "Frames a second");
    svg_text(out, left, 36, "faint", subtitle.bytes);
    axis_draw(out, &along, BARS_TOP, bottom);

    const struct row *limit = results_link_limit(results);
    if (limit && !added && limit->frames_per_second.count > 0) {
        const double x = axis_place(&along, limit->figures.frames_per_second.median);
        text label = {""};
        text_add(&label, "the link's limit for RGBA8: %.1f GB/s",
                 limit->figures.gigabytes_per_second);
        const double half = svg_text_width(label.bytes) / 2 * 0.8; /* smaller type */
        svg_line(out, x, BARS_TOP - 2, x, bottom, "limit");
        svg_text(out, fmin(fmax(x, left + half), right - half), BARS_TOP - 11, "limit middle",
                 label.bytes);
    }
    for (int i = 0; i < lineup->count; i++)
        draw_bar(out, &along, BARS_TOP + (i + 0.5) * BAR_PITCH, lineup->rows[i], added);
}

static void draw_key(FILE *out, double x, double y) {
    svg_rectangle(out, x, y - 5, 10, 10, "ours");
    svg_text(out, x + 16, y, "faint", "gltap");
    svg_rectangle(out, x + 70, y - 5, 10, 10, "theirs");
    svg_text(out, x + 86, y, "faint", "references");
    svg_line(out, x + 174, y, x + 194, y, "mark");
    svg_text(out, x + 200, y, "faint", "range of the rounds");
}

void plot_methods(FILE *out, const struct results *results, bool captioned) {
    const struct lineup lineup = line_up(results, false);
    const double key = BARS_TOP + lineup.count * BAR_PITCH + 40;
    svg_begin(out, key + (captioned ? 58 : 14), "Added frame time and frames a second, by method");
    for (int i = 0; i < lineup.count; i++)
        svg_text(out, lineup.left - MARGIN, BARS_TOP + (i + 0.5) * BAR_PITCH, "end",
                 lineup.rows[i]->name);
    double left = lineup.left;
    if (results->scene_ms.count > 0) {
        left = (lineup.left + SVG_WIDTH) / 2;
        draw_bars(out, results, &lineup, true, lineup.left, left - MARGIN);
    }
    draw_bars(out, results, &lineup, false, left, SVG_WIDTH - MARGIN);
    draw_key(out, lineup.left, key);
    if (captioned) {
        text machine = {""};
        text_add(&machine, "%s, OpenGL %s", results->renderer.bytes, results->version.bytes);
        svg_text(out, lineup.left, key + 24, "faint", machine.bytes);
        svg_text(out, lineup.left, key + 42, "faint", tables_conditions(results).bytes);
    }
    svg_end(out);
}

/* ---- Latency, frame by frame ---- */

enum { PANELS_ACROSS = 3, PANEL_HEIGHT = 136, TRACE_HEIGHT = 76, NUMBER_ROOM = 40 };

bool plot_has_latency(const struct results *results) {
    return line_up(results, true).count > 0;
}

static double latency_ms(const frame_time *frame) {
    return frame->dropped || frame->latency_ns < 0 ? NAN : (double)frame->latency_ns / 1e6;
}

/* Where frames outnumber the points, each point shows the worst of its frames. */
static void draw_trace(FILE *out, const struct row *row, const axis *up, double left,
                       double right) {
    const frame_log *log = &row->paced;
    const int points = (int)fmin(log->count, right - left);
    fprintf(out, "<path class=\"trace %s\" d=\"", colour_of(row));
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

static void draw_panel(FILE *out, const struct row *row, double x, double y, double width) {
    const double left = x + NUMBER_ROOM, right = x + width - 2 * MARGIN;
    const double top = y + 32, bottom = top + TRACE_HEIGHT;
    const axis up = axis_linear(row->figures.latency_ms.worst, 3, bottom, top);
    svg_text(out, left, y + 14, "title", row->name);
    for (int i = 0; i <= lround(up.high / up.step); i++) {
        text number = {""};
        text_add(&number, "%g", i * up.step);
        const double level = axis_place(&up, i * up.step);
        svg_line(out, left, level, right, level, "grid");
        svg_text(out, left - 6, level, "faint end", number.bytes);
    }
    text last = {""};
    text_add(&last, "frame %d", row->paced.count - 1);
    svg_text(out, right, bottom + 12, "faint end", last.bytes);
    draw_trace(out, row, &up, left, right);
}

void plot_latency_by_frame(FILE *out, const struct results *results) {
    const struct lineup lineup = line_up(results, true);
    const int lines = (lineup.count + PANELS_ACROSS - 1) / PANELS_ACROSS;
    const double width = (double)SVG_WIDTH / PANELS_ACROSS;
    svg_begin(out, lines * PANEL_HEIGHT, "The latency of each frame, by method");
    for (int i = 0; i < lineup.count; i++) {
        const int line = i / PANELS_ACROSS;
        draw_panel(out, lineup.rows[i], i % PANELS_ACROSS * width, line * PANEL_HEIGHT, width);
    }
    svg_end(out);
}

/* ---- Latency's distribution ---- */

enum { BINS = 150, RIDGES_TOP = 26, RIDGE_PITCH = 34, RIDGE_HEIGHT = 24, FIGURE_ROOM = 66 };

static void draw_histogram(FILE *out, const struct row *row, const axis *along, double base) {
    const double width = (along->end - along->start) / BINS;
    int counts[BINS] = {0}, fullest = 1;
    for (int i = 0; i < row->paced.count; i++) {
        const double value = latency_ms(&row->paced.frames[i]);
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
                          colour_of(row));
    }
}

void plot_latency_distribution(FILE *out, const struct results *results) {
    const struct lineup lineup = line_up(results, true);
    double least = INFINITY, most = 0;
    for (int i = 0; i < lineup.count; i++) {
        const frame_log *log = &lineup.rows[i]->paced;
        for (int frame = 0; frame < log->count; frame++)
            least = fmin(least, latency_ms(&log->frames[frame]));
        most = fmax(most, lineup.rows[i]->figures.latency_ms.worst);
    }
    const double p99 = SVG_WIDTH - MARGIN, median = p99 - FIGURE_ROOM;
    const axis along = axis_logarithmic(least, most, lineup.left, median - FIGURE_ROOM);
    const double bottom = RIDGES_TOP + lineup.count * RIDGE_PITCH;

    svg_begin(out, bottom + 44, "The distribution of latency, by method");
    axis_draw(out, &along, RIDGES_TOP, bottom);
    svg_text(out, (along.start + along.end) / 2, bottom + 32, "faint middle",
             "latency, ms (logarithmic)");
    svg_text(out, median, RIDGES_TOP - 8, "faint end", "median");
    svg_text(out, p99, RIDGES_TOP - 8, "faint end", "p99");
    for (int i = 0; i < lineup.count; i++) {
        const struct row *row = lineup.rows[i];
        const double base = RIDGES_TOP + (i + 1) * RIDGE_PITCH, y = base - 10;
        svg_text(out, lineup.left - MARGIN, y, "end", row->name);
        svg_text(out, median, y, "end", cell_of_number(row->figures.latency_ms.median, 3).bytes);
        svg_text(out, p99, y, "end", cell_of_number(row->figures.latency_ms.p99, 3).bytes);
        draw_histogram(out, row, &along, base);
    }
    svg_end(out);
}
