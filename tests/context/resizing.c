/* A live tap on an X window asks the server nothing while the size holds, and delivers no wrong
 * frame when it does not. */
#include "support/random.h"
#include "support/routes.h"
#include "x_window.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { WIDTH = 61, HEIGHT = 40, LARGEST = 96, MOST_FRAMES = 256 };

struct setting {
    const char *name;
    enum x_way way;
    int samples;
    gltap_method method;
    const char *convert;
    bool no_thread, two_parts;
    gltap_format format;
};

static struct run {
    const struct setting *setting;
    struct x_window window;
    gltap *tap;
    int submitted, delivered;
    struct size {
        int width, height;
    } sizes[MOST_FRAMES]; /* that each frame must have */
    int64_t last_ns;
    bool paused; /* the last two submits were so far apart that the tap may ask */
} run;

static void start_with(void **state, gltap_config config) {
    const struct setting *setting = run.setting = *state;
    if (!x_window_open(&run.window, setting->way, WIDTH, HEIGHT, setting->samples))
        skip_because("the driver has no such config");
    setenv("GLTAP_CONVERT", setting->convert, 1);
    config.method = setting->method;
    config.no_thread = setting->no_thread;
    config.format = setting->format;
    assert_int_equal(gltap_create(&config, &run.tap), GLTAP_OK);
}

static void start(void **state, gltap_when_full when_full) {
    start_with(state, (gltap_config){.when_full = when_full});
}

static int stop(void **state) {
    (void)state;
    gltap_destroy(run.tap);
    x_window_close(&run.window);
    run = (struct run){0};
    return 0;
}

/* The first two are the very bytes with which the library fills memory, to see what GL writes. */
static uint8_t shade_of(uint64_t number) {
    return number % 4 == 0 ? 0x55 : number % 4 == 1 ? 0xaa : (uint8_t)(1 + number % 251);
}

static void paint(void) {
    const float shade = (float)shade_of(run.submitted) / 255;
    glClearColor(shade, shade, shade, shade);
    (run.setting->way == X_EGL_GLES ? glClearDepthf(shade) : glClearDepth(shade));
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
}

