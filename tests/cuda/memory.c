/* Parts that land in the caller's CUDA memory and pinned memory, and memory of the wrong kind. */
#include "api/batch.h"
#include "gpu.h"

#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* Large enough that a read into pinned memory is worth a CUDA copy. */
enum { WIDTH = 401, HEIGHT = 251, BATCH_BYTES = 1 << 20 };
/* Both CUDA methods, with the library's thread and without. */
enum { TAPS = 4 };

static void open_tap(struct rig *rig, int number, gltap_memory memory) {
    gltap_config config = {.method = number & 1 ? GLTAP_METHOD_CUDA_MAP : GLTAP_METHOD_CUDA_SHARED,
                           .memory = memory,
                           .no_thread = number & 2,
                           .slot_count = 2,
                           .timeout_ns = 5 * SECOND};
    printf("%s to %s%s\n", gltap_method_name(config.method), gltap_memory_name(memory),
           config.no_thread ? ", no thread" : "");
    rig_open(rig, &config);
}

static struct rig *begin(void **state) {
    struct rig *rig = rig_start(state);
    batch_start_cuda();
    scene_resize(&rig->scene, WIDTH, HEIGHT);
    return rig;
}

static struct batch *with_parts(struct batch *batch, const struct rig *rig) {
    batch_add(batch, rig, (gltap_source){0}, GLTAP_FORMAT_RGB8);
    batch_add(batch, rig, (gltap_source){.x = 7, .width = 1, .height = 1}, GLTAP_FORMAT_BGR8);
    batch_add(batch, rig, (gltap_source){.y = 2}, GLTAP_FORMAT_RGBA8);
    batch_add(batch, rig, (gltap_source){.width = 84, .height = 84}, GLTAP_FORMAT_BGRA8);
    return batch;
}

static void submit_and_read(struct rig *rig, struct batch *batch) {
    for (int round = 0; round < 3; round++) {
        gltap_frame frames[4];
        assert_ok(batch_submit(batch, rig));
        assert_ok(gltap_release(rig->tap, batch_take(batch, rig, rig->serial - 1)));
        assert_ok(batch_read(batch, rig, frames));
        assert_true(batch_is_right(batch));
        for (int number = 0; number < batch->count; number++)
            batch_check_frame(batch, number, &frames[number]);
    }
}

static void parts_land_at_odd_offsets_of_a_device_array(void **state) {
    struct rig *rig = begin(state);
    struct batch *batch = with_parts(batch_create(GLTAP_MEMORY_CUDA, BATCH_BYTES), rig);
    for (int number = 0; number < TAPS; number++) {
        open_tap(rig, number, GLTAP_MEMORY_CUDA);
        submit_and_read(rig, batch);
        assert_int_equal(rig_stats(rig).bytes_transferred, 0);
        rig_close(rig);
    }
    batch_destroy(batch);
}

static void parts_in_the_ring_and_in_a_device_array_go_together(void **state) {
    struct rig *rig = begin(state);
    struct batch *batch = with_parts(batch_create(GLTAP_MEMORY_CUDA, BATCH_BYTES), rig);
    batch->parts[1].memory = batch->parts[2].memory = NULL;
    batch->parts[1].size = batch->parts[2].size = 0;
    for (int number = 0; number < 2; number++) {
        open_tap(rig, number, GLTAP_MEMORY_CUDA);
        for (uint64_t index = 0; index < 3; index++) {
            assert_ok(batch_submit(batch, rig));
            assert_ok(gltap_release(rig->tap, batch_take(batch, rig, index)));
        }
        rig_close(rig);
    }
    batch_destroy(batch);
}

static bool is_page_locked(const void *memory) {
    struct cudaPointerAttributes attributes;
    assert_cuda(cudaPointerGetAttributes(&attributes, memory));
    return attributes.type == cudaMemoryTypeHost;
}

/* Returns whether CUDA could write there directly while each pin lasted. */
static bool use_pinned(struct rig *rig, uint8_t *memory, size_t size) {
    struct batch *batch = with_parts(batch_over(memory, size), rig);
    bool before = is_page_locked(memory);
    bool during = true;
    for (int number = 0; number < TAPS; number++) {
        open_tap(rig, number, GLTAP_MEMORY_HOST);
        assert_ok(gltap_pin(rig->tap, memory, size));
        submit_and_read(rig, batch);
        during &= is_page_locked(batch->parts[2].memory);
        /* Unpin, destroy and close each end a pin. */
        if (number < 2) {
            assert_ok(gltap_unpin(rig->tap, memory));
            assert_int_equal(is_page_locked(batch->parts[2].memory), before);
            submit_and_read(rig, batch);
        }
        if (number == 3) {
            gltap_close(rig->tap);
            rig->tap = NULL;
        }
        rig_close(rig);
        assert_int_equal(is_page_locked(batch->parts[2].memory), before);
    }
    batch_destroy(batch);
    return during;
}

static void the_gpu_writes_straight_into_pinned_heap_memory(void **state) {
    struct rig *rig = begin(state);
    uint8_t *block = malloc(BATCH_BYTES);
    assert_non_null(block);
    bool direct = use_pinned(rig, block + 6, BATCH_BYTES - 11);
    free(block);
    assert_true(direct);
}

