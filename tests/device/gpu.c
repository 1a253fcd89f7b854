/* What only a real GPU shows: that the kernels run, and that the caller's context survives. */
#include "support/unit.h"

#include <dlfcn.h>
#include <gltap/device.h>
#include <stdio.h>
#include <string.h>

static int (*get_context)(void **context);
static int (*create_context)(void **context, unsigned flags, int device);
static int (*destroy_context)(void *context);
static int (*get_primary_state)(int device, unsigned *flags, int *active);

static void find(void *library, const char *name, void *function) {
    void *symbol = dlsym(library, name);
    assert_non_null(symbol);
    memcpy(function, &symbol, sizeof symbol);
}

static void measure_under(const void *context, const gltap_device *device) {
    gltap_meter *meter;
    gltap_timing timing;
    void *current;
    if (gltap_meter_open(device, &meter) != GLTAP_OK ||
        gltap_meter_copy(meter, GLTAP_COPIER_KERNEL, &timing) != GLTAP_OK ||
        gltap_meter_face(meter, GLTAP_FACE_X_LAST, GLTAP_FACE_COPIER_GATHER, true, &timing) !=
            GLTAP_OK)
        fail_msg("%s", gltap_last_error());
    get_context(&current);
    assert_ptr_equal(current, context);
    gltap_meter_close(meter);
    get_context(&current);
    assert_ptr_equal(current, context);
}

static void the_kernels_run_and_the_context_stays(void **state) {
    (void)state;
    gltap_device best;
    assert_int_equal(gltap_device_best(NULL, &best), GLTAP_OK);
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY), *context;
    find(driver, "cuCtxGetCurrent", &get_context);
    find(driver, "cuCtxCreate_v2", &create_context);
    find(driver, "cuCtxDestroy_v2", &destroy_context);
    find(driver, "cuDevicePrimaryCtxGetState", &get_primary_state);
    measure_under(NULL, &best);
    assert_int_equal(create_context(&context, 0, best.cuda_index), 0);
    measure_under(context, &best);
    assert_int_equal(destroy_context(context), 0);

    int active = 1;
    assert_int_equal(get_primary_state(best.cuda_index, &(unsigned){0}, &active), 0);
    assert_false(active); /* it would hold hundreds of megabytes */
}

int main(void) {
    if (gltap_device_check_cuda() != GLTAP_OK) {
        printf("skipped: %s\n", gltap_last_error());
        return TEST_EXIT_SKIP;
    }
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_kernels_run_and_the_context_stays)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
