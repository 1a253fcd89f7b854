/* An application that uses CUDA itself. */
#include "api/batch.h"
#include "gpu.h"

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

/* Loaded by hand, so that the program starts where there is no driver. */
static struct {
    CUresult (*initialise)(unsigned flags);
    CUresult (*get_device)(CUdevice *device, int ordinal);
    CUresult (*create_context)(CUcontext *context, unsigned flags, CUdevice device);
    CUresult (*get_current)(CUcontext *context);
    CUresult (*set_current)(CUcontext context);
    CUresult (*pop_current)(CUcontext *context);
} driver;

static bool load(void *library, const char *name, void *function) {
    void *symbol = library ? dlsym(library, name) : NULL;
    memcpy(function, &symbol, sizeof symbol);
    if (!symbol)
        fprintf(stderr, "libcuda.so.1 is missing, or has no %s\n", name);
    return symbol;
}

static bool load_driver(void) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    return load(library, "cuInit", &driver.initialise) &&
           load(library, "cuDeviceGet", &driver.get_device) &&
           load(library, "cuCtxCreate_v2", &driver.create_context) &&
           load(library, "cuCtxGetCurrent", &driver.get_current) &&
           load(library, "cuCtxSetCurrent", &driver.set_current) &&
           load(library, "cuCtxPopCurrent_v2", &driver.pop_current) &&
           CUDA_WORKS(driver.initialise(0));
}

/* Every CUDA route, with the library's thread and without. */
enum { CUDA_CONFIGS = 8 };

static gltap_config cuda_config(int number) {
    gltap_config config = {.method = number & 1 ? GLTAP_METHOD_CUDA_MAP : GLTAP_METHOD_CUDA_SHARED,
                           .memory = number & 2 ? GLTAP_MEMORY_CUDA : GLTAP_MEMORY_HOST,
                           .no_thread = number & 4,
                           .when_full = GLTAP_FULL_BLOCK,
                           .timeout_ns = 10 * SECOND};
    printf("%s to %s%s\n", gltap_method_name(config.method), gltap_memory_name(config.memory),
           config.no_thread ? ", no thread" : "");
    return config;
}

static CUcontext current_context(void) {
    CUcontext context = NULL;
    assert_cuda(driver.get_current(&context));
    return context;
}

#define assert_keeps(context, call) (assert_ok(call), assert_ptr_equal(current_context(), context))

static void make_calls_on_parts(struct rig *rig, gltap_memory memory, CUcontext context) {
    static uint8_t pinned[1 << 16];
    struct batch *batch = batch_create(memory, 4096);
    const gltap_frame *frame = NULL;
    gltap_frame described;
    /* Allocating on the device made the primary context current. */
    assert_cuda(driver.set_current(context));
    batch_add(batch, rig, (gltap_source){.width = 20, .height = 10}, GLTAP_FORMAT_RGB8);
    batch_paint(batch, rig);
    assert_keeps(context, gltap_describe(rig->tap, batch->parts, &described));
    assert_keeps(context, gltap_prepare(rig->tap, &batch->parts[0].source));
    assert_keeps(context, gltap_pin(rig->tap, pinned, sizeof pinned));
    assert_keeps(context, gltap_read(rig->tap, batch->parts, 1, NULL));
    assert_keeps(context, gltap_submit_parts(rig->tap, batch->parts, 1));
    assert_keeps(context, gltap_acquire(rig->tap, 10 * SECOND, &frame));
    assert_keeps(context, gltap_release_after(rig->tap, frame, NULL));
    assert_keeps(context, gltap_unpin(rig->tap, pinned));
    batch_start_cuda();
    assert_true(batch_is_right(batch));
    batch_destroy(batch);
    assert_cuda(driver.set_current(context));
}

static void make_every_call(struct rig *rig, CUcontext context) {
    for (int number = 0; number < CUDA_CONFIGS; number++) {
        gltap_config config = cuda_config(number);
        assert_keeps(context, rig_try_open(rig, &config));
        make_calls_on_parts(rig, config.memory, context);
        for (int round = 0; round < 3; round++) {
            const gltap_frame *frame = NULL;
            scene_resize(&rig->scene, 100 + 700 * round, 50 + 300 * round);
            assert_keeps(context, rig_submit(rig));
            assert_keeps(context, gltap_poll(rig->tap));
            assert_keeps(context, round ? gltap_flush(rig->tap) : GLTAP_OK);
            assert_keeps(context, gltap_acquire(rig->tap, 10 * SECOND, &frame));
            assert_true(scene_matches(frame));
            /* Reading a device frame made the primary context current. */
            assert_true(frame->memory == GLTAP_MEMORY_HOST ||
                        CUDA_WORKS(driver.set_current(context)));
            assert_keeps(context, gltap_release(rig->tap, frame));
        }
        assert_keeps(context, rig_submit(rig));
        assert_keeps(context, gltap_finish(rig->tap));
        rig_close(rig);
        assert_ptr_equal(current_context(), context);
    }
}

