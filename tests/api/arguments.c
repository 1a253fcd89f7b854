/* What is refused before any method is involved, and the calls that need no tap. */
#include "batch.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void refuse_config(const gltap_config *config, gltap_status status, const char *word) {
    gltap *tap = (gltap *)config;
    assert_refused(gltap_create(config, &tap), status, word);
    assert_null(tap);
}

static void a_bad_config_is_refused_by_its_fields_name(void **state) {
    static const struct {
        const char *field;
        gltap_config config;
    } cases[] = {
        {"method", {.method = GLTAP_METHOD_CUDA_SHARED + 1}},
        {"method", {.method = (gltap_method)-1}},
        {"format", {.format = GLTAP_FORMAT_JPEG444 + 1}},
        {"format", {.format = GLTAP_FORMAT_MAX_ENUM}},
        {"memory", {.memory = GLTAP_MEMORY_CUDA + 1}},
        {"when_full", {.when_full = GLTAP_FULL_BLOCK + 1}},
        {"matrix", {.matrix = GLTAP_MATRIX_BT2020 + 1}},
        {"slot_count", {.slot_count = -1}},
        {"slot_count", {.slot_count = 65}},
        {"width", {.width = -1}},
        {"height", {.height = INT_MIN}},
        {"32768", {.width = 32769}},
        {"32768", {.width = 1, .height = INT_MAX}},
        {"row_align", {.row_align = 3}},
        {"row_align", {.row_align = 8192}},
        {"row_align", {.row_align = INT_MIN}},
        {"timeout_ns", {.timeout_ns = GLTAP_IF_FULL}},
        {"timeout_ns", {.timeout_ns = INT64_MIN}},
    };
    rig_start(state);
    for (size_t index = 0; index < TEST_COUNT(cases); index++)
        refuse_config(&cases[index].config, GLTAP_ERR_ARGUMENT, cases[index].field);
}

static void every_reserved_word_must_be_zero(void **state) {
    struct rig *rig = rig_start(state);
    for (size_t word = 0; word < TEST_COUNT((gltap_config){0}.reserved); word++) {
        gltap_config config = {0};
        config.reserved[word] = UINT64_C(1) << 63;
        refuse_config(&config, GLTAP_ERR_ARGUMENT, "reserved");
    }
    rig_open(rig, NULL);
    for (size_t word = 0; word < TEST_COUNT((gltap_source){0}.reserved); word++) {
        gltap_source source = {.texture = rig->scene.texture};
        source.reserved[word] = 1;
        assert_refused(gltap_submit(rig->tap, &source), GLTAP_ERR_ARGUMENT, "reserved");
    }
    assert_counts(rig, .submitted = 0);
    rig_close(rig);
}

static void the_ends_of_each_range_are_accepted(void **state) {
    static const gltap_config configs[] = {
        {.slot_count = 1, .row_align = 1, .timeout_ns = GLTAP_FOREVER},
        {.slot_count = 64, .row_align = 4096, .timeout_ns = INT64_MAX},
        {.timeout_ns = 1, .bottom_up = true},
    };
    struct rig *rig = rig_start(state);
    for (size_t index = 0; index < TEST_COUNT(configs); index++) {
        rig_open(rig, &configs[index]);
        rig_pass(rig);
        rig_close(rig);
    }
}

static void the_config_is_optional_and_copied(void **state) {
    struct rig *rig = rig_start(state);
    assert_ok(gltap_create(NULL, &rig->tap));
    rig_pass(rig);
    rig_close(rig);

    gltap_config config = {.slot_count = 1};
    assert_ok(gltap_create(&config, &rig->tap));
    memset(&config, 0xff, sizeof config);
    rig_fill(rig, 1);
    assert_status(rig_submit(rig), GLTAP_DROPPED);
    rig_close(rig);
}

