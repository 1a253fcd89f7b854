#include "capture.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef GLTAP_HAVE_CUDA
#include <cuda_runtime_api.h>
#endif

void test_check_status(gltap_status status, gltap_status expected, const char *call,
                       const char *file, int line) {
    if (status == expected)
        return;
    print_error("%s gave %d, not %d. Last error: %s\n", call, status, expected, gltap_last_error());
    _fail(file, line);
}

static bool copy_pixels(uint8_t *pixels, const gltap_frame *frame) {
#ifdef GLTAP_HAVE_CUDA
    if (frame->memory == GLTAP_MEMORY_CUDA) {
        cudaError_t error = cudaSetDevice(frame->cuda_device);
        if (error == cudaSuccess)
            error = cudaMemcpy(pixels, frame->data, frame->size, cudaMemcpyDeviceToHost);
        if (error != cudaSuccess)
            printf("cannot read %zu bytes at %p on CUDA device %d: %s\n", frame->size,
                   (const void *)frame->data, frame->cuda_device, cudaGetErrorString(error));
        return error == cudaSuccess;
    }
#endif
    memcpy(pixels, frame->data, frame->size);
    return true;
}

gltap_frame *test_frame_copy(const gltap_frame *frame) {
    gltap_frame *copy = malloc(sizeof *copy + frame->size);
    if (!copy)
        abort();
    uint8_t *pixels = (uint8_t *)(copy + 1);
    if (!copy_pixels(pixels, frame)) {
        free(copy);
        return NULL;
    }
    *copy = *frame;
    copy->data = pixels;
    for (int plane = 0; plane < frame->plane_count; plane++)
        copy->planes[plane].data = pixels + (frame->planes[plane].data - frame->data);
    return copy;
}

gltap_status test_capture(gltap *tap, const gltap_source *source, gltap_frame **copy) {
    *copy = NULL;
    const gltap_frame *frame = NULL;
    gltap_status status = gltap_submit(tap, source);
    if (status == GLTAP_OK)
        status = gltap_acquire(tap, TEST_PATIENCE_NS, &frame);
    if (status != GLTAP_OK)
        return status;
    *copy = test_frame_copy(frame);
    status = gltap_release(tap, frame);
    return *copy ? status : GLTAP_ERR_DEVICE;
}

gltap_frame *test_capture_once(const struct test_route *route, const gltap_config *config,
                               const gltap_source *source) {
    return test_capture_detour(route, config, source, false);
}

gltap_frame *test_capture_detour(const struct test_route *route, const gltap_config *config,
                                 const gltap_source *source, bool on_cpu) {
    gltap *tap = NULL;
    gltap_frame *copy = NULL;
    assert_ok(test_route_create(route, config, &tap));
    gltap_status captured = test_capture(tap, source, &copy);
    if (captured != GLTAP_OK)
        print_error("the capture failed: %s\n", gltap_last_error());
    test_route_close(route, tap, (struct test_detour){config && config->no_thread, on_cpu});
    assert_ok(captured);
    return copy;
}

const uint8_t *test_pixel(const gltap_plane *plane, int column, int row) {
    return plane->data + plane->stride * (size_t)row +
           (size_t)column * (size_t)(plane->channels * plane->sample_bytes);
}