static void a_thread_with_no_cuda_context_is_left_with_none(void **state) {
    struct rig *rig = rig_start(state);
    assert_null(current_context());
    make_every_call(rig, NULL);
}

static void the_applications_own_context_stays_current(void **state) {
    struct rig *rig = rig_start(state);
    CUdevice device = 0;
    CUcontext own = NULL;
    CUcontext popped = NULL;
    assert_cuda(driver.set_current(NULL));
    assert_cuda(driver.get_device(&device, 0));
    assert_cuda(driver.create_context(&own, 0, device));
    make_every_call(rig, own);
    assert_cuda(driver.pop_current(&popped));
    assert_ptr_equal(popped, own);
    assert_null(current_context());
}

static struct {
    atomic_bool stop, failed;
    atomic_int rounds;
} busy;

/* Each of these calls waits for the whole device, and some hold the driver's lock meanwhile. */
static bool use_the_device(int value) {
    enum { SIZE = 4 << 20 };
    uint8_t *device = NULL;
    uint8_t *host = NULL;
    return CUDA_WORKS(cudaMalloc((void **)&device, SIZE)) &&
           CUDA_WORKS(cudaMallocHost((void **)&host, 4096)) &&
           CUDA_WORKS(cudaMemset(device, value, SIZE)) && CUDA_WORKS(cudaDeviceSynchronize()) &&
           CUDA_WORKS(cudaMemcpy(host, device + SIZE - 1, 1, cudaMemcpyDeviceToHost)) &&
           *host == value && CUDA_WORKS(cudaFree(device)) && CUDA_WORKS(cudaFreeHost(host));
}

static void *keep_busy(void *user) {
    (void)user;
    while (!busy.stop && !busy.failed) {
        busy.failed = !use_the_device(busy.rounds % 256);
        busy.rounds++;
        /* The driver's lock is not fair, and the test is about deadlock, not starvation. */
        nap(MILLISECOND);
    }
    return NULL;
}

static void await_busy_round(void) {
    for (int rounds = busy.rounds; busy.rounds < rounds + 2 && !busy.failed;)
        nap(MILLISECOND);
}

static void cuda_work_on_another_thread_never_deadlocks(void **state) {
    struct rig *rig = rig_start(state);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, keep_busy, NULL), 0);
    for (int number = 0; number < CUDA_CONFIGS; number++) {
        gltap_config config = cuda_config(number);
        rig_open(rig, &config);
        consumer_start(&rig->consumer, rig->tap, scene_matches);
        for (int size = 1; size <= 3; size++) {
            scene_resize(&rig->scene, 200 * size, 100 * size);
            rig_fill(rig, scaled_count(30));
            /* With frames in flight and no further GL call, the other thread must still get on. */
            await_busy_round();
        }
        rig_finish_consumer(rig, (int)rig->serial);
        rig_close(rig);
    }
    busy.stop = true;
    pthread_join(thread, NULL);
    assert_false(busy.failed);
}

static void the_applications_memory_outlives_the_last_tap(void **state) {
    struct rig *rig = rig_start(state);
    void *device = NULL;
    uint8_t value = 0;
    assert_cuda(cudaSetDevice(0));
    assert_cuda(cudaMalloc(&device, 1));
    assert_cuda(cudaMemset(device, 42, 1));
    rig_open(rig, &(gltap_config){.method = GLTAP_METHOD_CUDA_SHARED});
    rig_pass(rig);
    rig_close(rig);
    assert_cuda(cudaPeekAtLastError());
    assert_cuda(cudaMemcpy(&value, device, 1, cudaMemcpyDeviceToHost));
    assert_int_equal(value, 42);
    assert_cuda(cudaFree(device));
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_thread_with_no_cuda_context_is_left_with_none),
        cmocka_unit_test(the_applications_own_context_stays_current),
        cmocka_unit_test(the_applications_memory_outlives_the_last_tap),
        cmocka_unit_test(cuda_work_on_another_thread_never_deadlocks),
    };
    struct test_context_options options = rig_options(argc, argv);
    if (!has_nvidia_gpu(&options))
        return TEST_EXIT_SKIP;
    return !load_driver() || rig_run_once(tests, &options) != 0;
}