static void null_pointers_are_refused(void **state) {
    struct rig *rig = rig_start(state);
    const gltap_frame *frame = &(gltap_frame){0};
    gltap_stats stats;
    rig_open(rig, NULL);
    assert_refused(gltap_create(NULL, NULL), GLTAP_ERR_ARGUMENT, "pointer");
    assert_refused(gltap_submit(NULL, NULL), GLTAP_ERR_ARGUMENT, "NULL");
    assert_refused(gltap_poll(NULL), GLTAP_ERR_ARGUMENT, "NULL");
    assert_refused(gltap_flush(NULL), GLTAP_ERR_ARGUMENT, "NULL");
    assert_refused(gltap_finish(NULL), GLTAP_ERR_ARGUMENT, "NULL");
    assert_refused(gltap_cancel(NULL), GLTAP_ERR_ARGUMENT, "NULL");
    assert_refused(gltap_retain(NULL, frame), GLTAP_ERR_ARGUMENT, "NULL");
    assert_refused(gltap_release(NULL, frame), GLTAP_ERR_ARGUMENT, "NULL");
    assert_refused(gltap_get_stats(NULL, &stats), GLTAP_ERR_ARGUMENT, "NULL");
    assert_refused(gltap_acquire(NULL, 0, &frame), GLTAP_ERR_ARGUMENT, "NULL");
    assert_null(frame);
    assert_refused(gltap_acquire_latest(NULL, 0, &frame), GLTAP_ERR_ARGUMENT, "NULL");
    assert_ok(gltap_destroy(NULL));

    rig_fill(rig, 1);
    assert_ok(gltap_flush(rig->tap));
    assert_status(gltap_acquire(rig->tap, 0, NULL), GLTAP_ERR_ARGUMENT);
    assert_status(gltap_acquire_latest(rig->tap, 0, NULL), GLTAP_ERR_ARGUMENT);
    assert_status(gltap_retain(rig->tap, NULL), GLTAP_ERR_ARGUMENT);
    assert_status(gltap_release(rig->tap, NULL), GLTAP_ERR_ARGUMENT);
    assert_status(gltap_get_stats(rig->tap, NULL), GLTAP_ERR_ARGUMENT);
    assert_refused(rig_acquire_none(rig, -3), GLTAP_ERR_ARGUMENT, "timeout");
    rig_drain(rig, 0, 1);
    rig_close(rig);
}

static void create_needs_a_context(void **state) {
    struct rig *rig = rig_start(state);
    test_context_release();
    gltap_status status = gltap_create(NULL, &rig->tap);
    test_context_make_current(rig->context);
    assert_refused(status, GLTAP_ERR_CONTEXT, "current");
    assert_null(rig->tap);
}

static void an_old_context_is_unsupported(void **state) {
    static const char *const versions[] = {"2.1 Mesa", "3.2 Mesa", "OpenGL ES 2.0 Mesa",
                                           "OpenGL ES-CM 1.1"};
    rig_start(state);
    for (size_t index = 0; index < TEST_COUNT(versions); index++) {
        shim.version = versions[index];
        refuse_config(&(gltap_config){.get_proc = shim_get_proc}, GLTAP_ERR_UNSUPPORTED, "3.");
    }
}

static void (*find_nothing(const char *name))(void) {
    (void)name;
    return NULL;
}

static void (*find_no_fences(const char *name))(void) {
    return strcmp(name, "glFenceSync") != 0 ? test_get_proc(name) : NULL;
}

static void the_window_system_supplies_what_get_proc_lacks(void **state) {
    struct rig *rig = rig_start(state);
    for (int partly = 0; partly < 2; partly++) {
        rig_open(rig, &(gltap_config){.get_proc = partly ? find_no_fences : find_nothing});
        rig_pass(rig);
        rig_close(rig);
    }
}

static void cuda_memory_needs_a_cuda_method(void **state) {
    struct rig *rig = rig_start(state);
    for (int method = GLTAP_METHOD_READPIXELS; method <= GLTAP_METHOD_PERSISTENT; method++) {
        gltap_config config = {.method = method, .memory = GLTAP_MEMORY_CUDA};
        gltap_status status = rig_try_open(rig, &config);
        assert_true(status == GLTAP_ERR_UNSUPPORTED || status == GLTAP_ERR_ARGUMENT);
        assert_mentions(gltap_last_error(), "cuda");
    }
}

static gltap_method method_chosen(struct rig *rig, gltap_method asked) {
    rig_open(rig, &(gltap_config){.method = asked});
    gltap_stats stats = rig_stats(rig);
    assert_true(stats.reason && *stats.reason);
    rig_pass(rig);
    rig_close(rig);
    return stats.method;
}

