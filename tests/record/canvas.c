#include "canvas.h"

#include "judge.h"
#include "support/objects.h"

struct test_context *canvas;

int canvas_open(void **state) {
    (void)state;
    canvas = test_context_create(&(struct test_context_options){.width = 64, .height = 48});
    return canvas ? 0 : -1;
}

int canvas_close(void **state) {
    (void)state;
    test_context_destroy(canvas);
    return 0;
}

void canvas_draw(int number) {
    uint8_t rgba[4];
    judge_colour(number, rgba);
    test_clear(rgba[0], rgba[1], rgba[2], rgba[3]);
}
