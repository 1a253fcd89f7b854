/* libjpeg's own use of the heap. This program stands in for glibc's malloc and free, and watches
 * the calls that come from the library that gltap loads. */
#include "shots.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

void *__libc_malloc(size_t size);
void __libc_free(void *block);

static struct {
    atomic_bool watching;
    atomic_int calls, blocks;
    atomic_int fail_call; /* counts from 1 */
} heap;

static bool is_libjpeg(const void *caller) {
    Dl_info info;
    return heap.watching && dladdr(caller, &info) && strstr(info.dli_fname, "/libjpeg.so");
}

__attribute__((visibility("default"))) void *malloc(size_t size) {
    if (!is_libjpeg(__builtin_return_address(0)))
        return __libc_malloc(size);
    if (++heap.calls >= heap.fail_call && heap.fail_call)
        return NULL;
    heap.blocks++;
    return __libc_malloc(size);
}

__attribute__((visibility("default"))) void free(void *ptr) {
    heap.blocks -= ptr && is_libjpeg(__builtin_return_address(0));
    __libc_free(ptr);
}

static struct rig *begin(void **state) {
    struct rig *rig = rig_start(state);
    setenv("GLTAP_CONVERT", "cpu", 1);
    /* A first tap gets the driver's compiling done, which would be slow under watch. */
    heap.watching = false;
    rig_open(rig, &(gltap_config){.format = GLTAP_FORMAT_JPEG});
    rig_pass(rig);
    rig_close(rig);
    heap.calls = heap.blocks = heap.fail_call = 0;
    heap.watching = true;
    return rig;
}

static void a_running_tap_gives_libjpeg_no_cause_to_allocate(void **state) {
    static const int widths[] = {1, 37, 1921, 16384};
    struct rig *rig = begin(state);
    for (gltap_format format = FIRST_JPEG; format <= LAST_JPEG; format++) {
        heap.calls = 0;
        rig_open(rig, &(gltap_config){.format = format});
        rig_pass(rig);
        int calls = heap.calls;
        assert_true(calls > 0);
        for (size_t index = 0; index < TEST_COUNT(widths); index++) {
            scene_resize(&rig->scene, widths[index], 17);
            rig_pass(rig);
            rig_pass(rig);
        }
        assert_int_equal(heap.calls, calls);
        assert_int_equal(rig_stats(rig).converted_on_cpu, rig->serial);
        rig_close(rig);
        assert_int_equal(heap.blocks, 0);
    }
}

/* libjpeg tries again with less, so every call from the chosen one on fails. */
static void when_libjpeg_runs_out_of_memory_nothing_leaks(void **state) {
    struct rig *rig = begin(state);
    const gltap_config config = {.format = GLTAP_FORMAT_JPEG};
    for (heap.fail_call = 1; rig_try_open(rig, &config) != GLTAP_OK; heap.fail_call++) {
        heap.calls = 0;
        assert_refused(rig_try_open(rig, &config), GLTAP_ERR_MEMORY, "memory");
        assert_int_equal(heap.blocks, 0);
        heap.calls = 0;
    }
    assert_true(heap.fail_call > 1);
    rig_pass(rig);
    rig_close(rig);
    assert_int_equal(heap.blocks, 0);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_running_tap_gives_libjpeg_no_cause_to_allocate),
        cmocka_unit_test(when_libjpeg_runs_out_of_memory_nothing_leaks),
    };
    struct test_context_options options = rig_options(argc, argv);
    return rig_run_once(tests, &options) != 0;
}
