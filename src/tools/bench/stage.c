#include "tools/bench/stage.h"

#include "tools/common/memory.h"

#include <err.h>
#include <math.h>

static const unsigned char load_text[] = {
#include "load.comp.inc"
};

/* EGL lists deeper configurations first, and the pattern needs exactly 8 bits. */
static EGLConfig find_rgba8_config(EGLDisplay display) {
    static const EGLint wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE,
                                    EGL_OPENGL_BIT,   EGL_ALPHA_SIZE,  8,
                                    EGL_NONE};
    EGLConfig configs[256];
    EGLint count = 0;
    eglChooseConfig(display, wanted, configs, sizeof configs / sizeof *configs, &count);
    for (int i = 0; i < count; i++) {
        EGLint bits = 0;
        if (eglGetConfigAttrib(display, configs[i], EGL_BUFFER_SIZE, &bits) && bits == 32)
            return configs[i];
    }
    return NULL;
}

/* Swaps the headless context for one whose default framebuffer has the stage's size. */
static bool open_window(stage *scene) {
    headless *gl = &scene->gl;
    EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 0, EGL_CONTEXT_MINOR_VERSION, 0, EGL_NONE};
    glGetIntegerv(GL_MAJOR_VERSION, &version[1]);
    glGetIntegerv(GL_MINOR_VERSION, &version[3]);
    const EGLint size[] = {EGL_WIDTH, scene->width, EGL_HEIGHT, scene->height, EGL_NONE};
    EGLConfig config = find_rgba8_config(gl->display);

    eglMakeCurrent(gl->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglDestroySurface(gl->display, gl->surface);
    eglDestroyContext(gl->display, gl->context);
    gl->context = config ? eglCreateContext(gl->display, config, EGL_NO_CONTEXT, version) : NULL;
    gl->surface = gl->context ? eglCreatePbufferSurface(gl->display, config, size) : NULL;
    if (gl->surface && eglMakeCurrent(gl->display, gl->surface, gl->surface, gl->context))
        return true;
    warnx("--source window: EGL has no RGBA8 surface of %dx%d (error 0x%x); try a smaller --size, "
          "or --source texture",
          scene->width, scene->height, (unsigned)eglGetError());
    return false;
}

static void draw_rows(const stage *scene, int rows) {
    canvas band = scene->picture;
    band.height = rows;
    canvas_draw(&band, scene->number, 0);
    if (scene->window) {
        glBindFramebuffer(GL_READ_FRAMEBUFFER, band.framebuffer);
        glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
        glBlitFramebuffer(0, 0, band.width, rows, 0, 0, band.width, rows, GL_COLOR_BUFFER_BIT,
                          GL_NEAREST);
    }
}

static void draw_still_part(stage *scene, double changed_percent) {
    /* An even number of rows stays, so that no chroma sample straddles the edge. */
    int still = 2 * (int)lround(scene->height * (100 - changed_percent) / 200);
    if (changed_percent == 0)
        still = scene->height;
    else if (still >= scene->height)
        still = (scene->height - 1) / 2 * 2;
    scene->changed_rows = scene->height - still;
    draw_rows(scene, scene->height);
    glUniform2i(glGetUniformLocation(scene->picture.program, "size"), scene->width,
                scene->changed_rows);
    glViewport(0, 0, scene->width, scene->changed_rows);
}

static void dispatch_load(const stage *scene) {
    /* A dispatch may have only 65535 groups along one axis. */
    const int64_t down = scene->load_groups / 32768 + 1;
    glUseProgram(scene->load_program);
    glDispatchCompute((GLuint)(scene->load_groups / down), (GLuint)down, 1);
}

static double time_load_ms(const stage *scene) {
    enum { REPEATS = 3 };
    glFinish();
    const int64_t start_ns = gltap_now_ns();
    for (int i = 0; i < REPEATS; i++) {
        dispatch_load(scene);
        glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
    }
    glFinish();
    return (double)(gltap_now_ns() - start_ns) / 1e6 / REPEATS;
}

/* Grows by steps, so that no dispatch runs long enough to be taken for a hang. The last steps also
 * bring the GPU's clock up. */
static bool calibrate_load(stage *scene, double load_ms) {
    const graphics_stage source = {GL_COMPUTE_SHADER, {(const char *)load_text}};
    scene->load_program = graphics_program("load", &source, 1);
    if (!scene->load_program)
        return false;
    GLuint sink;
    glGenBuffers(1, &sink);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, sink);
    glBufferData(GL_SHADER_STORAGE_BUFFER, 4, NULL, GL_DYNAMIC_COPY);
    scene->load_groups = 1;
    for (int step = 0, near = 0; step < 24 && near < 4; step++) {
        const double factor = fmin(load_ms / time_load_ms(scene), 16);
        scene->load_groups = llround(fmin(fmax((double)scene->load_groups * factor, 1), 1e9));
        near = fabs(factor - 1) < 0.05 ? near + 1 : 0;
    }
    return true;
}

bool stage_open(stage *scene, const settings *asked) {
    *scene = (stage){.width = asked->width, .height = asked->height, .window = asked->window};
    if (!headless_open(&scene->gl, asked->device)) {
        warnx("there is no OpenGL to measure: %s. Install the GPU's EGL driver, or Mesa's",
              scene->gl.error);
        return false;
    }
    scene->software = graphics_is_software();
    if (scene->width == 0) {
        scene->width = scene->software ? 1280 : 3840;
        scene->height = scene->software ? 720 : 2160;
    }
    /* The source, the checker's copy of it and one delivered frame. */
    if (!memory_has_room(3 * (double)stage_bytes(scene))) {
        warnx("--size: %dx%d takes more memory than is free; try a smaller one", scene->width,
              scene->height);
        return false;
    }
    if (scene->window && !open_window(scene))
        return false;
    if (!canvas_create(&scene->picture, CANVAS_PATTERN, scene->width, scene->height)) {
        warnx("%s", scene->picture.error);
        return false;
    }
    scene->framebuffer = scene->window ? 0 : scene->picture.framebuffer;
    draw_still_part(scene, asked->changed_percent);
    return asked->load_ms == 0 || !scene->picture.compute || calibrate_load(scene, asked->load_ms);
}

void stage_close(stage *scene) {
    headless_close(&scene->gl);
}

void stage_draw(stage *scene, bool busy) {
    scene->number++;
    if (busy)
        dispatch_load(scene);
    if (scene->changed_rows > 0)
        draw_rows(scene, scene->changed_rows);
    else if (busy)
        glMemoryBarrier(GL_ALL_BARRIER_BITS); /* as drawing does, or loads would overlap */
    glBindFramebuffer(GL_FRAMEBUFFER, scene->framebuffer);
}

void stage_read(const stage *scene, GLuint framebuffer, void *pixels) {
    glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer);
    glReadPixels(0, 0, scene->width, scene->height, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
}
