/* A small window for a recorder to capture, and the pictures that are drawn in it. */
#ifndef TEST_CANVAS_H
#define TEST_CANVAS_H

#include "support/context.h"

/* 64x48, and current from canvas_open to canvas_close. */
extern struct test_context *canvas;

/* A set-up and a tear-down for cmocka. */
int canvas_open(void **state);
int canvas_close(void **state);

#define ON_CANVAS(test) cmocka_unit_test_setup_teardown(test, canvas_open, canvas_close)

/* Fills the draw framebuffer of any current context with judge_colour's colour for that number. */
void canvas_draw(int number);

#endif
