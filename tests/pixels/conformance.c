/* Random sources through random taps, on every route and kind of context, against the reference.
 *
 *   test-conformance [egl|glx]
 *
 * A case is one gltap_submit, or up to four parts through gltap_submit_parts or gltap_read.
 * It passes only on the route that it names, and each route has a least number of frames.
 * Cases are numbered, and a number and the seed settle a case on a given driver.
 *   GLTAP_TEST_CASES, GLTAP_TEST_FIRST  how many to run, and from which
 *   GLTAP_TEST_SEED                     another set of cases
 *   GLTAP_TEST_SECONDS                  start none after this long; 0 for no limit. By default a
 *                                       run with no count stops after 25 s on an NVIDIA GPU
 *   GLTAP_TEST_ONLY                     only the routes whose name contains this
 *   GLTAP_TEST_SHOWN                    describe this many failures, alike or not
 *   GLTAP_TEST_VERBOSE=1                describe every case before it runs */
#include "choices.h"
#include "support/capture.h"
#include "tally.h"
#include "trial.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    FORMATS = GLTAP_FORMAT_RAW + 1,
    CONTEXTS = 12,
    CASES_PER_TAP = 12,
    CASES_PER_ROUND = CASES_PER_TAP * TEST_ALL_ROUTES * CONTEXTS,
    DEFAULT_CASES = 3 * CASES_PER_ROUND,
    GPU_SECONDS = 25,
    LEAST_PERCENT = 70, /* of a route's cases must give a frame */
};

struct stage {
    bool tried;
    struct test_context *context;
    struct painter painter;
};

struct run {
    uint64_t seed;
    enum test_platform platform;
    struct stage stages[CONTEXTS];
    uint64_t due[TEST_ALL_ROUTES];    /* the cases that fell to each route */
    uint64_t frames[TEST_ALL_ROUTES]; /* of those, the ones that gave right frames on it */
};

static struct test_random stream(uint64_t seed, uint64_t number, int purpose) {
    struct test_random random = {seed};
    random.state = test_random_next(&random) + 2 * number + purpose;
    return (struct test_random){test_random_next(&random)};
}

/* A case that fails for a GL error knows only the error's code. */
static void GLAD_API_PTR print_gl_error(GLenum source, GLenum type, GLuint id, GLenum severity,
                                        GLsizei length, const GLchar *message, const void *user) {
    (void)source, (void)id, (void)severity, (void)length, (void)user;
    if (type == GL_DEBUG_TYPE_ERROR)
        printf("The driver says: %s\n", message);
}

/* Each API plain, debug, no-error and robust, with windows of several sizes and kinds. */
static struct stage *enter_stage(struct run *run, int index) {
    struct stage *stage = &run->stages[index];
    struct test_random random = stream(run->seed, index, 0);
    struct test_context_options options = {.platform = run->platform,
                                           .api = index % 3,
                                           .debug = index / 3 == 1,
                                           .no_error = index / 3 == 2,
                                           .robust = index / 3 == 3,
                                           .depth_bits = 24,
                                           .stencil_bits = index % 5 == 4 ? 0 : 8,
                                           .samples = index % 4 == 3 ? 4 : 0};
    options.width = test_random_between(&random, 17, 150);
    options.height = test_random_between(&random, 17, 100);
    if (!stage->tried) {
        stage->tried = true;
        stage->context = test_context_create(&options);
        /* Not every platform has multisampled windows, and the rest is worth running without. */
        if (!stage->context && options.samples) {
            options.samples = 0;
            stage->context = test_context_create(&options);
        }
        stage->painter.context = stage->context;
    }
    if (stage->context)
        test_context_make_current(stage->context);
    if (stage->context && options.debug && glDebugMessageCallback) {
        glEnable(GL_DEBUG_OUTPUT_SYNCHRONOUS);
        glDebugMessageCallback(print_gl_error, NULL);
    }
    return stage;
}

static bool create_tap(struct subject *subject, uint64_t number) {
    tally_case(number, subject->route->name, subject->painter->context->name, "creating the tap");
    if (test_route_create(subject->route, &subject->config, &subject->tap) != GLTAP_OK) {
        tally_fail(gltap_last_error(), "create: %s", gltap_last_error());
        return false;
    }
    const GLenum error = glGetError();
    if (error)
        tally_fail("GL error after create", "create, or a destroy before it, left 0x%x", error);
    return !error;
}

