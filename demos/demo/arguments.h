/* The demo's command line. */
#ifndef GLTAP_DEMO_ARGUMENTS_H
#define GLTAP_DEMO_ARGUMENTS_H

#include "tools/common/options.h"

typedef enum capture_source { SOURCE_TEXTURE, SOURCE_WINDOW } capture_source;

typedef struct arguments {
    int width, height;
    bool size_given;
    frame_rate rate;
    double fps;     /* the same; 0: unpaced */
    int64_t frames; /* 0: until stopped */
    bool frames_given;
    capture_source source;
    gltap_method method;
    gltap_format format;
    bool format_given;
    int slot_count;  /* 0: the recorder's choice */
    const char *png; /* or NULL */
    bool verify, headless;
    void *device;              /* an EGLDeviceEXT, or NULL for the first GPU */
    const char *out, *encoder; /* or NULL */
    bool lossless, overwrite;
} arguments;

/* Exits after --help, and after saying what is wrong with a bad command line. */
arguments arguments_parse(int argc, char **argv);

#endif
