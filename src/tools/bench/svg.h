/* Shapes and axes for the plots. Classes are those of plot.css. */
#ifndef GLTAP_BENCH_SVG_H
#define GLTAP_BENCH_SVG_H

#include <stdbool.h>
#include <stdio.h>

enum { SVG_WIDTH = 880 };

/* With its own style and background, so that it stands alone as well as in a page. */
void svg_begin(FILE *out, double height, const char *title);
void svg_end(FILE *out);

/* `y` is the middle of the text's line. */
void svg_text(FILE *out, double x, double y, const char *classes, const char *words);
void svg_line(FILE *out, double x1, double y1, double x2, double y2, const char *classes);
void svg_rectangle(FILE *out, double x, double y, double width, double height, const char *classes);

/* About how wide a text is drawn, in a generous font. */
double svg_text_width(const char *words);

/* Maps values from `low` to `high` onto positions from `start` to `end`. */
typedef struct axis {
    double low, high, start, end;
    double step; /* between ticks; 0 for a logarithmic axis */
} axis;

/* From 0 to the first round number that holds `most`, in at most `steps` steps. */
axis axis_linear(double most, int steps, double start, double end);

/* Between round numbers that hold `least` and `most`. */
axis axis_logarithmic(double least, double most, double start, double end);

/* Values outside the axis go to its ends. */
double axis_place(const axis *along, double value);

/* For a horizontal axis: grid lines from `top` to `bottom`, and their numbers below. */
void axis_draw(FILE *out, const axis *along, double top, double bottom);

#endif
