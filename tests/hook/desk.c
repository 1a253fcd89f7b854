/* A program with several windows, which does as its arguments say:
 *
 *     hook-desk SWAP STEP[=VALUE]...
 *
 * The windows are a, b, c and so on. Window a draws picture.h's frames from 0, b from 1000, and so
 * on. `open=b,64x48,WORD...` makes one, and each WORD is hidden, unmanaged, transient, inner, a
 * window type in capitals, or 'TITLE. `swap=ab,5` draws a and b in turn, five times. */
#include "stage.h"

#define GLX_GLXEXT_PROTOTYPES
#include <GL/glx.h>
#include <X11/Xatom.h>
#include <ctype.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct sheet {
    window window;
    Window top;
    void *context;
    int drawn;
} sheets[8];
static Display *display;
static int pause_ms;

static struct sheet *sheet_of(const char *name) {
    return &sheets[*name - 'a'];
}

static void read_size(const char *text, int *width, int *height) {
    char *rest;
    *width = (int)strtol(text, &rest, 10);
    *height = (int)strtol(rest + 1, NULL, 10);
}

static void set_type(Window top, const char *type) {
    char name[64];
    snprintf(name, sizeof name, "_NET_WM_WINDOW_TYPE_%s", type);
    const Atom atom = XInternAtom(display, name, False);
    XChangeProperty(display, top, XInternAtom(display, "_NET_WM_WINDOW_TYPE", False), XA_ATOM, 32,
                    PropModeReplace, (const unsigned char *)&atom, 1);
}

/* As toolkits do, which draw in a child of the window that has the title and the type. */
static void wrap(struct sheet *sheet) {
    sheet->top = XCreateSimpleWindow(display, DefaultRootWindow(display), 0, 0, sheet->window.width,
                                     sheet->window.height, 0, 0, 0);
    XReparentWindow(display, sheet->window.id, sheet->top, 0, 0);
    XMapWindow(display, sheet->window.id);
}

static void open_window(char *text) {
    struct sheet *sheet = sheet_of(strsep(&text, ","));
    int width, height;
    read_size(strsep(&text, ","), &width, &height);
    sheet->window = stage_make_hidden_window(width, height);
    sheet->top = sheet->window.id;
    bool hidden = false;
    for (const char *word; (word = strsep(&text, ","));) {
        hidden |= strcmp(word, "hidden") == 0;
        if (strcmp(word, "inner") == 0)
            wrap(sheet);
        else if (strcmp(word, "unmanaged") == 0)
            XChangeWindowAttributes(display, sheet->top, CWOverrideRedirect,
                                    &(XSetWindowAttributes){.override_redirect = True});
        else if (strcmp(word, "transient") == 0)
            XSetTransientForHint(display, sheet->top, sheets[0].top);
        else if (*word == '\'')
            XStoreName(display, sheet->top, word + 1);
        else if (isupper(*word))
            set_type(sheet->top, word);
    }
    if (!hidden)
        XMapWindow(display, sheet->top);
    XSync(display, False);
    sheet->context = stage_make_context();
    stage_use(&sheet->window, sheet->context);
}

static void draw(struct sheet *sheet) {
    stage_use(&sheet->window, sheet->context);
    glViewport(0, 0, sheet->window.width, sheet->window.height);
    picture_draw(stage_find, sheet->window.width, sheet->window.height,
                 1000 * (int)(sheet - sheets) + sheet->drawn++);
}

static void swap(char *text) {
    const char *names = strsep(&text, ",");
    for (long count = strtol(text, NULL, 10); count > 0; count--) {
        for (const char *name = names; *name; name++) {
            draw(sheet_of(name));
            stage_swap(&sheet_of(name)->window);
        }
        usleep(pause_ms * 1000);
    }
}

static void resize(char *text) {
    struct sheet *sheet = sheet_of(strsep(&text, ","));
    int width, height;
    read_size(text, &width, &height);
    stage_resize(&sheet->window, width, height);
    stage_use(NULL, NULL); /* so that the driver sees it before the next frame */
}

static void show_part(char *text) {
    struct sheet *sheet = sheet_of(strsep(&text, ","));
    int width, height;
    read_size(text, &width, &height);
    draw(sheet);
    ((PFNGLXCOPYSUBBUFFERMESAPROC)stage_find("glXCopySubBufferMESA"))(display, sheet->window.id, 0,
                                                                      0, width, height);
}

/* While another client has grabbed the server, a round trip would never end. The driver's own swap
 * may make one, so this needs the rival hook that swaps nothing. */
static void swap_without_server(const char *name) {
    Display *other = XOpenDisplay(NULL);
    for (int i = 0; i < 40; i++) {
        if (i == 10) {
            XGrabServer(other);
            XSync(other, False);
            alarm(20);
        }
        stage_swap(&sheet_of(name)->window);
        usleep(5000);
    }
    alarm(0);
    XCloseDisplay(other);
}

/* Stands in for a window manager that is slow, and has shown none of the later windows yet. */
static void hold_back_windows(void) {
    static Display *volatile manager; /* open until the end, and so no leak */
    manager = XOpenDisplay(NULL);
    XSelectInput(manager, DefaultRootWindow(manager), SubstructureRedirectMask);
    XSync(manager, False);
}

/* As if the user had dragged its edge between the drawing and the swap. */
static void resize_late(char *text) {
    struct sheet *sheet = sheet_of(strsep(&text, ","));
    int width, height;
    read_size(text, &width, &height);
    draw(sheet);
    stage_resize(&sheet->window, width, height);
    stage_swap(&sheet->window);
}

static void await(const char *path) {
    while (access(path, F_OK) != 0)
        usleep(2000);
}

#define STEP(name, action)                                                                         \
    do {                                                                                           \
        if (strcmp(word, name) == 0) {                                                             \
            action;                                                                                \
            return;                                                                                \
        }                                                                                          \
    } while (0)

static void take_step(const char *word, char *text) {
    STEP("open", open_window(text));
    STEP("swap", swap(text));
    STEP("show", XMapWindow(display, sheet_of(text)->top));
    STEP("hide", XUnmapWindow(display, sheet_of(text)->top));
    STEP("close", stage_use(NULL, NULL); stage_destroy_window(&sheet_of(text)->window));
    STEP("size", resize(text));
    STEP("size-late", resize_late(text));
    STEP("manager", hold_back_windows());
    STEP("flush", draw(sheet_of(text)); glFlush());
    STEP("show-part", show_part(text));
    STEP("swap-without-server", swap_without_server(text));
    STEP("pause", pause_ms = (int)strtol(text, NULL, 10));
    STEP("sleep", usleep((useconds_t)strtol(text, NULL, 10) * 1000));
    STEP("touch", fclose(fopen(text, "w")));
    STEP("await", await(text));
    STEP("say", printf("%s %d\n", text, getpid()); fflush(stdout));
    errx(2, "no step is called %s", word);
}

int main(int argc, char **argv) {
    if (argc < 2)
        errx(2, "give SWAP STEP...");
    stage_open(argv[1], "usual");
    display = stage_display();
    for (int i = 2; i < argc; i++) {
        char *text = argv[i];
        const char *word = strsep(&text, "=");
        if (!text)
            errx(2, "%s needs a value", word);
        take_step(word, text);
    }
    return 0;
}
