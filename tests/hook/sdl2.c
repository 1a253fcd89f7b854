/* An SDL2 program that knows nothing of gltap: ten frames of 320x240. */
#include "picture.h"

#include <SDL.h>
#include <err.h>

static gl_function find(const char *name) {
    return __extension__(gl_function) SDL_GL_GetProcAddress(name);
}

int main(void) {
    SDL_Window *window = SDL_Init(SDL_INIT_VIDEO) == 0
                             ? SDL_CreateWindow("hook-sdl2", 0, 0, 320, 240, SDL_WINDOW_OPENGL)
                             : NULL;
    SDL_GLContext context = window ? SDL_GL_CreateContext(window) : NULL;
    if (!context)
        errx(1, "%s", SDL_GetError());
    for (int number = 0; number < 10; number++) {
        picture_draw(find, 320, 240, number);
        SDL_GL_SwapWindow(window);
    }
    SDL_GL_DeleteContext(context);
    SDL_DestroyWindow(window);
    SDL_Quit();
    return 0;
}
