/* The demo's OpenGL context, with a window that shows the canvas where one can be had. */
#ifndef GLTAP_DEMO_DISPLAY_H
#define GLTAP_DEMO_DISPLAY_H

#include "arguments.h"
#include "tools/scene/canvas.h"

#include "tools/common/headless.h"

typedef struct display {
    struct GLFWwindow *window; /* NULL when headless */
    bool is_source;
    headless offscreen;
    int64_t shown_ns;
} display;

/* Makes a context current and loads GL, or says why not on standard error. Where the window is the
 * source, the size in `asked` becomes the one that the window system granted. */
bool display_open(display *screen, arguments *asked);
void display_close(display *screen);

/* Draws the canvas into the window's back buffer, scaled to fit. */
void display_paint(const display *screen, const canvas *picture);

/* Swaps, after painting unless the window is the source and so has been painted already. */
void display_show(display *screen, const canvas *picture);

/* Handles the window's events. True once it has been closed, or Escape pressed. */
bool display_dismissed(display *screen);

#endif
