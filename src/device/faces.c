/* One face of a 3D array, from the device to the host. */
#include "device/meter.h"

#include <string.h>

#define BUDGET_NS (30 * MILLISECOND)

enum {
    SIDE = 256,
    ELEMENT_BYTES = sizeof(double),
    ROW_BYTES = SIDE * ELEMENT_BYTES,
    FACE_BYTES = SIDE * ROW_BYTES,
    CUBE_BYTES = SIDE * FACE_BYTES,
};

/* A face, counted in elements. cudaMemcpy3D takes it as a box. The other copiers take it as runs
 * of equal length at equal distances. */
struct face {
    size_t corner[3], extent[3];
    size_t first;
    unsigned run, stride;
};

static struct face shape_of(gltap_face which) {
    static const unsigned steps[] = {1, SIDE, SIDE * SIDE};
    const int axis = (int)which / 2;
    struct face face = {.extent = {SIDE, SIDE, SIDE},
                        .run = axis == 0 ? 1 : SIDE,
                        .stride = axis == 1 ? SIDE * SIDE : SIDE};
    face.extent[axis] = 1;
    face.corner[axis] = which % 2 ? SIDE - 1 : 0;
    face.first = face.corner[axis] * steps[axis];
    return face;
}

/* The three copiers. A trial with no stream makes the blocking call. */

static gltap_status run_3d(const struct trial *trial) {
    const struct face *face = trial->details;
    const size_t row_bytes = face->extent[0] * ELEMENT_BYTES;
    const struct cudaMemcpy3DParms copy = {
        .srcPtr = {trial->meter->cube, ROW_BYTES, ROW_BYTES, SIDE},
        .srcPos = {face->corner[0] * ELEMENT_BYTES, face->corner[1], face->corner[2]},
        .dstPtr = {trial->target, row_bytes, row_bytes, face->extent[1]},
        .extent = {row_bytes, face->extent[1], face->extent[2]},
        .kind = cudaMemcpyDeviceToHost};
    return trial->stream ? RUNTIME_CALL(cudaMemcpy3DAsync, &copy, trial->stream)
                         : RUNTIME_CALL(cudaMemcpy3D, &copy);
}

static gltap_status run_2d(const struct trial *trial) {
    const struct face *face = trial->details;
    const size_t width = (size_t)face->run * ELEMENT_BYTES, height = FACE_BYTES / width;
    const size_t pitch = (size_t)face->stride * ELEMENT_BYTES;
    if (trial->stream)
        return RUNTIME_CALL(cudaMemcpy2DAsync, trial->target, width, trial->source, pitch, width,
                            height, cudaMemcpyDeviceToHost, trial->stream);
    return RUNTIME_CALL(cudaMemcpy2D, trial->target, width, trial->source, pitch, width, height,
                        cudaMemcpyDeviceToHost);
}

static gltap_status run_gather(const struct trial *trial) {
    struct face face = *(const struct face *)trial->details;
    void *gathered = trial->meter->cube + CUBE_BYTES;
    const void *source = trial->source;
    TRY(gltap_meter_launch(trial, SIDE, SIDE,
                           (void *[]){&gathered, &source, &face.run, &face.stride}));
    if (trial->stream)
        return RUNTIME_CALL(cudaMemcpyAsync, trial->target, gathered, FACE_BYTES,
                            cudaMemcpyDeviceToHost, trial->stream);
    return RUNTIME_CALL(cudaMemcpy, trial->target, gathered, FACE_BYTES, cudaMemcpyDeviceToHost);
}

/* Room for one gathered face follows the array. */
static gltap_status make_cube(gltap_meter *meter) {
    void *cube = NULL;
    TRY(RUNTIME_CALL(cudaMalloc, &cube, CUBE_BYTES + FACE_BYTES));
    const gltap_status status = gltap_meter_fill(meter, cube, CUBE_BYTES);
    if (status == GLTAP_OK)
        meter->cube = cube;
    else
        cudaFree(cube);
    return status;
}

static gltap_status check_face(const struct face *face, const uint64_t *words) {
    for (size_t row = 0; row < face->extent[1] * face->extent[2]; row++) {
        const size_t y = face->corner[1] + row % face->extent[1];
        const size_t z = face->corner[2] + row / face->extent[1];
        TRY(gltap_pattern_check(words + row * face->extent[0],
                                (z * SIDE + y) * SIDE + face->corner[0], face->extent[0]));
    }
    return GLTAP_OK;
}

static gltap_status time_face(gltap_meter *meter, gltap_face which, gltap_face_copier copier,
                              bool on_stream, gltap_timing *timing) {
    static gltap_status (*const runs[])(const struct trial *) = {run_3d, run_2d, run_gather};
    if (!meter->cube)
        TRY(make_cube(meter));
    const struct face face = shape_of(which);
    struct trial trial = {.meter = meter,
                          .run = runs[copier],
                          .stream = on_stream ? meter->cuda.stream : NULL,
                          .target = meter->staging,
                          .source = meter->cube + face.first * ELEMENT_BYTES,
                          .details = &face};
    memset(meter->staging, 0, FACE_BYTES);
    TRY(gltap_meter_clear(meter, meter->cube + CUBE_BYTES, FACE_BYTES));
    if (copier == GLTAP_FACE_COPIER_GATHER)
        TRY(gltap_meter_kernel(meter, "gather", &trial.kernel));
    TRY(gltap_meter_time(&trial, BUDGET_NS, FACE_BYTES, timing));
    return check_face(&face, meter->staging);
}

gltap_status gltap_meter_face(gltap_meter *meter, gltap_face face, gltap_face_copier copier,
                              bool on_stream, gltap_timing *timing) {
    const bool valid =
        (unsigned)face <= GLTAP_FACE_Z_LAST && (unsigned)copier <= GLTAP_FACE_COPIER_GATHER;
    TRY(check_arguments(meter, timing, valid, "and a known face and copier"));
    const struct cuda_visit visit = gltap_cuda_enter(&meter->cuda);
    const gltap_status status = time_face(meter, face, copier, on_stream, timing);
    return gltap_meter_leave(meter, visit, status, timing);
}
