#include "tools/frame_csv.h"

#include "tools/text.h"

#include <inttypes.h>

void frame_csv_write_header(FILE *out) {
    fputs(FRAME_CSV_COLUMNS "\n", out);
}

static void write_word(FILE *out, const char *word) {
    text_write_csv(out, word);
    fputc(',', out);
}

static void write_time(FILE *out, int64_t time_ns) {
    if (time_ns >= 0)
        fprintf(out, "%" PRId64 ".%06" PRId64, time_ns / 1000000, time_ns % 1000000);
    fputc(',', out);
}

void frame_csv_write(FILE *out, const frame_stream *stream, const frame_time *frame) {
    write_word(out, stream->name);
    write_word(out, stream->method);
    write_word(out, gltap_format_name(stream->format));
    fprintf(out, "%d,%d,", stream->width, stream->height);
    write_word(out, stream->pacing);
    fprintf(out, "%" PRId64 ",", frame->index);
    write_time(out, frame->submit_ns);
    write_time(out, frame->call_ns);
    write_time(out, frame->latency_ns);
    fprintf(out, "%d,", frame->dropped);
    text_write_csv(out, stream->renderer);
    fprintf(out, "%s\n", stream->more_fields ? stream->more_fields : "");
}
