/* A Wayland program that knows nothing of gltap. It draws twelve pictures of 300x160. With an
 * argument, the last six are twice as large. */
#include "hook/picture.h"
#include "window.h"

#define EGL_NO_X11
#include <EGL/egl.h>

int main(int argc, char **argv) {
    (void)argv;
    window_open(300, 160);
    for (int number = 0; number < 12; number++) {
        const int scale = argc > 1 && number >= 6 ? 2 : 1;
        window_resize(300 * scale, 160 * scale);
        picture_draw(eglGetProcAddress, 300 * scale, 160 * scale, number);
        window_swap();
    }
    window_close();
    return 0;
}
