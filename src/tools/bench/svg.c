#include "tools/bench/svg.h"

#include "tools/text.h"

#include <math.h>
#include <string.h>

static const unsigned char style[] = {
#include "plot.css.inc"
};

void svg_begin(FILE *out, double height, const char *title) {
    fprintf(out,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"plot\" role=\"img\" width=\"%d\" "
            "height=\"%.0f\" viewBox=\"0 0 %d %.0f\" aria-label=\"",
            SVG_WIDTH, height, SVG_WIDTH, height);
    text_write_markup(out, title);
    fprintf(out, "\">\n<style>\n%s</style>\n", (const char *)style);
    svg_rectangle(out, 0, 0, SVG_WIDTH, height, "paper");
}

void svg_end(FILE *out) {
    fputs("</svg>\n", out);
}

void svg_text(FILE *out, double x, double y, const char *classes, const char *words) {
    fprintf(out, "<text x=\"%.1f\" y=\"%.1f\" class=\"%s\">", x, y + 4.5, classes);
    text_write_markup(out, words);
    fputs("</text>\n", out);
}

void svg_line(FILE *out, double x1, double y1, double x2, double y2, const char *classes) {
    fprintf(out, "<line x1=\"%.1f\" y1=\"%.1f\" x2=\"%.1f\" y2=\"%.1f\" class=\"%s\"/>\n", x1, y1,
            x2, y2, classes);
}

void svg_rectangle(FILE *out, double x, double y, double width, double height,
                   const char *classes) {
    fprintf(out, "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" class=\"%s\"/>\n", x,
            y, width, height, classes);
}

double svg_text_width(const char *words) {
    return 8 * (double)strlen(words);
}

/* The round numbers are 1, 2 and 5 times a power of ten. Number 0 is 1. */
static double round_number(int index) {
    const int digit = (index % 3 + 3) % 3, exponent = (index - digit) / 3;
    return (const double[]){1, 2, 5}[digit] * pow(10, exponent);
}

/* Of the first round number that is no less than `value`, from a millionth to a million million. */
static int round_index(double value) {
    int index = -18;
    while (index < 36 && round_number(index) < value * (1 - 1e-9))
        index++;
    return index;
}

axis axis_linear(double most, int steps, double start, double end) {
    most = most > 0 ? most : 1;
    const double step = round_number(round_index(most / steps));
    return (axis){0, ceil(most / step) * step, start, end, step};
}

axis axis_logarithmic(double least, double most, double start, double end) {
    return (axis){round_number(round_index(least) - 1), round_number(round_index(most)), start, end,
                  0};
}

double axis_place(const axis *along, double value) {
    value = fmin(fmax(value, along->low), along->high);
    const double share = along->step > 0 ? value / along->high
                                         : log(value / along->low) / log(along->high / along->low);
    return along->start + share * (along->end - along->start);
}

static void draw_tick(FILE *out, const axis *along, double value, double top, double bottom) {
    char number[32];
    snprintf(number, sizeof number, "%g", value);
    const double x = axis_place(along, value);
    svg_line(out, x, top, x, bottom, "grid");
    svg_text(out, x, bottom + 12, "faint middle", number);
}

void axis_draw(FILE *out, const axis *along, double top, double bottom) {
    if (along->step > 0) {
        for (int i = 0; i * along->step <= along->high * (1 + 1e-9); i++)
            draw_tick(out, along, i * along->step, top, bottom);
        return;
    }
    const int first = round_index(along->low), last = round_index(along->high);
    for (int index = first; index <= last; index++) {
        if (last - first <= 10 || index % 3 == 0)
            draw_tick(out, along, round_number(index), top, bottom);
    }
}
