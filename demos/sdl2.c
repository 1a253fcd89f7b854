/* gltap in an SDL2 application, with a consumer thread of the application's own.
 * cc sdl2.c $(pkg-config --cflags --libs gltap sdl2 gl) */
#include <SDL.h>
#include <SDL_opengl.h>
#include <gltap/gltap.h>
#include <stdio.h>

static bool succeeded(gltap_status status) {
    if (status < 0)
        fprintf(stderr, "gltap: %s\n", gltap_last_error());
    return status >= 0;
}

/* Needs no GL context. An encoder would take the two NV12 planes here. */
static int consume(void *tap) {
    const gltap_frame *frame;
    gltap_status status;
    while ((status = gltap_acquire(tap, GLTAP_FOREVER, &frame)) == GLTAP_OK) {
        const uint8_t *luma = frame->planes[0].data, *chroma = frame->planes[1].data;
        printf("frame %d: %dx%d, first pixel %d %d %d\n", (int)frame->index, frame->width,
               frame->height, luma[0], chroma[0], chroma[1]);
        gltap_release(tap, frame);
    }
    return succeeded(status); /* GLTAP_END, unless the tap failed */
}

static bool render(SDL_Window *window, gltap *tap) {
    for (int i = 0; i < 120; i++) {
        for (SDL_Event event; SDL_PollEvent(&event);) {
            if (event.type == SDL_QUIT)
                return true;
        }
        glClearColor((float)i / 255, 0.4f, 0.8f, 1);
        glClear(GL_COLOR_BUFFER_BIT);
        if (!succeeded(gltap_submit(tap, NULL))) /* the whole window, before the swap */
            return false;
        SDL_GL_SwapWindow(window);
    }
    return true;
}

static bool capture(SDL_Window *window) {
    /* Every frame matters here, so a slow consumer holds the rendering back. */
    const gltap_config config = {.format = GLTAP_FORMAT_NV12, .when_full = GLTAP_FULL_BLOCK};
    gltap *tap;
    if (!succeeded(gltap_create(&config, &tap)))
        return false;
    SDL_Thread *consumer = SDL_CreateThread(consume, "consumer", tap);
    if (!consumer)
        fprintf(stderr, "SDL: %s\n", SDL_GetError());
    bool rendered = consumer && render(window, tap);

    /* Shut down in this order: finish, join the consumer, destroy, and only then the context. */
    bool finished = succeeded(gltap_finish(tap));
    int consumed = 0;
    SDL_WaitThread(consumer, &consumed);
    return succeeded(gltap_destroy(tap)) && rendered && finished && consumed;
}

int main(void) {
    SDL_Window *window = NULL;
    if (SDL_Init(SDL_INIT_VIDEO) == 0) {
        SDL_GL_SetAttribute(SDL_GL_CONTEXT_MAJOR_VERSION, 3);
        SDL_GL_SetAttribute(SDL_GL_CONTEXT_MINOR_VERSION, 3);
        SDL_GL_SetAttribute(SDL_GL_CONTEXT_PROFILE_MASK, SDL_GL_CONTEXT_PROFILE_CORE);
        SDL_GL_SetAttribute(SDL_GL_RED_SIZE, 8); /* SDL settles for 3 bits otherwise */
        window = SDL_CreateWindow("gltap", SDL_WINDOWPOS_UNDEFINED, SDL_WINDOWPOS_UNDEFINED, 640,
                                  360, SDL_WINDOW_OPENGL | SDL_WINDOW_RESIZABLE);
    }
    SDL_GLContext context = window ? SDL_GL_CreateContext(window) : NULL;
    bool captured = false;
    if (context) {
        SDL_GL_SetSwapInterval(1);
        captured = capture(window);
        SDL_GL_DeleteContext(context);
    } else {
        fprintf(stderr, "SDL: %s\n", SDL_GetError());
    }
    SDL_Quit();
    return !captured;
}