/* Cases `first` up to `end` share a tap, unless one fails and may have spoilt it. */
static void run_tap(struct run *run, uint64_t first, uint64_t end) {
    uint64_t tap_number = first / CASES_PER_TAP;
    uint64_t route = tap_number % TEST_ALL_ROUTES;
    uint64_t context = (tap_number / TEST_ALL_ROUTES + route) % CONTEXTS;
    uint64_t round = first / CASES_PER_ROUND;
    struct test_random random = stream(run->seed, CONTEXTS + tap_number, 0);
    const char *only = getenv("GLTAP_TEST_ONLY");
    struct subject subject = {.route = &test_routes[route]};
    if (only && !strstr(subject.route->name, only))
        return;
    /* A round gives each route every format, and three rounds do so on each API. Neighbouring taps
     * differ in all three, for the sake of short runs. */
    subject.config = choose_config((context + 4 * route + round) % FORMATS, &random);
    /* Zink takes seconds to compile some shaders, and does so while a read waits. */
    subject.config.timeout_ns = 2 * TEST_PATIENCE_NS;
    struct stage *stage = enter_stage(run, (int)context);
    subject.painter = &stage->painter;
    run->due[route] += stage->context ? end - first : 0;
    const char *obstacle = stage->context ? test_route_obstacle(subject.route, stage->context)
                                          : "the driver has no such context";
    for (uint64_t number = first; number < end; number++) {
        if (obstacle) {
            tally_skip(obstacle);
            continue;
        }
        random = stream(run->seed, number, 1);
        if (subject.tap || create_tap(&subject, number))
            run->frames[route] += trial_run(&subject, number, &random) == PASSED;
    }
    subject_close(&subject);
}

/* Excuses and refusals must not eat a route's cases. The slack is for short runs, where one tap of
 * a format that the context cannot read weighs a lot. A run that asked for a tap on every route
 * needs some frames on each, even if it was cut short. */
static bool every_route_ran(const struct run *run, uint64_t asked) {
    const char *only = getenv("GLTAP_TEST_ONLY");
    bool ran = test_has_enough_routes(run->stages[0].context);
    for (size_t index = 0; index < TEST_ALL_ROUTES; index++) {
        const struct test_route *route = &test_routes[index];
        if (test_route_obstacle(route, run->stages[0].context) ||
            (only && !strstr(route->name, only)))
            continue;
        int64_t least = (int64_t)run->due[index] * LEAST_PERCENT / 100 - CASES_PER_TAP;
        if (asked >= CASES_PER_ROUND && least < CASES_PER_TAP / 2)
            least = CASES_PER_TAP / 2;
        bool enough = (int64_t)run->frames[index] >= least;
        printf("%s%s: right frames in %" PRIu64 " of %" PRIu64 " cases; the least is %" PRId64 "\n",
               enough ? "" : "FAILED ", route->name, run->frames[index], run->due[index],
               least < 0 ? 0 : least);
        ran = ran && enough;
    }
    return ran;
}

int main(int count, char **arguments) {
    const char *platform = count > 1 ? arguments[1] : "egl";
    if (count > 2 || (strcmp(platform, "egl") != 0 && strcmp(platform, "glx") != 0)) {
        fprintf(stderr, "usage: %s [egl|glx]\n", arguments[0]);
        return 2;
    }
    char command[512];
    snprintf(command, sizeof command, "%s %s", arguments[0], platform);
    setvbuf(stdout, NULL, _IOLBF, 0);
    struct run run = {.seed = test_seed(), .platform = *platform == 'g' ? TEST_GLX : TEST_EGL};
    const struct test_context *context = enter_stage(&run, 0)->context;
    if (!context)
        return EXIT_FAILURE;
    printf("%s\n", context->name);

    uint64_t number = test_setting("GLTAP_TEST_FIRST", 0);
    uint64_t asked = test_setting("GLTAP_TEST_CASES", DEFAULT_CASES);
    uint64_t end = number + asked;
    uint64_t seconds = test_setting(
        "GLTAP_TEST_SECONDS", context->nvidia && !getenv("GLTAP_TEST_CASES") ? GPU_SECONDS : 0);
    int64_t start = gltap_now_ns();
    tally_start(command, run.seed);
    while (number < end && (!seconds || (gltap_now_ns() - start) / 1000000000 < (int64_t)seconds)) {
        uint64_t next = (number / CASES_PER_TAP + 1) * CASES_PER_TAP;
        run_tap(&run, number, next < end ? next : end);
        number = next;
    }
    if (number < end)
        printf("Out of time. To go on: GLTAP_TEST_FIRST=%" PRIu64 "\n", number);
    bool enough = every_route_ran(&run, asked);
    for (int index = 0; index < CONTEXTS; index++)
        test_context_destroy(run.stages[index].context);
    int status = tally_finish();
    return enough ? status : EXIT_FAILURE;
}
