/* Random sources through random taps, on every route and kind of context, against the reference.
 *
 *   test-conformance [egl|glx]
 *
 * A case passes only on the route that it names, and each route has a least number of frames.
 * Cases are numbered, and a number and the seed settle a case on a given driver.
 *   GLTAP_TEST_CASES, GLTAP_TEST_FIRST  how many to run, and from which
 *   GLTAP_TEST_SEED                     another set of cases
 *   GLTAP_TEST_SECONDS                  start none after this long; 0 for no limit. By default a
 *                                       run with no count stops after 25 s on an NVIDIA GPU
 *   GLTAP_TEST_ONLY                     only the routes whose name contains this
 *   GLTAP_TEST_SHOWN                    describe this many failures, alike or not
 *   GLTAP_TEST_VERBOSE=1                describe every case before it runs */
#include "choices.h"
#include "reference.h"
#include "support/capture.h"
#include "tally.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    FORMATS = GLTAP_FORMAT_RAW + 1,
    CONTEXTS = 12,
    CASES_PER_TAP = 16,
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
    /* Of the tap in use: */
    struct stage *stage;
    const struct test_route *route;
    gltap_config config;
    gltap *tap;
};

static struct test_random stream(uint64_t seed, uint64_t number, int purpose) {
    struct test_random random = {seed};
    random.state = test_random_next(&random) + 2 * number + purpose;
    return (struct test_random){test_random_next(&random)};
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
    return stage;
}

static bool asks_for_part(const struct choice *choice) {
    const gltap_source *request = &choice->plan.request;
    const struct image *image = &choice->image;
    bool all_layers = choice->plan.target == GL_TEXTURE_CUBE_MAP || image->layers == 1 ||
                      request->layers == image->layers;
    return request->x || request->y || request->width % image->width ||
           request->height % image->height || !all_layers;
}

/* Whether glGetTexImage or glGetTextureSubImage is sure to reach the source. */
static bool can_be_copied_out(const struct test_context *context, const struct choice *choice) {
    return !context->gles && choice->plan.target != GL_RENDERBUFFER &&
           choice->plan.naming == SOURCE_BY_NAME &&
           (context->version >= 45 || !asks_for_part(choice));
}

static const char *missing_depth_extension(const struct test_context *context,
                                           const struct choice *choice, gltap_format frame) {
    GLenum attachment = choice->plan.request.attachment;
    bool depth = texel_has_depth(choice->image.format) && attachment != GL_STENCIL_ATTACHMENT &&
                 attachment != GL_STENCIL;
    bool stencil = texel_has_stencil(choice->image.format) && frame == GLTAP_FORMAT_RAW;
    if (depth && stencil)
        return context->reads_depth_stencil ? NULL : "no GL_NV_read_depth_stencil";
    if (stencil)
        return context->reads_stencil ? NULL : "no GL_NV_read_stencil";
    return depth && !context->reads_depth ? "no GL_NV_read_depth" : NULL;
}

/* Why the docs or the context's own specification rule the source out, or NULL. */
static const char *excuse(struct painter *painter, const struct choice *choice,
                          gltap_format frame) {
    const struct test_context *context = painter->context;
    const struct texel_format *format = choice->image.format;
    if (choice->multisampled && texel_has_depth(format) && !context->mesa && !context->nvidia)
        return "this driver may average multisampled depth";
    if (choice->multisampled && format->bits[0] == 24 && strstr(context->name, "llvmpipe"))
        return "llvmpipe changes 24-bit depth as it resolves";
    if (choice->multisampled && choice->plan.request.attachment == GL_FRONT && context->nvidia)
        return "NVIDIA reads black from a multisampled front buffer";
    if (context->mesa && frame == GLTAP_FORMAT_RAW && format->internal == GL_RGB9_E5 &&
        !can_be_copied_out(context, choice))
        return "Mesa's glReadPixels clamps packed RGB9_E5";
    if (!context->gles)
        return context->version < 45 && asks_for_part(choice) &&
                       !source_is_attachable(painter, &choice->plan, &choice->image)
                   ? "before GL 4.5 a texture that no framebuffer takes is read only whole"
                   : NULL;
    if (missing_depth_extension(context, choice, frame))
        return missing_depth_extension(context, choice, frame);
    if (format->kind == TEXEL_SNORM)
        return "GLES drivers read negative samples as 0";
    if (!source_is_attachable(painter, &choice->plan, &choice->image))
        return "GLES reads only through a framebuffer, and the driver refuses the image in one";
    if (frame == GLTAP_FORMAT_RAW && texel_is_packed(format) && format->internal != GL_RGB10_A2 &&
        !source_is_offered_as_stored(painter, &choice->plan, &choice->image))
        return "this GLES driver does not offer the packed texels as they are stored";
    return NULL;
}

