#include "rig.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct rig the_rig;
static bool no_thread, jpeg;

struct rig *rig_start(void **state) {
    const struct test_fixture *fixture = *state;
    struct rig *rig = &the_rig;
    watchdog_feed();
    shim_reset();
    if (rig->tap) {
        gltap_cancel(rig->tap);
        consumer_join(&rig->consumer);
        gltap_destroy(rig->tap);
    }
    unsetenv("GLTAP_METHOD");
    unsetenv("GLTAP_CONVERT");
    *rig =
        (struct rig){.context = fixture->context, .route = fixture->route, .no_thread = no_thread};
    scene_create(&rig->scene, RIG_WIDTH, RIG_HEIGHT);
    return rig;
}

static void count_message(gltap_log_level level, const char *message, void *user) {
    (void)user;
    if (the_rig.logged[level]++ < 2 && level != GLTAP_LOG_INFO)
        printf("logged %s: %s\n", gltap_log_level_name(level), message);
}

gltap_status rig_try_open(struct rig *rig, const gltap_config *config) {
    gltap_config logging = config ? *config : (gltap_config){0};
    if (!logging.on_log)
        logging.on_log = count_message;
    logging.no_thread |= no_thread;
    if (jpeg) {
        logging.format = GLTAP_FORMAT_JPEG;
        logging.delta_transfer = false;
    }
    rig->serial = 0;
    rig->detour = (struct test_detour){.no_thread = logging.no_thread};
    for (size_t level = 0; level < TEST_COUNT(rig->logged); level++)
        rig->logged[level] = 0;
    return rig->route ? test_route_create(rig->route, &logging, &rig->tap)
                      : gltap_create(&logging, &rig->tap);
}

void rig_open(struct rig *rig, const gltap_config *config) {
    assert_ok(rig_try_open(rig, config));
}

void rig_close(struct rig *rig) {
    const char *fault =
        rig->route && rig->tap ? test_route_fault(rig->route, rig->tap, rig->detour) : NULL;
    assert_ok(gltap_destroy(rig->tap));
    rig->tap = NULL;
    if (fault)
        fail_msg("not on the route %s: %s", rig->route->name, fault);
}

gltap_status rig_submit(struct rig *rig) {
    gltap_source source = scene_paint(&rig->scene, rig->serial);
    gltap_status status = gltap_submit(rig->tap, &source);
    rig->serial += status == GLTAP_OK || status == GLTAP_DROPPED;
    return status;
}

void rig_fill(struct rig *rig, int count) {
    for (int done = 0; done < count; done++)
        assert_ok(rig_submit(rig));
}

const gltap_frame *rig_take(struct rig *rig, uint64_t index) {
    const gltap_frame *frame = NULL;
    assert_ok(gltap_acquire(rig->tap, TEST_PATIENCE_NS, &frame));
    assert_int_equal(frame->index, index);
    assert_int_equal(frame->tag, index);
    assert_true(scene_matches(frame));
    return frame;
}

void rig_drain(struct rig *rig, uint64_t first, uint64_t end) {
    for (uint64_t index = first; index < end; index++)
        assert_ok(gltap_release(rig->tap, rig_take(rig, index)));
}

void rig_pass(struct rig *rig) {
    rig_fill(rig, 1);
    rig_drain(rig, rig->serial - 1, rig->serial);
}

gltap_status rig_acquire_none(struct rig *rig, int64_t timeout_ns) {
    static const gltap_frame untouched;
    const gltap_frame *frame = &untouched;
    gltap_status status = gltap_acquire(rig->tap, timeout_ns, &frame);
    assert_null(frame);
    return status;
}

void rig_finish_consumer(struct rig *rig, int frames) {
    assert_ok(gltap_finish(rig->tap));
    consumer_join(&rig->consumer);
    if (rig->consumer.end != GLTAP_END)
        fail_msg("the consumer ended with %d: %s", rig->consumer.end, rig->consumer.error);
    assert_int_equal(rig->consumer.wrong, 0);
    assert_int_equal(rig->consumer.frames, frames);
}

gltap_stats rig_stats(struct rig *rig) {
    gltap_stats stats;
    assert_ok(gltap_get_stats(rig->tap, &stats));
    assert_int_equal(stats.submitted,
                     stats.delivered + stats.dropped + stats.failed + stats.pending);
    return stats;
}

bool rig_waits_on_fences(const struct rig *rig) {
    return rig->route->method != GLTAP_METHOD_READPIXELS;
}

bool rig_route_compresses(const struct test_route *route) {
    return route->gpu || HAS_LIBJPEG;
}

static void describe_counts(const gltap_stats *stats, char *text, size_t size) {
    snprintf(text, size,
             "submitted %" PRIu64 ", delivered %" PRIu64 ", dropped %" PRIu64 ", failed %" PRIu64
             ", pending %" PRIu64 ", skipped %" PRIu64,
             stats->submitted, stats->delivered, stats->dropped, stats->failed, stats->pending,
             stats->skipped);
}

void rig_check_counts(struct rig *rig, const gltap_stats *expected, const char *file, int line) {
    gltap_stats stats = rig_stats(rig);
    char counted[200];
    char wanted[200];
    describe_counts(&stats, counted, sizeof counted);
    describe_counts(expected, wanted, sizeof wanted);
    _assert_string_equal(counted, wanted, file, line);
}

void rig_check_mention(const char *text, const char *word, const char *file, int line) {
    if (*text && strcasestr(text, word))
        return;
    print_error("\"%s\" does not mention \"%s\"\n", text, word);
    _fail(file, line);
}

struct test_context_options rig_options(int argc, char **argv) {
    /* So that a log keeps its order, and its end if the watchdog strikes. */
    setvbuf(stdout, NULL, _IOLBF, 0);
    struct test_context_options options = {0};
    for (int index = 1; index < argc; index++) {
        const char *word = argv[index];
        if (!strcmp(word, "glx")) {
            options.platform = TEST_GLX;
        } else if (!strcmp(word, "compatibility")) {
            options.api = TEST_GL_COMPATIBILITY;
        } else if (!strcmp(word, "gles")) {
            options.api = TEST_GLES;
        } else if (!strcmp(word, "no-thread")) {
            no_thread = true;
        } else if (!strcmp(word, "jpeg")) {
            jpeg = true;
        } else if (strcmp(word, "egl") != 0 && strcmp(word, "core") != 0) {
            fprintf(stderr, "usage: %s [egl|glx] [core|compatibility|gles] [no-thread] [jpeg]\n",
                    argv[0]);
            exit(2);
        }
    }
    return options;
}

bool rig_has_no_thread(void) {
    return no_thread;
}

bool rig_has_jpeg(void) {
    return jpeg;
}

static struct test_fixture shared_fixture;

static int share_fixture(void **state) {
    *state = &shared_fixture;
    return 0;
}

int rig_run_group(const struct CMUnitTest *tests, size_t count,
                  const struct test_context_options *options) {
    shared_fixture.context = test_context_create(options);
    if (!shared_fixture.context)
        return (int)count;
    printf("%s\n", shared_fixture.context->name);
    int failed = _cmocka_run_group_tests("once", tests, count, share_fixture, NULL);
    test_context_destroy(shared_fixture.context);
    return failed;
}
