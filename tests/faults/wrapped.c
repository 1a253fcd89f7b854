#include "wrapped.h"

#include "api/shim.h"

#include <EGL/egl.h>
#include <GL/glx.h>
#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#ifdef GLTAP_HAVE_CUDA
#include <cuda_runtime_api.h>
#endif

struct wrapped wrapped;

/* The GL loader copies hundreds of extensions' names, and the first few stand for them all. */
static bool allocates(const char *name) {
    static _Thread_local int mallocs_in_a_row;
    mallocs_in_a_row = strcmp(name, "malloc") == 0 ? mallocs_in_a_row + 1 : 0;
    wrapped.allocations++;
    return mallocs_in_a_row > 4 || !shim_strikes(name);
}

static void *track(void *block) {
    wrapped.heap_bytes += block ? (long)malloc_usable_size(block) : 0;
    return block;
}

void *__wrap_malloc(size_t size) {
    return allocates("malloc") ? track(malloc(size)) : NULL;
}

void *__wrap_calloc(size_t count, size_t size) {
    return allocates("calloc") ? track(calloc(count, size)) : NULL;
}

void *__wrap_aligned_alloc(size_t alignment, size_t size) {
    return allocates("aligned_alloc") ? track(aligned_alloc(alignment, size)) : NULL;
}

void __wrap_free(void *block) {
    wrapped.heap_bytes -= block ? (long)malloc_usable_size(block) : 0;
    free(block);
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*body)(void *user), void *user) {
    int error =
        allocates("pthread_create") ? pthread_create(thread, attributes, body, user) : EAGAIN;
    wrapped.threads += !error;
    return error;
}

int __wrap_pthread_join(pthread_t thread, void **result) {
    wrapped.threads--;
    return pthread_join(thread, result);
}

#ifdef GLTAP_HAVE_CUDA
static cudaError_t track_cuda(cudaError_t error) {
    wrapped.cuda_blocks += error == cudaSuccess;
    return error;
}

cudaError_t __wrap_cudaMalloc(void **block, size_t size) {
    return allocates("cudaMalloc") ? track_cuda(cudaMalloc(block, size))
                                   : cudaErrorMemoryAllocation;
}

cudaError_t __wrap_cudaHostAlloc(void **block, size_t size, unsigned flags) {
    return allocates("cudaHostAlloc") ? track_cuda(cudaHostAlloc(block, size, flags))
                                      : cudaErrorMemoryAllocation;
}

cudaError_t __wrap_cudaFree(void *block) {
    wrapped.cuda_blocks -= block != NULL;
    return cudaFree(block);
}

cudaError_t __wrap_cudaFreeHost(void *block) {
    wrapped.cuda_blocks -= block != NULL;
    return cudaFreeHost(block);
}
#endif

/* Both ask for version 9, so that the refusal is the driver's own: on GLX, an X error. */
static EGLContext create_egl_context(EGLDisplay display, EGLConfig config, EGLContext share,
                                     const EGLint *attributes) {
    (void)attributes;
    return eglCreateContext(display, config, share,
                            (const EGLint[]){EGL_CONTEXT_MAJOR_VERSION, 9, EGL_NONE});
}

static const GLubyte glx_create_name[] = "glXCreateContextAttribsARB";

static GLXContext create_glx_context(Display *display, GLXFBConfig config, GLXContext share,
                                     Bool direct, const int *attributes) {
    (void)attributes;
    return ((PFNGLXCREATECONTEXTATTRIBSARBPROC)glXGetProcAddressARB(glx_create_name))(
        display, config, share, direct, (const int[]){GLX_CONTEXT_MAJOR_VERSION_ARB, 9, None});
}

typedef void (*procedure)(void);

static procedure get_glx_proc(const GLubyte *name) {
    return strcmp((const char *)name, (const char *)glx_create_name) != 0
               ? glXGetProcAddressARB(name)
               : (procedure)create_glx_context;
}

void *__wrap_dlsym(void *library, const char *name) {
    if (wrapped.hide_libjpeg && !strncmp(name, "jpeg_", strlen("jpeg_")))
        return NULL;
    void *symbol = dlsym(library, name);
    procedure replacement = !strcmp(name, "eglCreateContext")       ? (procedure)create_egl_context
                            : !strcmp(name, "glXGetProcAddressARB") ? (procedure)get_glx_proc
                                                                    : NULL;
    if (replacement && wrapped.refuse_contexts)
        memcpy(&symbol, &replacement, sizeof symbol);
    return symbol;
}