static void auto_takes_the_fastest_method_that_works(void **state) {
    struct rig *rig = rig_start(state);
    gltap_method best =
        rig->context->buffer_storage ? GLTAP_METHOD_PERSISTENT : GLTAP_METHOD_PBO_COPY;
    for (size_t route = 0; route < TEST_ALL_ROUTES; route++)
        if (test_routes[route].method == GLTAP_METHOD_CUDA_SHARED &&
            !test_route_obstacle(&test_routes[route], rig->context))
            best = GLTAP_METHOD_CUDA_SHARED;
    /* cuda/choice.c has the process that runs no CUDA. */
    if (best == GLTAP_METHOD_CUDA_SHARED)
        batch_start_cuda();
    assert_int_equal(method_chosen(rig, GLTAP_METHOD_AUTO), best);
    setenv("GLTAP_METHOD", "", 1);
    setenv("GLTAP_CONVERT", "", 1);
    assert_int_equal(method_chosen(rig, GLTAP_METHOD_AUTO), best);
    setenv("GLTAP_METHOD", "Auto", 1);
    assert_int_equal(method_chosen(rig, GLTAP_METHOD_AUTO), best);
}

static void the_environment_replaces_only_autos_choice(void **state) {
    struct rig *rig = rig_start(state);
    setenv("GLTAP_METHOD", "readpixels", 1);
    assert_int_equal(method_chosen(rig, GLTAP_METHOD_AUTO), GLTAP_METHOD_READPIXELS);
    assert_int_equal(method_chosen(rig, GLTAP_METHOD_PBO_COPY), GLTAP_METHOD_PBO_COPY);
    setenv("GLTAP_METHOD", "PBO-Copy", 1);
    rig_open(rig, NULL);
    assert_int_equal(rig_stats(rig).method, GLTAP_METHOD_PBO_COPY);
    assert_mentions(rig_stats(rig).reason, "GLTAP_METHOD");
    rig_close(rig);
}

static void a_method_asked_for_by_name_never_falls_back(void **state) {
    rig_start(state);
    shim.vendor = "Intel";
    gltap_config config = {.get_proc = shim_get_proc, .method = GLTAP_METHOD_CUDA_MAP};
    refuse_config(&config, GLTAP_ERR_UNSUPPORTED, "cuda");
    config.method = GLTAP_METHOD_AUTO;
    setenv("GLTAP_METHOD", "cuda-shared", 1);
    refuse_config(&config, GLTAP_ERR_UNSUPPORTED, "cuda");
}

static void a_bad_environment_value_is_refused_with_the_choices(void **state) {
    rig_start(state);
    setenv("GLTAP_METHOD", "fastest%s%n", 1);
    refuse_config(&(gltap_config){0}, GLTAP_ERR_ARGUMENT, "GLTAP_METHOD");
    assert_mentions(gltap_last_error(), "fastest%s%n");
    assert_mentions(gltap_last_error(), "persistent");
    unsetenv("GLTAP_METHOD");
    setenv("GLTAP_CONVERT", "gpus", 1);
    refuse_config(&(gltap_config){0}, GLTAP_ERR_ARGUMENT, "GLTAP_CONVERT");
    assert_mentions(gltap_last_error(), "cpu");
}

/* A discarded dispatch loses a frame that the GPU converts, and only such a one. */
static bool converts_on_gpu(struct rig *rig, const char *preference) {
    setenv("GLTAP_CONVERT", preference, 1);
    rig_open(rig, &(gltap_config){.method = GLTAP_METHOD_PBO_COPY, .get_proc = shim_get_proc});
    shim.discard = true;
    rig_fill(rig, 1);
    assert_ok(gltap_flush(rig->tap));
    shim.discard = false;
    bool lost = rig_stats(rig).failed;
    rig_close(rig);
    return lost;
}

static void the_environment_chooses_the_conversion(void **state) {
    struct rig *rig = rig_start(state);
    assert_false(converts_on_gpu(rig, "CPU"));
    assert_int_equal(converts_on_gpu(rig, "Gpu"), rig->context->compute);
}

