/* Contexts that come from another library than the one that gltap would look for first. */
#include "api/rig.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Declares `own_NAME`, the library's function of that name. */
#define FIND(library, type, name)                                                                  \
    type own_##name;                                                                               \
    memcpy(&own_##name, &(void *){dlsym(library, #name)}, sizeof own_##name)

static void copy_file(const char *from, const char *to) {
    FILE *in = fopen(from, "rb");
    FILE *out = fopen(to, "wb");
    assert_true(in && out);
    char bytes[4096];
    for (size_t count; (count = fread(bytes, 1, sizeof bytes, in));)
        assert_int_equal(fwrite(bytes, 1, count, out), count);
    fclose(in);
    assert_int_equal(fclose(out), 0);
}

/* This program links the system's, which is therefore the first. */
static void *load_second_libegl(void) {
    char folder[] = "/tmp/gltap-egl-XXXXXX";
    char path[64];
    Dl_info system;
    assert_true(dladdr(dlsym(RTLD_DEFAULT, "eglInitialize"), &system));
    assert_non_null(mkdtemp(folder));
    snprintf(path, sizeof path, "%s/libEGL.so.1", folder);
    copy_file(system.dli_fname, path);
    void *library = dlopen(path, RTLD_NOW);
    unlink(path);
    rmdir(folder);
    assert_non_null(library);
    return library;
}

static int with_a_second_libegl(void *user) {
    (void)user;
    void *library = load_second_libegl();
    FIND(library, PFNEGLGETPLATFORMDISPLAYPROC, eglGetPlatformDisplay);
    FIND(library, PFNEGLINITIALIZEPROC, eglInitialize);
    FIND(library, PFNEGLBINDAPIPROC, eglBindAPI);
    FIND(library, PFNEGLCREATECONTEXTPROC, eglCreateContext);
    FIND(library, PFNEGLMAKECURRENTPROC, eglMakeCurrent);
    assert_null(eglGetCurrentContext());
    EGLDisplay display = own_eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    assert_true(own_eglInitialize(display, NULL, NULL) && own_eglBindAPI(EGL_OPENGL_API));
    const EGLint attributes[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3,
                                 EGL_NONE};
    EGLContext context = own_eglCreateContext(display, EGL_NO_CONFIG_KHR, NULL, attributes);
    assert_true(context && own_eglMakeCurrent(display, NULL, NULL, context));

    gltap *tap;
    gltap_stats stats;
    assert_ok(gltap_create(NULL, &tap));
    assert_ok(gltap_get_stats(tap, &stats));
    assert_true(stats.threaded);
    assert_ok(gltap_destroy(tap));
    return 0;
}

static int with_osmesa(void *user) {
    (void)user;
    typedef void *(*create_function)(GLenum format, void *share);
    typedef GLboolean (*make_current_function)(void *context, void *pixels, GLenum type, int width,
                                               int height);
    void *library = dlopen("libOSMesa.so.8", RTLD_NOW);
    if (!library)
        return TEST_EXIT_SKIP;
    FIND(library, create_function, OSMesaCreateContext);
    FIND(library, make_current_function, OSMesaMakeCurrent);
    gltap *tap;
    assert_refused(gltap_create(NULL, &tap), GLTAP_ERR_CONTEXT, "current");
    static uint8_t pixels[8][8][4];
    assert_true(own_OSMesaMakeCurrent(own_OSMesaCreateContext(GL_RGBA, NULL), pixels,
                                      GL_UNSIGNED_BYTE, 8, 8));
    assert_refused(gltap_create(NULL, &tap), GLTAP_ERR_UNSUPPORTED, "OSMesa");
    return 0;
}

static void the_copy_of_libegl_that_made_the_context_is_used(void **state) {
    (void)state;
    assert_int_equal(child_wait(child_start(with_a_second_libegl, NULL)), 0);
}

static void an_osmesa_context_is_refused_by_name(void **state) {
    (void)state;
    const int status = child_wait(child_start(with_osmesa, NULL));
    skip_unless(status != TEST_EXIT_SKIP, "libOSMesa.so.8 is not installed");
    assert_int_equal(status, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_copy_of_libegl_that_made_the_context_is_used),
        cmocka_unit_test(an_osmesa_context_is_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