static void report(struct run *run, const struct choice *choice, const char *what,
                   const char *detail) {
    static const char *const holds[] = {
        "normalised", "signed normalised", "float",  "unsigned", "signed",
        "depth",      "depth-stencil",     "stencil"};
    char kind[160];
    char saved[512];
    snprintf(saved, sizeof saved, "%s", detail);
    snprintf(kind, sizeof kind, "%s, %s %s on %s", what, holds[choice->image.format->kind],
             describe_target(choice->plan.target), run->stage->context->gles ? "GLES" : "GL");
    long altered = source_altered_texels(&run->stage->painter, &choice->plan, &choice->image);
    if (altered > 0)
        tally_fail(kind, "%s: %s. GL's own calls read %ld texels back altered", what, saved,
                   altered);
    else
        tally_fail(kind, "%s: %s", what, saved);
    while (glGetError() != GL_NO_ERROR)
        continue;
}

static const char *frame_fault(const struct run *run, const struct choice *choice,
                               const gltap_frame *frame) {
    int align = run->config.row_align > 64 ? run->config.row_align : 64;
    if ((uintptr_t)frame->data % align)
        return "the data is not aligned";
    if (frame->memory != run->route->memory)
        return "the frame is in the wrong kind of memory";
    gltap_frame *copy = test_frame_copy(frame);
    if (!copy)
        return "the frame's memory cannot be read";
    struct reference *reference =
        reference_create(&choice->image, &choice->plan.request, &run->config);
    const char *difference = reference_difference(reference, copy);
    reference_destroy(reference);
    free(copy);
    return difference;
}

static bool check_frame(struct run *run, const struct choice *choice) {
    const gltap_frame *frame = NULL;
    gltap_status status = gltap_acquire(run->tap, TEST_PATIENCE_NS / 6, &frame);
    if (status != GLTAP_OK) {
        report(run, choice, "no frame",
               status < 0 ? gltap_last_error() : gltap_status_name(status));
        return false;
    }
    const char *fault = frame_fault(run, choice, frame);
    if (gltap_release(run->tap, frame) != GLTAP_OK)
        fault = gltap_last_error();
    if (fault)
        report(run, choice, "wrong frame", fault);
    const char *detour = test_route_fault(run->route, run->tap,
                                          (struct test_detour){.no_thread = run->config.no_thread});
    if (detour && !fault)
        report(run, choice, "wrong route", detour);
    return !fault && !detour;
}

enum verdict { PASSED, REFUSED, SKIPPED, FAILED };

static enum verdict judge_status(struct run *run, const struct choice *choice, gltap_status status,
                                 const char *error) {
    bool allowed = reference_allows(choice->image.format, choice->multisampled, run->config.format);
    if (status == GLTAP_OK && allowed)
        return check_frame(run, choice) ? PASSED : FAILED;
    if (status == GLTAP_ERR_UNSUPPORTED && *error) {
        if (!allowed)
            return REFUSED;
        const char *reason = excuse(&run->stage->painter, choice, run->config.format);
        if (reason) {
            tally_skip(reason);
            return SKIPPED;
        }
    }
    char what[80];
    snprintf(what, sizeof what, "%s instead of %s", gltap_status_name(status),
             allowed ? "a frame" : "unsupported");
    report(run, choice, what, status < 0 ? error : "");
    return FAILED;
}

