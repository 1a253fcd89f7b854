/* GL's buffer is CUDA's memory, so nothing is mapped and neither ever waits for the other: once the
 * snapshot's fence has signalled, CUDA copies it. */
#include "core/method/cuda.h"

#include <string.h>

enum { TEST_WORDS = 4096, TEST_ROUNDS = 3 };
#define TEST_PATIENCE (5 * SECOND)

static gltap_status map_memory(const struct link *link, struct cuda_cargo *own,
                               CUmemGenericAllocationHandle handle, size_t size) {
    const struct cuda *cuda = link->cuda;
    CUmemAccessDesc access = {.location = {.type = CU_MEM_LOCATION_TYPE_DEVICE, .id = cuda->device},
                              .flags = CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    gltap_status status = DRIVER_CALL(cuda, cuMemAddressReserve, &own->address, size, 0, 0, 0);
    if (status != GLTAP_OK)
        return status;
    own->reserved = size;
    own->device = (uint8_t *)(uintptr_t)own->address;
    status = DRIVER_CALL(cuda, cuMemMap, own->address, size, 0, handle, 0);
    own->mapped = status == GLTAP_OK;
    return own->mapped ? DRIVER_CALL(cuda, cuMemSetAccess, own->address, size, &access, 1) : status;
}

/* GL takes the descriptor, and the buffer keeps the memory. */
static gltap_status import_memory(struct guard *guard, struct cargo *cargo, int descriptor,
                                  size_t size) {
    const GladGLContext *gl = guard->gl;
    GLuint *memory = &cargo->cuda->memory_object;
    cargo->target.unreachable = true;
    gl->CreateMemoryObjectsEXT(1, memory);
    gl->ImportMemoryFdEXT(*memory, size, GL_HANDLE_TYPE_OPAQUE_FD_EXT, descriptor);
    gl->GenBuffers(1, &cargo->buffers[0]);
    gltap_guard_buffer(guard, GL_COPY_WRITE_BUFFER, cargo->buffers[0]);
    gl->BufferStorageMemEXT(GL_COPY_WRITE_BUFFER, (GLsizeiptr)size, *memory, 0);
    if (!gltap_buffer_has_size(guard, size))
        return FAIL(GLTAP_ERR_MEMORY, "GL does not import %zu bytes of CUDA's memory", size);
    return GLTAP_OK;
}

static gltap_status allocate_on_device(struct guard *guard, const struct link *link,
                                       struct cargo *cargo, size_t size) {
    const struct cuda *cuda = link->cuda;
    CUmemAllocationProp properties = {
        .type = CU_MEM_ALLOCATION_TYPE_PINNED,
        .requestedHandleTypes = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR,
        .location = {.type = CU_MEM_LOCATION_TYPE_DEVICE, .id = cuda->device}};
    size_t granularity = 0;
    gltap_status status = DRIVER_CALL(cuda, cuMemGetAllocationGranularity, &granularity,
                                      &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM);
    if (status != GLTAP_OK)
        return status;
    size = round_up(size, granularity);
    CUmemGenericAllocationHandle handle = 0;
    status = DRIVER_CALL(cuda, cuMemCreate, &handle, size, &properties, 0);
    if (status != GLTAP_OK)
        return status;

    int descriptor = -1;
    status = map_memory(link, cargo->cuda, handle, size);
    if (status == GLTAP_OK)
        status = DRIVER_CALL(cuda, cuMemExportToShareableHandle, &descriptor, handle,
                             CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR, 0);
    /* The mapping keeps the memory from here on. */
    cuda->cuMemRelease(handle);
    return status == GLTAP_OK ? import_memory(guard, cargo, descriptor, size) : status;
}

static gltap_status allocate(struct guard *guard, const struct link *link, struct cargo *cargo,
                             size_t size) {
    return gltap_cuda_allocate(guard, link, cargo, size, allocate_on_device);
}

static void detach(const struct guard *guard, const struct link *link, struct cargo *cargo) {
    (void)link;
    if (!cargo->cuda || !cargo->cuda->memory_object)
        return;
    gltap_buffer_delete(guard, &cargo->buffers[0]);
    guard->gl->DeleteMemoryObjectsEXT(1, &cargo->cuda->memory_object);
    cargo->cuda->memory_object = 0;
}

static void free_on_device(const struct cuda *cuda, struct cuda_cargo *own) {
    if (own->mapped)
        cuda->cuMemUnmap(own->address, own->reserved);
    if (own->reserved)
        cuda->cuMemAddressFree(own->address, own->reserved);
}

static void free_cargo(const struct link *link, struct cargo *cargo) {
    gltap_cuda_free(link, cargo, free_on_device);
}

static gltap_status start(struct guard *guard, const struct link *link, struct cargo *cargo,
                          size_t payload) {
    (void)guard;
    struct cuda_visit visit = gltap_cuda_enter(link->cuda);
    gltap_status status = gltap_cuda_download(link, cargo, payload);
    gltap_cuda_leave(link->cuda, visit);
    return status;
}

/* ---- The self-test: no specification promises that CUDA sees what GL wrote before a fence. ----
 */

static bool nap_before(int64_t deadline) {
    gltap_sleep(50 * MICROSECOND);
    return gltap_now_ns() < deadline;
}

static gltap_status send_pattern(struct guard *guard, const struct link *link, struct cargo *cargo,
                                 uint32_t round) {
    const GladGLContext *gl = guard->gl;
    uint32_t pattern[TEST_WORDS];
    for (uint32_t i = 0; i < TEST_WORDS; i++)
        pattern[i] = (round * TEST_WORDS + i + 1) * 0x9e3779b1U;
    gltap_guard_buffer(guard, GL_COPY_READ_BUFFER, cargo->buffers[1]);
    gltap_guard_buffer(guard, GL_COPY_WRITE_BUFFER, cargo->buffers[0]);
    gl->BufferSubData(GL_COPY_READ_BUFFER, 0, sizeof pattern, pattern);
    gl->CopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, 0, 0, sizeof pattern);

    int64_t deadline = gltap_deadline(TEST_PATIENCE);
    gltap_status status = gltap_fence_create(gl, &cargo->fence);
    if (status != GLTAP_OK)
        return status;
    do
        status = gltap_fence_poll(gl, &cargo->fence);
    while (status == GLTAP_AGAIN && nap_before(deadline));
    if (status == GLTAP_OK)
        status = start(guard, link, cargo, sizeof pattern);
    if (status == GLTAP_OK)
        do
            status = gltap_cuda_poll(guard, link, cargo, sizeof pattern);
        while (status == GLTAP_AGAIN && nap_before(deadline));
    if (status == GLTAP_AGAIN)
        return FAIL(GLTAP_ERR_DEVICE,
                    "the GPU did not finish a self-test in 5 s; see whether it has hung");
    if (status == GLTAP_OK && memcmp(cargo->arrived, pattern, sizeof pattern) != 0)
        return FAIL(GLTAP_ERR_UNSUPPORTED, "CUDA does not see what GL writes to the memory that "
                                           "they share; use cuda-map or persistent");
    return status;
}

