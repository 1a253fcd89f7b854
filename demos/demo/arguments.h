/* The demo's command line. */
#ifndef GLTAP_DEMO_ARGUMENTS_H
#define GLTAP_DEMO_ARGUMENTS_H

#include <gltap/gltap.h>

typedef enum capture_source { SOURCE_TEXTURE, SOURCE_WINDOW } capture_source;

typedef struct arguments {
    int width, height;
    bool size_given;
    double fps;     /* 0: unpaced */
    int64_t frames; /* 0: until stopped */
    bool frames_given;
    capture_source source;
    gltap_method method;
    gltap_format format;
    int slot_count;
    const char *png; /* or NULL */
    bool verify, headless;
} arguments;

/* Exits after --help, and after saying what is wrong with a bad command line. */
arguments arguments_parse(int argc, char **argv);

#endif
