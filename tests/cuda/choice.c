/* When AUTO uses CUDA. The tests run in order, since a process cannot go back to having no CUDA. */
#include "api/batch.h"
#include "gpu.h"

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void expect_choice(struct rig *rig, const gltap_config *config, gltap_method method) {
    rig_open(rig, config);
    gltap_stats stats = rig_stats(rig);
    printf("%s: %s\n", gltap_method_name(stats.method), stats.reason);
    assert_int_equal(stats.method, method);
    rig_pass(rig);
    assert_int_equal(rig_stats(rig).converted_on_cpu, 0);
    rig_close(rig);
}

/* Asks in a way that starts nothing. */
static bool cuda_is_initialised(void) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
    void *symbol = library ? dlsym(library, "cuDeviceGetCount") : NULL;
    CUresult (*count_devices)(int *count) = NULL;
    memcpy(&count_devices, &symbol, sizeof symbol);
    return count_devices && count_devices(&(int){0}) != CUDA_ERROR_NOT_INITIALIZED;
}

/* This fails in the child of a process that has initialised CUDA. */
static int initialise_cuda(void *user) {
    (void)user;
    return !CUDA_WORKS(cudaGetDeviceCount(&(int){0}));
}

static void for_host_memory_no_call_starts_cuda(void **state) {
    struct rig *rig = rig_start(state);
    struct batch *batch = batch_create(GLTAP_MEMORY_HOST, 8192);
    batch_add(batch, rig, (gltap_source){0}, GLTAP_FORMAT_RGBA8);
    assert_false(cuda_is_initialised());
    expect_choice(rig, NULL, GLTAP_METHOD_PERSISTENT);

    rig_open(rig, NULL);
    assert_ok(gltap_prepare(rig->tap, &batch->parts[0].source));
    assert_ok(gltap_pin(rig->tap, batch->data, batch->size));
    assert_ok(batch_read(batch, rig, NULL));
    assert_true(batch_is_right(batch));
    assert_ok(batch_submit(batch, rig));
    assert_ok(gltap_release_after(rig->tap, batch_take(batch, rig, 0), NULL));
    assert_ok(gltap_unpin(rig->tap, batch->data));
    assert_false(cuda_is_initialised());
    assert_int_equal(child_wait(child_start(initialise_cuda, NULL)), 0);
    rig_pass(rig);
    rig_close(rig);
    batch_destroy(batch);
}

/* As after torch.cuda.is_available(), which makes no context. */
static void counting_devices_is_not_running_cuda(void **state) {
    struct rig *rig = rig_start(state);
    assert_int_equal(initialise_cuda(NULL), 0);
    assert_true(cuda_is_initialised());
    /* The second would see a context that the first had made. */
    expect_choice(rig, NULL, GLTAP_METHOD_PERSISTENT);
    expect_choice(rig, NULL, GLTAP_METHOD_PERSISTENT);
}

static void once_the_process_runs_cuda_auto_chooses_cuda_shared(void **state) {
    struct rig *rig = rig_start(state);
    batch_start_cuda();
    expect_choice(rig, NULL, GLTAP_METHOD_CUDA_SHARED);
    expect_choice(rig, &(gltap_config){.memory = GLTAP_MEMORY_CUDA}, GLTAP_METHOD_CUDA_SHARED);
}

static void the_environment_may_name_cuda_map(void **state) {
    struct rig *rig = rig_start(state);
    setenv("GLTAP_METHOD", "CUDA-Map", 1);
    expect_choice(rig, NULL, GLTAP_METHOD_CUDA_MAP);
    expect_choice(rig, &(gltap_config){.memory = GLTAP_MEMORY_CUDA}, GLTAP_METHOD_CUDA_MAP);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(for_host_memory_no_call_starts_cuda),
        cmocka_unit_test(counting_devices_is_not_running_cuda),
        cmocka_unit_test(once_the_process_runs_cuda_auto_chooses_cuda_shared),
        cmocka_unit_test(the_environment_may_name_cuda_map),
    };
    struct test_context_options options = rig_options(argc, argv);
    return has_nvidia_gpu(&options) ? rig_run_once(tests, &options) != 0 : TEST_EXIT_SKIP;
}
