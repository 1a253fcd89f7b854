/* The times of frames as CSV, a line a frame. docs/bench.md describes the columns. */
#ifndef GLTAP_TOOLS_FRAME_CSV_H
#define GLTAP_TOOLS_FRAME_CSV_H

#include <gltap/gltap.h>

#include <stdio.h>

#define FRAME_CSV_COLUMNS                                                                          \
    "stream,method,format,width,height,pacing,frame,submit_ms,call_ms,latency_ms,dropped,renderer"

/* What the frames of one stream have in common. */
typedef struct frame_stream {
    const char *name, *method, *pacing, *renderer;
    gltap_format format;
    int width, height;
    const char *more_fields; /* ends each line, unless it is NULL; a comma goes before each field */
} frame_stream;

typedef struct frame_time {
    int64_t index;
    int64_t submit_ns;           /* since the run began */
    int64_t call_ns, latency_ns; /* negative if unknown */
    bool dropped;
} frame_time;

void frame_csv_write_header(FILE *out);
void frame_csv_write(FILE *out, const frame_stream *stream, const frame_time *frame);

#endif
