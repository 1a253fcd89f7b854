#include "tools/record/stream_notes.h"

#include <err.h>
#include <inttypes.h>
#include <stdio.h>

void stream_notes_update(gltap_writer *writer, bool *lost, const progress *line) {
    if ((gltap_writer_check_stream(writer) == GLTAP_ERR_IO) == *lost)
        return;
    *lost = !*lost;
    progress_clear(line);
    if (*lost)
        warnx("%s. gltap keeps trying", gltap_last_error());
    else
        warnx("the stream has reached its server");
}

void stream_notes_summarise(const gltap_record_stats *stats) {
    fprintf(stderr,
            "stream   %" PRIu64 " frames sent, %" PRIu64 " dropped, %" PRIu64 " reconnect%s",
            stats->stream_sent, stats->stream_dropped, stats->stream_reconnects,
            stats->stream_reconnects == 1 ? "" : "s");
    fputs(stats->stream_sent ? "\n" : "; the server was never reached\n", stderr);
}
