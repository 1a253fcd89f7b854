#include "display.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#include <err.h>
#include <math.h>
#include <stdlib.h>

/* A run faster than any screen shows only some of its frames. */
enum { LEAST_SHOW_INTERVAL_NS = 4000000 };

static bool is_set(const char *variable) {
    const char *value = getenv(variable);
    return value && *value;
}

/* The picture's own size, or as much of it as leaves some of the screen free. */
static void choose_window_size(int *width, int *height) {
    int room_width = 0, room_height = 0;
    GLFWmonitor *monitor = glfwGetPrimaryMonitor();
    if (monitor)
        glfwGetMonitorWorkarea(monitor, NULL, NULL, &room_width, &room_height);
    if (room_width <= 0 || room_height <= 0) {
        room_width = 1920;
        room_height = 1080;
    }
    double scale = fmin(1, fmin((double)room_width / *width, (double)room_height / *height) / 1.5);
    *width = (int)fmax(64, round(*width * scale));
    *height = (int)fmax(64, round(*height * scale));
}

static GLFWwindow *create_window(const arguments *asked) {
    if (!glfwInit())
        return NULL;
    int width = asked->width, height = asked->height;
    if (asked->source == SOURCE_WINDOW)
        glfwWindowHint(GLFW_RESIZABLE, GLFW_FALSE);
    else
        choose_window_size(&width, &height);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    GLFWwindow *window = NULL;
    for (const int *version = graphics_versions; *version && !window; version++) {
        glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, *version / 10);
        glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, *version % 10);
        window = glfwCreateWindow(width, height, "gltap", NULL, NULL);
    }
    return window;
}

static bool open_window(display *screen, arguments *asked) {
    GLFWwindow *window = create_window(asked);
    if (window)
        glfwMakeContextCurrent(window);
    if (!window || !gladLoadGL(glfwGetProcAddress)) {
        const char *cause = NULL;
        glfwGetError(&cause);
        warnx("no window (%s); %s", cause ? cause : "OpenGL did not load",
              screen->is_source ? "--source window needs a display" : "going on headless");
        glfwTerminate();
        return false;
    }
    glfwSwapInterval(0); /* --fps sets the pace, not the screen */
    glfwSetInputMode(window, GLFW_STICKY_KEYS, GLFW_TRUE);
    screen->window = window;
    if (screen->is_source) {
        glfwPollEvents(); /* a window manager may have other plans for the size */
        glfwGetFramebufferSize(window, &asked->width, &asked->height);
    }
    return true;
}

bool display_open(display *screen, arguments *asked) {
    *screen = (display){.is_source = asked->source == SOURCE_WINDOW};
    if (screen->is_source)
        return open_window(screen, asked);
    bool want_window = !asked->headless && (is_set("DISPLAY") || is_set("WAYLAND_DISPLAY"));
    if (want_window && open_window(screen, asked))
        return true;
    if (headless_open(&screen->offscreen, asked->device))
        return true;
    warnx("no OpenGL context: %s. Install your GPU's driver, or Mesa (Debian and Ubuntu: "
          "libegl-mesa0 and libgl1-mesa-dri)",
          screen->offscreen.error);
    return false;
}

void display_close(display *screen) {
    if (screen->window)
        glfwTerminate();
    else
        headless_close(&screen->offscreen);
}

void display_paint(const display *screen, const canvas *picture) {
    int room_width, room_height;
    glfwGetFramebufferSize(screen->window, &room_width, &room_height);
    double scale = fmin((double)room_width / picture->width, (double)room_height / picture->height);
    int width = (int)lround(picture->width * scale), height = (int)lround(picture->height * scale);
    int x = (room_width - width) / 2, y = (room_height - height) / 2;

    glBindFramebuffer(GL_READ_FRAMEBUFFER, picture->framebuffer);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
    glClearColor(0, 0, 0, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    glBlitFramebuffer(0, 0, picture->width, picture->height, x, y, x + width, y + height,
                      GL_COLOR_BUFFER_BIT, width == picture->width ? GL_NEAREST : GL_LINEAR);
}

void display_show(display *screen, const canvas *picture) {
    if (!screen->is_source) {
        if (!screen->window || gltap_now_ns() - screen->shown_ns < LEAST_SHOW_INTERVAL_NS)
            return;
        display_paint(screen, picture);
    }
    glfwSwapBuffers(screen->window);
    screen->shown_ns = gltap_now_ns();
}

bool display_dismissed(display *screen) {
    if (!screen->window)
        return false;
    glfwPollEvents();
    if (glfwGetKey(screen->window, GLFW_KEY_ESCAPE) == GLFW_PRESS)
        glfwSetWindowShouldClose(screen->window, GLFW_TRUE);
    return glfwWindowShouldClose(screen->window);
}
