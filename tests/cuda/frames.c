/* The frames that the CUDA methods deliver. */
#include "api/rig.h"
#include "gpu.h"

#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>

/* Reads as an encoder would: on a stream of its own, which waits for no other. */
static bool device_frame_matches(const gltap_frame *frame) {
    struct cudaPointerAttributes attributes;
    cudaStream_t stream;
    if (frame->memory != GLTAP_MEMORY_CUDA || !CUDA_WORKS(cudaSetDevice(frame->cuda_device)) ||
        !CUDA_WORKS(cudaPointerGetAttributes(&attributes, frame->data)))
        return false;
    if (attributes.type != cudaMemoryTypeDevice || attributes.device != frame->cuda_device) {
        fprintf(stderr, "%p is memory of type %d on device %d, and cuda_device is %d\n",
                (const void *)frame->data, attributes.type, attributes.device, frame->cuda_device);
        return false;
    }
    if (!CUDA_WORKS(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking)))
        return false;
    uint8_t *pixels = malloc(frame->size);
    gltap_frame copy = *frame;
    copy.memory = GLTAP_MEMORY_HOST;
    copy.data = copy.planes[0].data = pixels;
    bool matches = pixels &&
                   CUDA_WORKS(cudaMemcpyAsync(pixels, frame->planes[0].data, frame->size,
                                              cudaMemcpyDeviceToHost, stream)) &&
                   CUDA_WORKS(cudaStreamSynchronize(stream)) && scene_matches(&copy);
    free(pixels);
    return CUDA_WORKS(cudaStreamDestroy(stream)) && matches;
}

static void consume_device_frames(void **state, gltap_method method) {
    static const int sizes[][2] = {{640, 360}, {37, 23}, {1921, 1081}, {320, 200}};
    struct rig *rig = rig_start(state);
    rig_open(rig, &(gltap_config){.method = method,
                                  .memory = GLTAP_MEMORY_CUDA,
                                  .when_full = GLTAP_FULL_BLOCK,
                                  .slot_count = 2});
    consumer_start(&rig->consumer, rig->tap, device_frame_matches);
    for (size_t size = 0; size < TEST_COUNT(sizes); size++) {
        scene_resize(&rig->scene, sizes[size][0], sizes[size][1]);
        rig_fill(rig, scaled_count(sizes[size][0] > 1000 ? 20 : 150));
    }
    rig_finish_consumer(rig, (int)rig->serial);
    assert_counts(rig, .submitted = rig->serial, .delivered = rig->serial);
    assert_int_equal(rig_stats(rig).bytes_transferred, 0);
    rig_close(rig);
}

static void a_cuda_consumer_verifies_cuda_shared(void **state) {
    consume_device_frames(state, GLTAP_METHOD_CUDA_SHARED);
}

static void a_cuda_consumer_verifies_cuda_map(void **state) {
    consume_device_frames(state, GLTAP_METHOD_CUDA_MAP);
}

static void unpaced_frames_through_two_slots_are_never_stale_or_torn(void **state) {
    struct rig *rig = rig_start(state);
    rig_open(rig, &(gltap_config){.method = GLTAP_METHOD_CUDA_SHARED,
                                  .when_full = GLTAP_FULL_BLOCK,
                                  .slot_count = 2});
    scene_resize(&rig->scene, 256, 144);
    consumer_start(&rig->consumer, rig->tap, scene_matches);
    rig_fill(rig, scaled_count(10000));
    rig_finish_consumer(rig, (int)rig->serial);
    assert_int_equal(rig_stats(rig).bytes_transferred, rig->serial * 256 * 144 * 4);
    assert_int_equal(rig_stats(rig).converted_on_cpu, 0);
    rig_close(rig);
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cuda_consumer_verifies_cuda_shared),
        cmocka_unit_test(a_cuda_consumer_verifies_cuda_map),
        cmocka_unit_test(unpaced_frames_through_two_slots_are_never_stale_or_torn),
    };
    struct test_context_options options = rig_options(argc, argv);
    return has_nvidia_gpu(&options) ? rig_run_once(tests, &options) != 0 : TEST_EXIT_SKIP;
}
