/* The sound of a build without libpulse: it only says so. */
#include "tools/record/pulse.h"

#include <err.h>

struct pulse *pulse_open(const char *what, const _Atomic int *cancel) {
    (void)what, (void)cancel;
    warnx("--audio: gltap was built without libpulse; install its headers and build with "
          "-DGLTAP_PULSE=ON");
    return NULL;
}

void pulse_start(struct pulse *pulse, gltap_writer *writer, const struct process_tree *tree) {
    (void)pulse, (void)writer, (void)tree;
}

void pulse_set_stretch(struct pulse *pulse, int64_t from_ns, int64_t until_ns) {
    (void)pulse, (void)from_ns, (void)until_ns;
}

bool pulse_has_just_lost_server(struct pulse *pulse) {
    (void)pulse;
    return false;
}

void pulse_stop(struct pulse *pulse) {
    (void)pulse;
}

void pulse_summarise(const struct pulse *pulse, const gltap_record_stats *stats) {
    (void)pulse, (void)stats;
}

void pulse_close(struct pulse *pulse) {
    (void)pulse;
}
