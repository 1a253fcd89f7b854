/* A context, a scene and a tap: what nearly every test of behaviour starts from. */
#ifndef TEST_RIG_H
#define TEST_RIG_H

#include "consumer.h"
#include "process.h"
#include "scene.h"
#include "shim.h"
#include "support/capture.h"

/* Rows of 37 pixels are a whole number of no word size but the pixel's own. */
enum { RIG_WIDTH = 37, RIG_HEIGHT = 23 };

struct rig {
    struct test_context *context;
    const struct test_route *route; /* NULL under rig_run_once */
    bool no_thread;                 /* the command line asks for it in every tap */
    struct scene scene;
    gltap *tap;
    struct test_detour detour; /* what rig_close expects; opening a tap resets it */
    uint64_t serial;           /* of the next picture; from 0 in each tap, like frames' indices */
    struct consumer consumer;
    atomic_int logged[GLTAP_LOG_INFO + 1]; /* by level, unless the config has its own on_log */
};

/* Stops what a failed test left running, feeds the watchdog and makes the scene. The rig is static,
 * so that callbacks and threads may outlive a failure. */
struct rig *rig_start(void **state);

/* These fail the test unless every call works. `config` may be NULL. */
void rig_open(struct rig *rig, const gltap_config *config);
/* Also fails it if the tap left its route. */
void rig_close(struct rig *rig);
/* Submits this many new pictures. */
void rig_fill(struct rig *rig, int count);
/* Acquires the frame with this index, and checks its pixels. */
const gltap_frame *rig_take(struct rig *rig, uint64_t index);
/* Takes and releases the frames from `first` up to but not including `end`. */
void rig_drain(struct rig *rig, uint64_t first, uint64_t end);
/* One new picture, there and back, in a tap with nothing pending. */
void rig_pass(struct rig *rig);
/* Finishes the stream and joins rig->consumer, which must have had this many right frames. */
void rig_finish_consumer(struct rig *rig, int frames);
/* A snapshot whose counts add up. */
gltap_stats rig_stats(struct rig *rig);

/* rig_open, but returning the status. */
gltap_status rig_try_open(struct rig *rig, const gltap_config *config);
/* Paints and submits the next picture. A refused one does not use up its serial number. */
gltap_status rig_submit(struct rig *rig);
/* What acquire says, where the test expects no frame. */
gltap_status rig_acquire_none(struct rig *rig, int64_t timeout_ns);

/* Whether the tap, opened with shim_get_proc, has frames that shim.fences can keep in flight. */
bool rig_waits_on_fences(const struct rig *rig);
/* Without a shader, that takes a library built with libjpeg. */
bool rig_route_compresses(const struct test_route *route);
/* Ends the test as skipped, so that the analyser too knows that nothing follows. */
#define skip_unless(condition, reason)                                                             \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            skip_because(reason);                                                                  \
            return;                                                                                \
        }                                                                                          \
    } while (0)

/* assert_counts(rig, .submitted = 2, .pending = 2): the counts left out are zero. */
#define assert_counts(rig, ...)                                                                    \
    rig_check_counts(rig, &(gltap_stats){__VA_ARGS__}, __FILE__, __LINE__)
void rig_check_counts(struct rig *rig, const gltap_stats *expected, const char *file, int line);

/* Ignores case. */
#define assert_mentions(text, word) rig_check_mention(text, word, __FILE__, __LINE__)
void rig_check_mention(const char *text, const char *word, const char *file, int line);
/* The call gives that status, and the last error has that word in it. */
#define assert_refused(call, status, word)                                                         \
    (assert_status(call, status), assert_mentions(gltap_last_error(), word))

/* Reads the program's arguments: any of egl, glx, core, compatibility, gles, no-thread and jpeg.
 * Exits on others. */
struct test_context_options rig_options(int argc, char **argv);
/* Whether the arguments had no-thread. */
bool rig_has_no_thread(void);
/* Whether they had jpeg. Every tap that the rig opens then makes JPEGs, whatever its config says.
 */
bool rig_has_jpeg(void);
/* Each test on every route, in a new context. These two return how many failed. */
#define rig_run(tests, skip_limit, options)                                                        \
    (rig_has_jpeg() ? test_run_on_jpeg_routes : test_run_on_routes)(tests, TEST_COUNT(tests),      \
                                                                    skip_limit, options)
/* Each test once, all in one context, with the method left to the config. */
#define rig_run_once(tests, options) rig_run_group(tests, TEST_COUNT(tests), options)
int rig_run_group(const struct CMUnitTest *tests, size_t count,
                  const struct test_context_options *options);

#endif