/* The extent of what paint reached, which need not be the X window's. */
static struct size painted_size(void) {
    static uint8_t pixels[LARGEST + 1][LARGEST + 1][4];
    const uint8_t shade = shade_of(run.submitted);
    memset(pixels, 0, sizeof pixels);
    glReadPixels(0, 0, LARGEST + 1, LARGEST + 1, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    struct size size = {0, 0};
    while (size.width < LARGEST && pixels[0][size.width][0] == shade)
        size.width++;
    while (size.height < LARGEST && pixels[size.height][0][0] == shade)
        size.height++;
    return size;
}

static void check_part(const gltap_frame *frame) {
    const uint8_t shade = shade_of(frame->tag);
    assert_int_equal(frame->width, run.sizes[frame->tag].width);
    assert_int_equal(frame->height, run.sizes[frame->tag].height);
    for (int y = 0; y < frame->height; y++) {
        const uint8_t *row = (const uint8_t *)frame->data + (size_t)y * frame->planes[0].stride;
        for (int x = 0; x < frame->width; x++)
            if (frame->format == GLTAP_FORMAT_DEPTH32F)
                assert_float_equal(((const float *)row)[x] * 255, shade, 0.01);
            else
                assert_memory_equal(row + 4 * (size_t)x, ((uint8_t[]){shade, shade, shade}), 3);
    }
}

static void check_frame(const gltap_frame *frame) {
    for (; frame; frame = frame->next)
        check_part(frame);
    run.delivered++;
}

static gltap_stats take_frames(void) {
    const gltap_frame *frame;
    while (gltap_acquire(run.tap, 0, &frame) == GLTAP_OK) {
        check_frame(frame);
        gltap_release(run.tap, frame);
    }
    gltap_stats stats;
    gltap_get_stats(run.tap, &stats);
    assert_int_equal(stats.failed, 0);
    assert_int_equal(stats.submitted, run.submitted);
    assert_int_equal(stats.delivered, run.delivered);
    assert_int_equal(stats.submitted, stats.delivered + stats.dropped + stats.pending);
    return stats;
}

/* It polls, since the tap takes a thread that waits for one that can spare no frame. */
static gltap_stats settle(void) {
    gltap_stats stats;
    while ((stats = take_frames()).pending)
        usleep(200);
    return stats;
}

/* Submits what has been painted, and returns how many requests that made of the server. */
static unsigned long submit(gltap_source source) {
    assert_in_range(run.submitted, 0, MOST_FRAMES - 1);
    run.sizes[run.submitted] =
        source.width ? (struct size){source.width, source.height} : painted_size();
    source.tag = run.submitted++;
    const unsigned long before = x_window_last_request(&run.window);
    const int64_t now = gltap_now_ns();
    const gltap_part parts[] = {{.source = source, .format = GLTAP_FORMAT_DEPTH32F},
                                {.source = source, .format = GLTAP_FORMAT_BGRA8}};
    const gltap_status status = run.setting->two_parts ? gltap_submit_parts(run.tap, parts, 2)
                                                       : gltap_submit(run.tap, &source);
    run.paused = gltap_now_ns() - run.last_ns >= 1000000000;
    run.last_ns = now;
    if (status != GLTAP_OK && status != GLTAP_DROPPED)
        fail_msg("%s", gltap_last_error());
    assert_int_equal(glGetError(), GL_NO_ERROR);
    return x_window_last_request(&run.window) - before - X_REQUESTS_TO_ASK;
}

static unsigned long pass(void) {
    paint();
    const unsigned long requests = submit((gltap_source){0});
    x_window_swap(&run.window);
    settle();
    return requests;
}

static void become_steady(void) {
    for (int frame = 0; frame < 5; frame++)
        pass();
}

static void assert_steady(void) {
    const uint64_t dropped = settle().dropped;
    for (int frame = 0; frame < 8; frame++) {
        const unsigned long requests = pass();
        assert_int_equal(run.paused ? 0 : requests, 0);
    }
    assert_int_equal(settle().dropped, dropped);
}

/* Drivers look at the window again when they swap. */
static void resize_buffers(int width, int height) {
    x_window_resize(&run.window, width, height);
    for (int swap = 0; swap < 2; swap++) {
        paint();
        x_window_swap(&run.window);
    }
    paint();
    if (painted_size().width != width || painted_size().height != height)
        skip_because("this driver's buffers follow the window only after a new viewport");
}

static void a_steady_stream_asks_the_server_nothing(void **state) {
    start(state, GLTAP_FULL_DROP_NEWEST);
    become_steady();
    assert_steady();
    /* Not even if the viewport never holds still. */
    for (int frame = 0; frame < 8; frame++) {
        glViewport(frame, 0, 20, 20);
        const unsigned long requests = pass();
        assert_int_equal(run.paused || !frame ? 0 : requests, 0);
    }
    assert_int_equal(run.delivered, run.submitted);
}

static void each_silent_resize_costs_at_most_a_frame(void **state) {
    static const struct size sizes[] = {{WIDTH + 1, HEIGHT}, {WIDTH + 1, HEIGHT + 1},
                                        {WIDTH, HEIGHT + 1}, {WIDTH, HEIGHT},
                                        {1, LARGEST},        {LARGEST, 1}};
    start(state, GLTAP_FULL_DROP_OLDEST);
    become_steady();
    for (size_t index = 0; index < TEST_COUNT(sizes); index++) {
        resize_buffers(sizes[index].width, sizes[index].height);
        become_steady();
        assert_in_range(settle().dropped, 0, index + 1);
    }
    assert_steady();
}

static void buffers_that_lag_behind_a_restored_window_are_noticed(void **state) {
    start(state, GLTAP_FULL_DROP_NEWEST);
    become_steady();
    resize_buffers(WIDTH / 2, HEIGHT / 2);
    x_window_resize(&run.window, WIDTH, HEIGHT);
    for (int frame = 0; frame < 3; frame++) {
        paint();
        submit((gltap_source){0});
        assert_in_range(settle().dropped, 0, 1);
    }
    become_steady();
    assert_steady();
}

static void a_resize_with_a_new_viewport_costs_no_frame(void **state) {
    start(state, GLTAP_FULL_DROP_NEWEST);
    for (int side = 30; side < LARGEST; side += 30) {
        become_steady();
        x_window_resize(&run.window, side, side);
        glViewport(0, 0, side, side);
    }
    become_steady();
    assert_int_equal(run.delivered, run.submitted);
}

static void a_rectangle_is_judged_by_the_new_size(void **state) {
    start(state, GLTAP_FULL_DROP_NEWEST);
    become_steady();
    resize_buffers(LARGEST, LARGEST);
    submit((gltap_source){.x = WIDTH, .y = HEIGHT, .width = 8, .height = 8});
    assert_int_equal(settle().dropped, 0);
}

static void whoever_waits_for_a_frame_gets_it(void **state) {
    start(state, GLTAP_FULL_DROP_NEWEST);
    become_steady();
    for (int frame = 0; frame < 6; frame++) {
        if (frame)
            resize_buffers(WIDTH + frame, HEIGHT);
        paint();
        submit((gltap_source){0});
        if (frame % 2) {
            assert_int_equal(gltap_flush(run.tap), GLTAP_OK);
        } else {
            const gltap_frame *taken;
            assert_int_equal(gltap_acquire(run.tap, INT64_C(20000000000), &taken), GLTAP_OK);
            check_frame(taken);
            gltap_release(run.tap, taken);
        }
        assert_int_equal(settle().dropped, 0);
    }
}

static void a_blocking_tap_loses_nothing(void **state) {
    start(state, GLTAP_FULL_BLOCK);
    become_steady();
    resize_buffers(WIDTH / 2, LARGEST);
    become_steady();
    assert_int_equal(run.delivered, run.submitted);
}

/* A new EGL surface may have the old one's handle, and that costs a frame. */
static void another_window_is_followed(void **state) {
    start(state, GLTAP_FULL_DROP_NEWEST);
    become_steady();
    paint();
    submit((gltap_source){0});
    x_window_replace(&run.window, LARGEST, HEIGHT / 2);
    become_steady();
    assert_in_range(settle().dropped, 0, run.window.surface ? 2 : 0);
    assert_steady();
}

/* GL leaves the pixels outside a window undefined, so a driver may write them. */
static void read_unclipped(GLint x, GLint y, GLsizei width, GLsizei height, GLenum format,
                           GLenum type, void *pixels) {
    const bool corner = width == 2 && height == 2;
    glReadPixels(corner ? 0 : x, corner ? 0 : y, width, height, format, type, pixels);
}

static void copy_unclipped(GLenum target, GLint level, GLint to_x, GLint to_y, GLint x, GLint y,
                           GLsizei width, GLsizei height) {
    const bool corner = width == 2 && height == 2;
    glCopyTexSubImage2D(target, level, to_x, to_y, corner ? 0 : x, corner ? 0 : y, width, height);
}

static void (*get_unclipped(const char *name))(void) {
    if (strcmp(name, "glCopyTexSubImage2D") == 0)
        return (void (*)(void))copy_unclipped;
    return strcmp(name, "glReadPixels") == 0 ? (void (*)(void))read_unclipped : test_get_proc(name);
}

static void a_driver_that_cannot_check_loses_nothing(void **state) {
    start_with(state, (gltap_config){.get_proc = get_unclipped});
    become_steady();
    resize_buffers(WIDTH / 2, LARGEST);
    become_steady();
    assert_int_equal(run.delivered, run.submitted);
}

static void a_description_has_the_new_size_at_once(void **state) {
    start(state, GLTAP_FULL_DROP_NEWEST);
    become_steady();
    resize_buffers(LARGEST, HEIGHT / 2);
    gltap_frame frame;
    assert_int_equal(gltap_describe(run.tap, &(gltap_part){0}, &frame), GLTAP_OK);
    assert_true(frame.width == LARGEST && frame.height == HEIGHT / 2);
    become_steady();
    assert_int_equal(run.delivered, run.submitted);
}

static void resize_now_and_then(struct test_random *random) {
    /* Few sizes, so that the window often comes back to one. */
    if (test_random_one_in(random, 16))
        x_window_resize(&run.window, WIDTH + 17 * test_random_between(random, -1, 1),
                        HEIGHT + test_random_between(random, 0, 1));
}

static void no_resize_gives_a_wrong_frame(void **state) {
    struct test_random random = {test_seed()};
    start(state, GLTAP_FULL_DROP_NEWEST);
    for (int frame = 0; frame < 100; frame++) {
        resize_now_and_then(&random);
        paint();
        submit((gltap_source){0});
        resize_now_and_then(&random);
        if (!test_random_one_in(&random, 4))
            x_window_swap(&run.window);
        resize_now_and_then(&random);
        if (test_random_one_in(&random, 2))
            settle();
    }
    settle();
    assert_in_range(run.delivered, run.submitted / 3, run.submitted);
    become_steady();
    assert_steady();
}

int main(void) {
    static const struct setting settings[] = {
        {"GLX", X_GLX, .convert = "gpu"},
        {"a GLXWindow, pbo-copy", X_GLX_WINDOW, .method = GLTAP_METHOD_PBO_COPY, .convert = "cpu"},
        {"GLX, readpixels", X_GLX, .method = GLTAP_METHOD_READPIXELS, .convert = "cpu"},
        {"GLX, no thread", X_GLX, .convert = "cpu", .no_thread = true},
        {"GLX, depth", X_GLX, .convert = "cpu", .format = GLTAP_FORMAT_DEPTH32F},
        {"GLX, multisampled", X_GLX, .samples = 4, .convert = "cpu"},
        {"GLX, two parts", X_GLX, .convert = "gpu", .two_parts = true},
        {"EGL", X_EGL, .convert = "cpu"},
        {"EGL, GLES", X_EGL_GLES, .convert = "gpu"},
        {"EGL, GLES, multisampled", X_EGL_GLES, .samples = 4, .convert = "cpu"},
    };
    struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_steady_stream_asks_the_server_nothing, stop),
        cmocka_unit_test_teardown(each_silent_resize_costs_at_most_a_frame, stop),
        cmocka_unit_test_teardown(buffers_that_lag_behind_a_restored_window_are_noticed, stop),
        cmocka_unit_test_teardown(a_resize_with_a_new_viewport_costs_no_frame, stop),
        cmocka_unit_test_teardown(a_rectangle_is_judged_by_the_new_size, stop),
        cmocka_unit_test_teardown(whoever_waits_for_a_frame_gets_it, stop),
        cmocka_unit_test_teardown(a_blocking_tap_loses_nothing, stop),
        cmocka_unit_test_teardown(another_window_is_followed, stop),
        cmocka_unit_test_teardown(a_driver_that_cannot_check_loses_nothing, stop),
        cmocka_unit_test_teardown(a_description_has_the_new_size_at_once, stop),
        cmocka_unit_test_teardown(no_resize_gives_a_wrong_frame, stop),
    };
    int failed = 0;
    for (size_t index = 0; index < TEST_COUNT(settings); index++) {
        for (size_t test = 0; test < TEST_COUNT(tests); test++)
            tests[test].initial_state = (void *)&settings[index];
        print_message("%s\n", settings[index].name);
        failed += cmocka_run_group_tests_name(settings[index].name, tests, NULL, NULL);
    }
    return failed != 0;
}
