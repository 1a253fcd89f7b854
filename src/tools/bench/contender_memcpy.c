/* The link's limit: cudaMemcpy of one frame's bytes, from the GPU that GL runs on. */
#include "tools/bench/contender.h"

#ifdef HAVE_CUDA
#include "tools/common/memory.h"

#include <cuda_gl_interop.h>
#include <stdlib.h>
#include <string.h>

typedef struct copier {
    void *device, *host;
} copier;

static text why_not; /* empty once CUDA has started */

bool contender_start_cuda(void) {
    const char *vendor = (const char *)glGetString(GL_VENDOR);
    if (!vendor || !strstr(vendor, "NVIDIA")) {
        text_add(&why_not, "it needs CUDA, and GL does not run on NVIDIA's driver");
        return false;
    }
    unsigned count = 0;
    int device = 0;
    cudaError_t error = cudaGLGetDevices(&count, &device, 1, cudaGLDeviceListAll);
    if (error == cudaSuccess)
        error = count > 0 ? cudaSetDevice(device) : cudaErrorNoDevice;
    if (error == cudaSuccess)
        error = cudaFree(NULL); /* makes the context */
    if (error != cudaSuccess)
        text_add(&why_not, "CUDA does not start on the GPU that GL runs on: %s",
                 cudaGetErrorString(error));
    return error == cudaSuccess;
}

static gltap_status checked(contender *self, cudaError_t error, const char *call) {
    if (error == cudaSuccess)
        return GLTAP_OK;
    return CONTENDER_FAIL(self,
                          error == cudaErrorMemoryAllocation ? GLTAP_ERR_MEMORY : GLTAP_ERR_DEVICE,
                          "%s failed: %s", call, cudaGetErrorString(error));
}

static bool is_pinned(const contender *self) {
    return self->result->method == METHOD_MEMCPY_PINNED;
}

static gltap_status open_copier(contender *self) {
    if (why_not.bytes[0])
        return CONTENDER_FAIL(self, GLTAP_ERR_UNSUPPORTED, "%s", why_not.bytes);
    const size_t size = stage_bytes(self->scene);
    copier *own = self->own = calloc(1, sizeof *own);
    if (own && !is_pinned(self))
        own->host = memory_allocate(size);
    if (!own || (!is_pinned(self) && !own->host))
        return CONTENDER_FAIL(self, GLTAP_ERR_MEMORY, "out of host memory");
    gltap_status status = checked(self, cudaMalloc(&own->device, size), "cudaMalloc");
    if (status == GLTAP_OK && is_pinned(self))
        status = checked(self, cudaMallocHost(&own->host, size), "cudaMallocHost");
    self->slot_count = 1;
    self->last = (arrival){.data = own->host, .size = size};
    return status;
}

static gltap_status load(contender *self) {
    const copier *own = self->own;
    stage_read(self->scene, self->scene->framebuffer, own->host);
    self->last.number = self->scene->number;
    cudaError_t error = cudaMemcpy(own->device, own->host, self->last.size, cudaMemcpyHostToDevice);
    if (error == cudaSuccess)
        error = cudaDeviceSynchronize();
    memset(own->host, 0, self->last.size); /* so that only a real copy passes the check */
    return checked(self, error, "cudaMemcpy to the device");
}

static gltap_status submit(contender *self) {
    const copier *own = self->own;
    const cudaError_t error =
        cudaMemcpy(own->host, own->device, self->last.size, cudaMemcpyDeviceToHost);
    self->last.ready_ns = gltap_now_ns();
    return checked(self, error, "cudaMemcpy");
}

static void close_copier(contender *self) {
    copier *own = self->own;
    if (!own)
        return;
    cudaFree(own->device);
    if (is_pinned(self))
        cudaFreeHost(own->host);
    else
        free(own->host);
    free(own);
}

const contender_calls contender_memcpy = {
    .open = open_copier,
    .submit = submit,
    .receive = contender_receive_last,
    .close = close_copier,
    .load = load,
};

#else

bool contender_start_cuda(void) {
    return false;
}

static gltap_status open_copier(contender *self) {
    return CONTENDER_FAIL(self, GLTAP_ERR_UNSUPPORTED, "this program was built without CUDA");
}

const contender_calls contender_memcpy = {.open = open_copier};

#endif
