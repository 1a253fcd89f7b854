/* The demo's OpenGL context, with a window that shows the canvas where one can be had. */
#ifndef GLTAP_DEMO_DISPLAY_H
#define GLTAP_DEMO_DISPLAY_H

#include "arguments.h"

#include "tools/common/headless.h"
#include "tools/scene/canvas.h"

struct display {
    struct GLFWwindow *window; /* NULL when headless */
    bool is_source;
    headless offscreen;
    int64_t shown_ns;
};

/* Makes a context current and loads GL, or says why not on standard error. Where the window is the
 * source, the size in `arguments` becomes the one that the window system granted. */
bool display_open(struct display *display, struct arguments *arguments);
void display_close(struct display *display);

/* Draws the canvas into the window's back buffer, scaled to fit. */
void display_paint(const struct display *display, const canvas *content);

/* Shows the canvas in the window, if there is one. A window that is the source must have been
 * painted already. */
void display_show(struct display *display, const canvas *content);

/* Handles the window's events. True once it has been closed, or Escape pressed. */
bool display_dismissed(struct display *display);

#endif
