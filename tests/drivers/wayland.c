/* The library and the hook on a Wayland window. $WAYLAND_DISPLAY names the compositor. */
#include "hook/picture.h"
#include "hook/video.h"
#include "support/capture.h"
#include "window.h"

#include <stdlib.h>

static const int sizes[][2] = {{300, 160}, {120, 80}, {300, 160}, {300, 80},
                               {120, 80},  {60, 200}, {200, 60}};

static void draw(const int size[2], int number) {
    picture_draw(test_get_proc, size[0], size[1], number);
}

/* Checks that the frame is the whole picture. False if the submit was skipped. */
static bool capture(gltap *tap, const int size[2], int number) {
    gltap_frame *frame = NULL;
    const gltap_status status = test_capture(tap, NULL, &frame);
    if (status == GLTAP_SKIPPED)
        return false;
    assert_ok(status);
    assert_int_equal(frame->width, size[0]);
    assert_int_equal(frame->height, size[1]);
    assert_int_equal(picture_read(frame->data, size[0], size[1], 4), number);
    free(frame);
    return true;
}

static void resize_in_turn(gltap_method method, bool after_drawing) {
    gltap *tap = NULL;
    assert_ok(gltap_create(&(gltap_config){.method = method}, &tap));
    /* Mesa settles a frame's size when it takes a buffer, which it may have done already. */
    window_resize(sizes[0][0], sizes[0][1]);
    for (int number = 0; number < 2; number++) {
        draw(sizes[0], number);
        window_swap();
    }
    uint64_t skipped = 0;
    for (int step = 1; step <= (int)TEST_COUNT(sizes); step++) {
        const int *old = sizes[step - 1], *size = sizes[step % TEST_COUNT(sizes)];
        if (after_drawing)
            draw(old, 2 * step);
        window_resize(size[0], size[1]);
        if (after_drawing) {
            skipped += !capture(tap, old, 2 * step);
            window_swap();
        }
        draw(size, 2 * step + 1);
        assert_true(capture(tap, size, 2 * step + 1));
        window_swap();
    }
    gltap_stats stats;
    assert_ok(gltap_get_stats(tap, &stats));
    assert_int_equal(stats.skipped, skipped);
    assert_ok(gltap_destroy(tap));
}

static void a_resize_before_drawing_loses_no_frame(void **state) {
    (void)state;
    resize_in_turn(GLTAP_METHOD_AUTO, false);
    resize_in_turn(GLTAP_METHOD_READPIXELS, false);
}

static void a_resize_after_drawing_gives_the_whole_picture_or_is_counted(void **state) {
    (void)state;
    resize_in_turn(GLTAP_METHOD_AUTO, true);
    resize_in_turn(GLTAP_METHOD_READPIXELS, true);
}

static void the_hook_records_every_swap(void **state) {
    (void)state;
    child_run(0, RECORD "--clock offline drivers-subject");
    video_expect_count(12);
}

static void the_hook_follows_a_window_that_grows(void **state) {
    (void)state;
    child_run(0, RECORD "--clock offline drivers-subject grow");
    video_expect_count(12);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_resize_before_drawing_loses_no_frame),
        cmocka_unit_test(a_resize_after_drawing_gives_the_whole_picture_or_is_counted),
        cmocka_unit_test(the_hook_records_every_swap),
        cmocka_unit_test(the_hook_follows_a_window_that_grows),
    };
    const char *only = getenv("GLTAP_TEST_ONLY");
    if (only)
        cmocka_set_test_filter(only);
    window_open(sizes[0][0], sizes[0][1]);
    const int failed = cmocka_run_group_tests(tests, child_enter_folder, child_leave_folder);
    window_close();
    return failed != 0;
}
