/* Captures one frame and prints its first pixel. OWN_GLAD is 1 or 2 if it has a loader. */
#include <gltap/gltap.h>

#ifdef OWN_GLAD
#include <glad/gl.h>
#else
#include <GL/gl.h>
#endif

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <err.h>
#include <stdio.h>

static void make_context(void) {
    const EGLint wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE,
                             EGL_OPENGL_BIT,   EGL_ALPHA_SIZE,  8,
                             EGL_NONE};
    const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3, EGL_NONE};
    const EGLint size[] = {EGL_WIDTH, 48, EGL_HEIGHT, 32, EGL_NONE};
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    EGLConfig config;
    EGLint count = 0;
    if (!eglInitialize(display, NULL, NULL) || !eglBindAPI(EGL_OPENGL_API) ||
        !eglChooseConfig(display, wanted, &config, 1, &count) || count == 0)
        errx(1, "no surfaceless EGL");
    EGLSurface surface = eglCreatePbufferSurface(display, config, size);
    EGLContext context = eglCreateContext(display, config, EGL_NO_CONTEXT, version);
    if (!eglMakeCurrent(display, surface, surface, context))
        errx(1, "no OpenGL 3.3 context");
}

int gladLoadGLLoader(void (*(*load)(const char *name))(void));

static void load_gl(void) {
#ifdef OWN_GLAD
    if (glad_glReadPixels || glad_glGetIntegerv || GLAD_GL_VERSION_3_3)
        errx(1, "gltap wrote to the application's loader");
#if OWN_GLAD == 1
    int loaded = gladLoadGLLoader(eglGetProcAddress);
#else
    int loaded = gladLoadGL(eglGetProcAddress);
#endif
    if (!loaded)
        errx(1, "the application's loader failed");
#endif
}

static void must(gltap_status status) {
    if (status != GLTAP_OK)
        errx(1, "%s: %s", gltap_status_name(status), gltap_last_error());
}

int main(void) {
    make_context();
    gltap *tap;
    must(gltap_create(NULL, &tap));
    load_gl(); /* only now, so that gltap can neither lean on it nor hide having filled it */

    glClearColor(0.2f, 0.4f, 0.8f, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    must(gltap_submit(tap, NULL));
    must(gltap_finish(tap));
    const gltap_frame *frame;
    must(gltap_acquire(tap, 0, &frame));
    printf("gltap %s: %dx%d, %d %d %d %d\n", gltap_version(), frame->width, frame->height,
           frame->data[0], frame->data[1], frame->data[2], frame->data[3]);
    must(gltap_release(tap, frame));
    must(gltap_destroy(tap));
    return 0;
}