static void shared_memory_may_be_pinned(void **state) {
    struct rig *rig = begin(state);
    int file = memfd_create("frames", MFD_CLOEXEC);
    assert_int_equal(ftruncate(file, BATCH_BYTES), 0);
    void *mapping = mmap(NULL, BATCH_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    assert_true(mapping != MAP_FAILED);
    /* Not every kernel lets CUDA lock a file's pages. */
    printf("written %s\n", use_pinned(rig, mapping, BATCH_BYTES) ? "directly" : "by a copy");
    munmap(mapping, BATCH_BYTES);
    close(file);
}

static void memory_that_the_application_locked_stays_locked(void **state) {
    struct rig *rig = begin(state);
    void *block = NULL;
    assert_cuda(cudaHostAlloc(&block, BATCH_BYTES, cudaHostAllocDefault));
    assert_true(use_pinned(rig, block, BATCH_BYTES));
    assert_cuda(cudaFreeHost(block));
}

/* The first part runs across the gap, and CUDA refuses such a copy. */
static void memory_that_is_locked_only_at_its_ends_gets_a_copy(void **state) {
    enum { END_BYTES = 64 << 10 };
    struct rig *rig = begin(state);
    uint8_t *block = aligned_alloc(END_BYTES, BATCH_BYTES);
    assert_non_null(block);
    uint8_t *const ends[] = {block, block + BATCH_BYTES - END_BYTES};
    for (size_t end = 0; end < TEST_COUNT(ends); end++)
        assert_cuda(cudaHostRegister(ends[end], END_BYTES, cudaHostRegisterDefault));
    struct batch *batch = with_parts(batch_over(block, BATCH_BYTES), rig);
    open_tap(rig, 0, GLTAP_MEMORY_HOST);
    assert_ok(gltap_pin(rig->tap, block, BATCH_BYTES));
    submit_and_read(rig, batch);
    rig_close(rig);
    batch_destroy(batch);
    for (size_t end = 0; end < TEST_COUNT(ends); end++)
        assert_cuda(cudaHostUnregister(ends[end]));
    free(block);
}

/* `wrong` is the last part, so that the others would have been written by then. */
static void expect_wrong_kind(struct rig *rig, struct batch *batch, void *wrong) {
    gltap_part *last = &batch->parts[batch->count - 1];
    void *right = last->memory;
    batch_blank(batch);
    last->memory = wrong;
    assert_refused(batch_submit(batch, rig), GLTAP_ERR_ARGUMENT, "memory");
    assert_refused(batch_read(batch, rig, NULL), GLTAP_ERR_ARGUMENT, "memory");
    printf("%s\n", gltap_last_error());
    assert_ok(gltap_flush(rig->tap));
    assert_true(batch_is_blank(batch));
    last->memory = right;
    submit_and_read(rig, batch);
}

static void a_cuda_tap_refuses_host_memory(void **state) {
    struct rig *rig = begin(state);
    struct batch *batch = with_parts(batch_create(GLTAP_MEMORY_CUDA, BATCH_BYTES), rig);
    struct batch *heap = batch_create(GLTAP_MEMORY_HOST, BATCH_BYTES);
    void *locked = NULL;
    assert_cuda(cudaHostAlloc(&locked, BATCH_BYTES, cudaHostAllocDefault));
    for (int number = 0; number < 2; number++) {
        open_tap(rig, number, GLTAP_MEMORY_CUDA);
        expect_wrong_kind(rig, batch, heap->data);
        expect_wrong_kind(rig, batch, locked);
        rig_close(rig);
    }
    assert_true(batch_is_blank(heap));
    assert_cuda(cudaFreeHost(locked));
    batch_destroy(heap);
    batch_destroy(batch);
}

static void a_host_tap_refuses_device_memory_on_every_method(void **state) {
    struct rig *rig = begin(state);
    struct batch *batch = with_parts(batch_create(GLTAP_MEMORY_HOST, BATCH_BYTES), rig);
    struct batch *device = batch_create(GLTAP_MEMORY_CUDA, BATCH_BYTES);
    for (int method = GLTAP_METHOD_READPIXELS; method <= GLTAP_METHOD_CUDA_SHARED; method++) {
        printf("%s\n", gltap_method_name((gltap_method)method));
        rig_open(rig, &(gltap_config){.method = (gltap_method)method});
        assert_refused(gltap_pin(rig->tap, device->data, device->size), GLTAP_ERR_ARGUMENT, "CUDA");
        expect_wrong_kind(rig, batch, device->data + 3);
        rig_close(rig);
    }
    assert_true(batch_is_blank(device));
    batch_destroy(device);
    batch_destroy(batch);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parts_land_at_odd_offsets_of_a_device_array),
        cmocka_unit_test(parts_in_the_ring_and_in_a_device_array_go_together),
        cmocka_unit_test(the_gpu_writes_straight_into_pinned_heap_memory),
        cmocka_unit_test(shared_memory_may_be_pinned),
        cmocka_unit_test(memory_that_the_application_locked_stays_locked),
        cmocka_unit_test(memory_that_is_locked_only_at_its_ends_gets_a_copy),
        cmocka_unit_test(a_cuda_tap_refuses_host_memory),
        cmocka_unit_test(a_host_tap_refuses_device_memory_on_every_method),
    };
    struct test_context_options options = rig_options(argc, argv);
    return has_nvidia_gpu(&options) ? rig_run_once(tests, &options) != 0 : TEST_EXIT_SKIP;
}