/* The source is gone before its frame is asked for, as an application is free to have it. */
static enum verdict capture(struct run *run, const struct choice *choice,
                            const struct source *source) {
    char error[512];
    GLenum own_error = glGetError();
    gltap_status status = gltap_submit(run->tap, &source->request);
    snprintf(error, sizeof error, "%s", gltap_last_error());
    GLenum left_error = glGetError();
    source_destroy(source);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
    if (!own_error && !left_error)
        return judge_status(run, choice, status, error);
    snprintf(error, sizeof error, "0x%x", own_error ? own_error : left_error);
    report(run, choice, own_error ? "GL error in the test's set-up" : "GL error left by submit",
           error);
    return FAILED;
}

static enum verdict run_case(struct run *run, uint64_t number) {
    struct test_random random = stream(run->seed, number, 1);
    struct painter *painter = &run->stage->painter;
    char description[512];
    struct choice choice;
    struct source source;
    for (;;) {
        choice = choose_source(painter->context, &run->config, &random);
        if (source_create(painter, &choice.plan, &choice.image, &source))
            break;
        free(choice.image.texels);
    }
    describe_choice(&run->config, &choice, description, sizeof description);
    tally_case(number, run->route->name, painter->context->name, description);
    enum verdict verdict = capture(run, &choice, &source);
    /* Every slot must come round again before a delta has anything to go by. */
    int repeats = run->config.delta_transfer ? run->config.slot_count + 1 : 0;
    for (; repeats && verdict == PASSED; repeats--) {
        choose_change(&choice, &random);
        source_create(painter, &choice.plan, &choice.image, &source);
        verdict = capture(run, &choice, &source);
    }
    free(choice.image.texels);
    if (verdict == PASSED || verdict == REFUSED)
        tally_pass();
    run->frames[run->route - test_routes] += verdict == PASSED;
    return verdict;
}

static void close_tap(struct run *run) {
    if (gltap_destroy(run->tap) != GLTAP_OK)
        tally_fail("destroy failed", "destroy: %s", gltap_last_error());
    run->tap = NULL;
}

/* Cases `first` up to `end` share a tap, unless one fails and may have spoilt it. */
static void run_tap(struct run *run, uint64_t first, uint64_t end) {
    uint64_t tap_number = first / CASES_PER_TAP;
    uint64_t route = tap_number % TEST_ALL_ROUTES;
    uint64_t context = (tap_number / TEST_ALL_ROUTES + route) % CONTEXTS;
    uint64_t round = first / CASES_PER_ROUND;
    struct test_random random = stream(run->seed, CONTEXTS + tap_number, 0);
    const char *only = getenv("GLTAP_TEST_ONLY");
    run->route = &test_routes[route];
    if (only && !strstr(run->route->name, only))
        return;
    /* A round gives each route every format, and three rounds do so on each API. Neighbouring taps
     * differ in all three, for the sake of short runs. */
    run->config = choose_config((context + 4 * route + round) % FORMATS, &random);
    run->stage = enter_stage(run, (int)context);
    run->due[route] += run->stage->context ? end - first : 0;
    const char *obstacle = run->stage->context
                               ? test_route_obstacle(run->route, run->stage->context)
                               : "the driver has no such context";
    for (uint64_t number = first; number < end; number++) {
        if (obstacle) {
            tally_skip(obstacle);
            continue;
        }
        if (!run->tap)
            tally_case(number, run->route->name, run->stage->context->name, "creating the tap");
        if (!run->tap && test_route_create(run->route, &run->config, &run->tap) != GLTAP_OK)
            tally_fail(gltap_last_error(), "create: %s", gltap_last_error());
        else if (run_case(run, number) == FAILED)
            close_tap(run);
    }
    close_tap(run);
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
