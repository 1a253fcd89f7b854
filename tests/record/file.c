/* The careful file opener, which the recorder, the tools and the demo share. */
#include "platform/file.h"
#include "demo/child.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static const char *contents(const char *path) {
    return child_run(0, "cat %s", path)->output;
}

static void old_contents_stay_until_the_file_is_emptied(void **state) {
    (void)state;
    struct file file;
    child_run(0, "printf precious >old");
    assert_false(gltap_file_open(&file, "old", false));
    assert_int_equal(errno, EEXIST);
    assert_true(gltap_file_open(&file, "old", true));
    assert_true(fcntl(file.descriptor, F_GETFD) & FD_CLOEXEC);
    assert_true(gltap_file_close(&file, false));
    assert_string_equal(contents("old"), "precious");

    assert_true(gltap_file_save("old", "new", 3));
    assert_string_equal(contents("old"), "new");
}

static void only_a_file_that_is_ours_and_empty_is_removed(void **state) {
    (void)state;
    static const struct {
        const char *meanwhile;
        bool keep_empty, stays;
    } cases[] = {
        {"true", false, false},
        {"true", true, true},
        {"echo theirs >made", false, true},
        {"touch other && mv other made", false, true},
    };
    for (size_t i = 0; i < TEST_COUNT(cases); i++) {
        struct file file;
        assert_true(gltap_file_open(&file, "made", false));
        child_run(0, "%s", cases[i].meanwhile);
        assert_true(gltap_file_close(&file, cases[i].keep_empty));
        assert_int_equal(unlink("made") == 0, cases[i].stays);
    }
}

/* Opening the pipe would wait for a reader that never comes. */
static void asking_changes_nothing(void **state) {
    (void)state;
    child_run(0, "mkdir asked && mkfifo asked/pipe && ln -s target asked/link");
    assert_true(gltap_file_can_write("asked/new"));
    assert_true(gltap_file_can_write("asked/pipe"));
    assert_true(gltap_file_can_write("asked/link"));
    assert_false(gltap_file_can_write("asked"));
    assert_int_equal(errno, EISDIR);
    assert_false(gltap_file_can_write("asked/no/folder"));
    assert_int_equal(errno, ENOENT);
    assert_string_equal(child_run(0, "ls asked")->output, "link\npipe\n");
}

static void a_full_disk_is_reported(void **state) {
    (void)state;
    assert_false(gltap_file_save("/dev/full", "x", 1));
    assert_int_equal(errno, ENOSPC);
    struct file file;
    assert_true(gltap_file_open(&file, "/dev/full", false));
    fputs("buffered", gltap_file_stream(&file));
    assert_false(gltap_file_close(&file, true));
    assert_int_equal(errno, ENOSPC);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(old_contents_stay_until_the_file_is_emptied),
        cmocka_unit_test(only_a_file_that_is_ours_and_empty_is_removed),
        cmocka_unit_test(asking_changes_nothing),
        cmocka_unit_test(a_full_disk_is_reported),
    };
    return cmocka_run_group_tests(tests, child_enter_folder, child_leave_folder);
}
