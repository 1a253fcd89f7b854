/* Options and files, in an application whose locale writes decimals with a comma. */
#include "clip.h"

#include <limits.h>
#include <locale.h>
#include <stdlib.h>
#include <unistd.h>

/* Only its numbers matter, and a whole locale takes seconds to compile. */
static void use_decimal_commas(void) {
    judge_skip_without_ffmpeg();
    if (!judge_has_encoder("libx264"))
        skip();
    child_run(0, "printf 'LC_NUMERIC\\ndecimal_point \",\"\\nthousands_sep \"\"\\ngrouping -1\\n"
                 "END LC_NUMERIC\\n' >source; localedef -c -i ./source ./comma; true");
    char folder[PATH_MAX];
    assert_non_null(getcwd(folder, sizeof folder));
    setenv("LOCPATH", folder, 1);
    const bool set = setlocale(LC_NUMERIC, "comma");
    unsetenv("LOCPATH");
    if (!set)
        skip_because("localedef cannot make a locale here");
    assert_string_equal(localeconv()->decimal_point, ",");
}

/* x264 writes its settings into the stream. */
static void expect_setting(const char *option, const char *setting) {
    struct clip clip;
    clip_open(&clip, "a.mkv", (gltap_record_config){.encoder_options = OPTIONS(option)}, 64, 48);
    clip_fill(&clip, 3);
    assert_string_equal(localeconv()->decimal_point, ",");
    child_run(0, "grep -qaF ' %s ' a.mkv", setting);
}

static void a_point_and_a_comma_both_make_a_decimal(void **state) {
    (void)state;
    use_decimal_commas();
    expect_setting("crf=20.5", "crf=20.5");
    expect_setting("crf=21,5", "crf=21.5");
    expect_setting("qcomp=0,750", "qcomp=0.75");
    expect_setting("x264-params=crf=22.5", "crf=22.5");
    expect_setting("deblock=2,1", "deblock=1:2:1");
    child_said(judge_probe("a.mkv", "stream_tags=DURATION"), "00:00:00.05");

    gltap_writer *writer;
    const gltap_record_config thousands = {.encoder_options = OPTIONS("b=1,500k")};
    judge_error(gltap_writer_open("b.mkv", &thousands, &writer), GLTAP_ERR_ARGUMENT, "ambiguous");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_point_and_a_comma_both_make_a_decimal)};
    return judge_run(tests);
}
