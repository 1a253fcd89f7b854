/* Machines on which CUDA is missing, too old, or on another GPU than GL. CUDA starts once in a
 * process, so each machine gets its own. */
#include "api/rig.h"

#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static struct test_context_options options;

struct machine {
    bool on_nvidia; /* the real GL that it takes to stage this */
    const char *vendor;
    bool old_driver, hidden_devices;
};

static char logged[2048];

static void keep_message(gltap_log_level level, const char *message, void *user) {
    ++*(int *)user;
    printf("%s: %s\n", gltap_log_level_name(level), message);
    snprintf(logged, sizeof logged, "%s", message);
}

static void auto_delivers_and_says_why_once(struct rig *rig) {
    int messages = 0;
    rig_open(rig,
             &(gltap_config){.get_proc = shim_get_proc, .on_log = keep_message, .user = &messages});
    for (int frame = 0; frame < 3; frame++)
        rig_pass(rig);
    gltap_stats stats = rig_stats(rig);
    assert_int_equal(stats.method, rig->context->buffer_storage ? GLTAP_METHOD_PERSISTENT
                                                                : GLTAP_METHOD_PBO_COPY);
    assert_mentions(stats.reason, "cuda");
    assert_mentions(logged, stats.reason);
    rig_close(rig);
    assert_int_equal(messages, 1);
}

static void cuda_by_name_fails_with_advice(struct rig *rig) {
    const gltap_config configs[] = {
        {.get_proc = shim_get_proc, .method = GLTAP_METHOD_CUDA_MAP},
        {.get_proc = shim_get_proc, .method = GLTAP_METHOD_CUDA_SHARED},
        {.get_proc = shim_get_proc, .memory = GLTAP_MEMORY_CUDA},
    };
    for (size_t index = 0; index < TEST_COUNT(configs); index++) {
        assert_refused(rig_try_open(rig, &configs[index]), GLTAP_ERR_UNSUPPORTED, "cuda");
        printf("refused: %s\n", gltap_last_error());
        assert_mentions(gltap_last_error(), configs[index].method ? "auto" : "GLTAP_MEMORY_HOST");
        assert_null(rig->tap);
    }
    assert_int_equal(shim.deleted, shim.made);
    assert_int_equal(glGetError(), GL_NO_ERROR);
}

/* The CUDA runtime then finds this one under the driver's name. */
static void load_old_driver(void) {
    char program[PATH_MAX] = "";
    char path[PATH_MAX + 32];
    assert_true(readlink("/proc/self/exe", program, sizeof program - 1) > 0);
    snprintf(path, sizeof path, "%s/../lib/test-old-driver.so", dirname(program));
    assert_non_null(dlopen(path, RTLD_NOW));
}

static int run_on(void *user) {
    const struct machine *machine = user;
    if (machine->hidden_devices)
        setenv("CUDA_VISIBLE_DEVICES", "", 1);
    struct test_fixture fixture = {.context = test_context_create(&options)};
    if (!fixture.context)
        return 1;
    if (fixture.context->nvidia != machine->on_nvidia)
        return TEST_EXIT_SKIP;
    if (machine->old_driver)
        load_old_driver();
    struct rig *rig = rig_start(&(void *){&fixture});
    shim.vendor = machine->vendor;
    auto_delivers_and_says_why_once(rig);
    cuda_by_name_fails_with_advice(rig);
    return 0;
}

static void try_machine(void **state) {
    int status = child_wait(child_start(run_on, *state));
    const struct machine *machine = *state;
    skip_unless(status != TEST_EXIT_SKIP, machine->on_nvidia ? "GL does not run on an NVIDIA GPU"
                                                             : "GL runs on an NVIDIA GPU");
    assert_int_equal(status, 0);
}

#define MACHINE(name, ...)                                                                         \
    {                                                                                              \
        name, try_machine, NULL, NULL, &(struct machine) {                                         \
            __VA_ARGS__                                                                            \
        }                                                                                          \
    }

int main(int argc, char **argv) {
    static const char nvidia[] = "NVIDIA Corporation";
    const struct CMUnitTest tests[] = {
        MACHINE("no NVIDIA GPU", .vendor = NULL),
        MACHINE("NVIDIA's GL, and no CUDA behind it", .vendor = nvidia),
        MACHINE("an old driver", .vendor = nvidia, .old_driver = true),
        MACHINE("GL on a laptop's other GPU", .on_nvidia = true, .vendor = "Intel"),
        MACHINE("GL on a GPU that CUDA may not see", .on_nvidia = true, .hidden_devices = true),
    };
    options = rig_options(argc, argv);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
