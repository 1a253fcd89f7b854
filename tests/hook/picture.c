#include "picture.h"

#include <GL/gl.h>
#include <string.h>

#define CALL(name) ((__typeof__(name) *)find(#name))

static void colour_of(int quarter, int number, uint8_t rgb[3]) {
    const uint8_t colours[4][3] = {
        {255, 0, 0}, {0, 255, 0}, {0, 0, 255}, {(uint8_t)number, (uint8_t)(number >> 8), 200}};
    memcpy(rgb, colours[quarter], 3);
}

void picture_draw(gl_function (*find)(const char *name), int width, int height, int number) {
    const int left = width / 2, top = height / 2;
    CALL(glEnable)(GL_SCISSOR_TEST);
    for (int quarter = 0; quarter < 4; quarter++) {
        uint8_t rgb[3];
        colour_of(quarter, number, rgb);
        const int right = quarter % 2, bottom = quarter / 2;
        const int across = right ? width - left : left, down = bottom ? height - top : top;
        CALL(glScissor)(right ? left : 0, bottom ? 0 : height - top, across, down);
        CALL(glClearColor)((float)rgb[0] / 255, (float)rgb[1] / 255, (float)rgb[2] / 255, 1);
        CALL(glClear)(GL_COLOR_BUFFER_BIT);
    }
}

int picture_read(const uint8_t *pixels, int width, int height, int channels) {
    const uint8_t *last = pixels + ((size_t)width * height - 1) * channels;
    const int number = last[0] | last[1] << 8;
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++, pixels += channels) {
            uint8_t rgb[3];
            colour_of(2 * (y >= height / 2) + (x >= width / 2), number, rgb);
            if (memcmp(pixels, rgb, 3) != 0)
                return -1;
        }
    }
    return number;
}
