/* What gltap record --audio refuses before the program starts, with no sound server at hand. */
#include "demo/child.h"

#include <unistd.h>

static void expect_refusal(int status, const char *options, const char *words) {
    const child *run = child_run(
        status, "PULSE_SERVER=unix:$PWD/nobody XDG_CONFIG_HOME=$PWD gltap record %s touch ran",
        options);
    child_said(run, words);
    assert_int_not_equal(access("ran", F_OK), 0);
    assert_string_equal(child_run(0, "find . -name 'new*'")->output, "");
}

static void options_that_cannot_have_sound_are_refused(void **state) {
    (void)state;
    expect_refusal(2, "--audio program --csv new.csv", "--audio is for");
    expect_refusal(2, "--audio program --clock offline -o new.mkv", "leave out --clock offline");
    expect_refusal(2, "--audio program --audio desktop -o new.mkv", "given twice");
    expect_refusal(2, "-o new.mkv --audio --", "write program, desktop or a source's name");
}

static void a_container_with_no_sound_is_refused(void **state) {
    (void)state;
    expect_refusal(2, "--audio program -o new.y4m", "sound");
    expect_refusal(2, "--audio desktop -o new%d.png", "sound");
    expect_refusal(2, "--audio desktop -o new.mjpeg", "sound");
}

static void no_server_is_refused_and_loses_no_file(void **state) {
    (void)state;
    const char *words = HAS_PULSE ? "no sound server answers" : "built without libpulse";
    expect_refusal(1, "--audio program -o new.mkv --csv new.csv", words);
    child_run(0, "echo old >old.mp4");
    expect_refusal(1, "--audio desktop --overwrite -o old.mp4", words);
    assert_string_equal(child_run(0, "cat old.mp4")->output, "old\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(options_that_cannot_have_sound_are_refused),
        cmocka_unit_test(a_container_with_no_sound_is_refused),
        cmocka_unit_test(no_server_is_refused_and_loses_no_file),
    };
    return cmocka_run_group_tests(tests, child_enter_folder, child_leave_folder);
}
