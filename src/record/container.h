/* The kinds of file that a recording can be, by name. */
#ifndef GLTAP_RECORD_CONTAINER_H
#define GLTAP_RECORD_CONTAINER_H

#include <gltap/gltap.h>

/* Which sink writes the file. */
enum container_kind { CONTAINER_FFMPEG, CONTAINER_Y4M, CONTAINER_RAW, CONTAINER_STILLS };

struct container {
    const char *name; /* the extension, in lower case */
    enum container_kind kind;

    /* Where gltap writes the file itself: the fullest frames that it can hold. */
    gltap_format format;
    const char *pixel_format; /* FFmpeg's name for the bytes of a CONTAINER_RAW file */

    /* CONTAINER_FFMPEG */
    const char *muxer;
    bool matroska; /* else one of the MP4 kind */
};

/* The container that `name` asks for. If that is NULL, the one for the path's extension. */
gltap_status gltap_container_find(const char *path, const char *name,
                                  const struct container **container);

/* The path's last dot, if that is in the file's own name; else the path's end. */
const char *gltap_path_extension(const char *path);

/* Cuts the text to fit. Unlike tolower, it ignores the locale. */
void gltap_lower_case(char *to, size_t size, const char *text);

#endif