#define assert_names(function, first, ...)                                                         \
    do {                                                                                           \
        static const char *const names[] = {__VA_ARGS__};                                          \
        for (int value = 0; value < (int)TEST_COUNT(names); value++)                               \
            assert_string_equal(function(first + value), names[value]);                            \
        assert_string_equal(function(first - 1), "unknown");                                       \
        assert_string_equal(function(first + (int)TEST_COUNT(names)), "unknown");                  \
        assert_string_equal(function(INT_MAX), "unknown");                                         \
        assert_string_equal(function(INT_MIN), "unknown");                                         \
    } while (0)

static void every_enum_value_has_its_name(void **state) {
    (void)state;
    assert_names(gltap_status_name, GLTAP_ERR_STATE, "state", "io", "busy", "timeout", "device",
                 "context", "memory", "unsupported", "argument", "ok", "again", "dropped",
                 "skipped", "end");
    assert_names(gltap_method_name, 0, "auto", "readpixels", "pbo-copy", "persistent", "cuda-map",
                 "cuda-shared");
    assert_names(gltap_format_name, 0, "rgba8", "bgra8", "rgb8", "bgr8", "nv12", "i420", "i444",
                 "p010", "rgba16f", "rgba32f", "depth32f", "raw", "jpeg", "jpeg444");
    assert_names(gltap_when_full_name, 0, "drop-newest", "drop-oldest", "block");
    assert_names(gltap_memory_name, 0, "host", "cuda");
    assert_names(gltap_matrix_name, 0, "bt709", "bt601", "bt2020");
    assert_names(gltap_sample_name, 0, "uint", "int", "float");
    assert_names(gltap_log_level_name, 0, "error", "warning", "info");
}

static void the_version_and_the_clock_are_the_documented_ones(void **state) {
    (void)state;
    char version[32];
    snprintf(version, sizeof version, "%d.%d.%d", GLTAP_VERSION_MAJOR, GLTAP_VERSION_MINOR,
             GLTAP_VERSION_PATCH);
    assert_string_equal(gltap_version(), version);

    struct timespec now;
    int64_t before = gltap_now_ns();
    clock_gettime(CLOCK_MONOTONIC, &now);
    assert_in_range(now.tv_sec * SECOND + now.tv_nsec, before, gltap_now_ns());
}

static void *fail_differently(void *began_empty) {
    *(bool *)began_empty = !*gltap_last_error();
    gltap_poll(NULL);
    return NULL;
}

static void the_last_error_belongs_to_its_thread(void **state) {
    rig_start(state);
    refuse_config(&(gltap_config){.slot_count = 99}, GLTAP_ERR_ARGUMENT, "99");
    pthread_t thread;
    bool began_empty = false;
    assert_int_equal(pthread_create(&thread, NULL, fail_differently, &began_empty), 0);
    pthread_join(thread, NULL);
    assert_true(began_empty);
    assert_mentions(gltap_last_error(), "slot_count");
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bad_config_is_refused_by_its_fields_name),
        cmocka_unit_test(every_reserved_word_must_be_zero),
        cmocka_unit_test(the_ends_of_each_range_are_accepted),
        cmocka_unit_test(the_config_is_optional_and_copied),
        cmocka_unit_test(null_pointers_are_refused),
        cmocka_unit_test(create_needs_a_context),
        cmocka_unit_test(an_old_context_is_unsupported),
        cmocka_unit_test(cuda_memory_needs_a_cuda_method),
        cmocka_unit_test(auto_takes_the_fastest_method_that_works),
        cmocka_unit_test(the_environment_replaces_only_autos_choice),
        cmocka_unit_test(a_method_asked_for_by_name_never_falls_back),
        cmocka_unit_test(a_bad_environment_value_is_refused_with_the_choices),
        cmocka_unit_test(the_environment_chooses_the_conversion),
        cmocka_unit_test(every_enum_value_has_its_name),
        cmocka_unit_test(the_version_and_the_clock_are_the_documented_ones),
        cmocka_unit_test(the_last_error_belongs_to_its_thread),
        cmocka_unit_test(the_window_system_supplies_what_get_proc_lacks),
    };
    struct test_context_options options = rig_options(argc, argv);
    return rig_run_once(tests, &options) != 0;
}