static gltap_status self_test(struct guard *guard, const struct link *link) {
    struct link to_host = *link;
    to_host.memory = GLTAP_MEMORY_HOST;
    struct cargo cargo = {0};
    gltap_status status =
        gltap_cargo_allocate(guard, &to_host, &cargo, with_trailer(sizeof(uint32_t[TEST_WORDS])));
    if (status == GLTAP_OK)
        status = gltap_buffer_create(guard, BUFFER_STREAMED, sizeof(uint32_t[TEST_WORDS]),
                                     &cargo.buffers[1]);
    for (uint32_t round = 0; round < TEST_ROUNDS && status == GLTAP_OK; round++)
        status = send_pattern(guard, &to_host, &cargo, round);
    gltap_cargo_free_gl(guard, &to_host, &cargo);
    gltap_cargo_free_memory(&to_host, &cargo);
    return status;
}

static gltap_status open(struct guard *guard, struct link *link) {
    /* First, so that a context that could never use CUDA does not pay for starting it. */
    if (guard->driver->nvidia && !(guard->gl->EXT_memory_object && guard->gl->EXT_memory_object_fd))
        return FAIL(GLTAP_ERR_UNSUPPORTED, "the context lacks GL_EXT_memory_object_fd; update the "
                                           "NVIDIA driver, or use cuda-map or persistent");
    gltap_status status = gltap_cuda_open(guard, link);
    return status == GLTAP_OK ? self_test(guard, link) : status;
}

const struct method gltap_cuda_shared = {
    .id = GLTAP_METHOD_CUDA_SHARED,
    .merit = "GL writes into CUDA's memory, and the transfer runs beside the application's drawing",
    .has_cuda_memory = true,
    .open = open,
    .close = gltap_cuda_close,
    .allocate = allocate,
    .detach = detach,
    .free = free_cargo,
    .start = start,
    .poll = gltap_cuda_poll,
};
