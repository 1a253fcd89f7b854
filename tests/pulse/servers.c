/* gltap record --audio, with the real sound server that server.sh has started. */
#include "hook/video.h"
#include "track.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Each tone has a file of its name. The stranger's plays on the default output all the time. */
enum { STRANGER = 5000, LONG = 500, SHORT = 1200 };
#define AMPLITUDE 0.1
#define PLAY "paplay --latency-msec=300 "
#define AWAIT_WINDOW "until [ -s shown ]; do sleep 0.02; done; rm shown; "

static child stranger;

static int set_up(void **state) {
    if (!getenv("SOUND_SERVER_PROCESS") || child_enter_folder(state) != 0)
        return -1;
    child_run(
        0,
        "tone() { ffmpeg -nostdin -v error -f lavfi -i \"aevalsrc=%f*sin(2*PI*$2*t):"
        "c=stereo:d=$3\" $1.wav; } && tone stranger %d 1 && tone long %d 3 && tone short %d 1",
        AMPLITUDE, STRANGER, LONG, SHORT);
    /* A server falls back on its default source, so that is where a leak would come from. */
    child_run(0, "pactl set-default-source main.monitor && mkfifo stranger");
    child_start(&stranger,
                "ffmpeg -nostdin -v quiet -stream_loop -1 -i stranger.wav -y -f s16le "
                "stranger & exec paplay --raw --latency-msec=300 --device=main stranger");
    child_run(0, "until pactl list short sink-inputs | grep -q .; do sleep 0.05; done");
    return 0;
}

static int tear_down(void **state) {
    kill(stranger.process, SIGKILL);
    fclose(stranger.pipe);
    return child_leave_folder(state);
}

static void expect_between(const char *what, double value, double least, double most) {
    print_message("%s: %.3f s\n", what, value);
    if (!(value >= least && value <= most))
        fail_msg("%s is %.3f s, not from %.3f to %.3f", what, value, least, most);
}

/* At its true loudness, so a stream that is mixed in twice does not count. */
static double tones(const struct track *track, int hertz, int other_hertz) {
    return track_tones(track, hertz, other_hertz, 0.8 * AMPLITUDE, 1.2 * AMPLITUDE);
}

static void expect_no_stranger(const struct track *track) {
    expect_between("the stranger", track_tones(track, STRANGER, STRANGER, AMPLITUDE / 50, 1), 0, 0);
}

static int compare_doubles(const void *one, const void *other) {
    const double difference = *(const double *)one - *(const double *)other;
    return (difference > 0) - (difference < 0);
}

/* A busy machine can starve the program's own sound, which makes a beep later than the program
 * knows. So the median counts. */
static void expect_beeps_with_flashes(const struct track *track) {
    /* Each line is a frame's time, and the red, green and blue of the pixel that has its number. */
    char *line =
        (char *)child_run(
            0, "ffprobe -v error -select_streams v -show_entries "
               "packet=pts_time -of default=nw=1:nk=1 out.mkv | sort -n >times && "
               "ffmpeg -nostdin -v error -i out.mkv -fps_mode passthrough -enc_time_base 1:1000000 "
               "-vf format=rgb24,crop=1:1:63:47 -f rawvideo - | od -An -v -tu1 -w3 | paste times -")
            ->output;
    double offsets[16];
    size_t count = 0;
    for (double before = 0; *line && count < TEST_COUNT(offsets); line = strchr(line, '\n') + 1) {
        const double shown = strtod(line, &line), number = strtod(line, &line);
        const double flash = shown - (number - 1) / 1e3;
        if (number > 0 && before == 0) {
            offsets[count] = track_onset(track, flash - 0.25, flash + 0.25, 0.25) - flash;
            print_message("the beep is %+.1f ms from the flash\n", offsets[count++] * 1e3);
        }
        before = number;
    }
    assert_true(count >= 3);
    qsort(offsets, count, sizeof *offsets, compare_doubles);
    expect_between("the median", offsets[count / 2], -0.03, 0.03);
}

static void the_programs_beep_stays_with_its_flash(void **state) {
    (void)state;
    const child *run = child_run(0, RECORD "--audio program pulse-flash 3 beep");
    const double peak = strtod(child_said(run, " s, peak "), NULL);
    assert_true(fabs(peak - 20 * log10(0.5)) < 1);
    const struct track *track = track_decode();
    expect_beeps_with_flashes(track);
    expect_no_stranger(track);
}

static void the_desktop_has_every_program(void **state) {
    (void)state;
    child_said(child_run(0, RECORD "--audio Desktop pulse-flash 3 beep"), "sound    desktop: ");
    const struct track *track = track_decode();
    expect_beeps_with_flashes(track);
    expect_between("the stranger", tones(track, STRANGER, STRANGER), 2, INFINITY);
}

/* The short tone begins once the long one has moved, and an orphan plays it, with as long a buffer
 * as the server likes. On PipeWire that is one of PipeWire's own clients. */
static void childrens_streams_are_mixed_as_they_come_move_and_go(void **state) {
    (void)state;
    child_run(0, RECORD "--audio program sh -c 'pulse-flash 3.5 >shown & " AWAIT_WINDOW PLAY
                        "long.wav & until [ $(pactl list short sink-inputs | wc -l) = 2 ]; "
                        "do sleep 0.02; done; sleep 0.5; pactl move-sink-input "
                        "$(pactl list short sink-inputs | cut -f1 | sort -n | tail -1) other; "
                        "[ $SOUND_SERVER = pipewire ] && play=pw-play || play=paplay; "
                        "($play short.wav &); wait'");
    const struct track *track = track_decode();
    expect_between("the long tone", tones(track, LONG, LONG), 2.2, 3.1);
    expect_between("the short tone", tones(track, SHORT, SHORT), 0.6, 1.1);
    expect_between("both", tones(track, LONG, SHORT), 0.5, 1.1);
    expect_no_stranger(track);
}

static void the_desktop_follows_the_default_output(void **state) {
    (void)state;
    child_run(0, RECORD "--audio desktop sh -c 'pulse-flash 2 >shown & " AWAIT_WINDOW
                        "pactl set-default-sink other; sleep 0.5; timeout 1 " PLAY
                        "--device=main long.wav & " PLAY "--device=other short.wav; "
                        "wait; pactl set-default-sink main'");
    const struct track *track = track_decode();
    expect_between("the new output", tones(track, SHORT, SHORT), 0.6, 1.1);
    expect_between("the old output", tones(track, LONG, LONG), 0, 0);
}

/* Without norewinds, a new PulseAudio sink begins with two seconds of silence. */
static void a_source_that_goes_is_not_replaced(void **state) {
    (void)state;
    const child *run = child_run(
        0, "pactl load-module module-null-sink sink_name=usb norewinds=1 >module && " RECORD
           "--audio usb.monitor sh -c 'pulse-flash 2 >shown & " AWAIT_WINDOW PLAY
           "--device=usb short.wav; pactl unload-module $(cat module); sleep 0.5; wait'");
    child_said(run, "sound    usb.monitor: ");
    child_said(run, "the source went away");
    const struct track *track = track_decode();
    expect_between("the source", tones(track, SHORT, SHORT), 0.6, 1.1);
    expect_no_stranger(track);
}

static void a_silent_program_is_called_so(void **state) {
    (void)state;
    child_said(child_run(0, RECORD "--audio program pulse-flash 0.3"), "played nothing");
    const struct track *track = track_decode();
    assert_true(track->count > TRACK_RATE / 4 && track_onset(track, -1, INFINITY, 0) < 0);
    /* Nor does the program inherit the connection to the server. */
    child_run(0, "ls /proc/self/fd >plain && " RECORD
                 "--audio program ls /proc/self/fd >hooked && diff plain hooked");
}

static void sound_outside_the_recording_is_not_its_peak(void **state) {
    (void)state;
    const child *run =
        child_run(0, RECORD "--audio program sh -c 'timeout 0.4 " PLAY "short.wav; sleep 0.5; "
                            "pulse-flash 0.2; kill -USR2 $PPID; sleep 0.2; timeout 0.4 " PLAY
                            "short.wav; true'");
    child_said(run, " s, silent");
    assert_null(strstr(run->output, "played nothing"));
    assert_true(track_onset(track_decode(), -1, INFINITY, 0) < 0);
}

static void an_unknown_source_is_refused(void **state) {
    (void)state;
    const child *run = child_run(1, "gltap record --audio mian -o new.mkv touch ran");
    child_said(run, "there is no source 'mian'; the choices are program, desktop, ");
    child_said(run, "main.monitor");
    assert_true(access("ran", F_OK) != 0 && access("new.mkv", F_OK) != 0);
}

static void signals_during_the_wait_for_the_server_leave_nothing(void **state) {
    (void)state;
    static child run;
    child_run(0, "kill -STOP $SOUND_SERVER_PROCESS");
    child_start(&run, "exec gltap record --audio program -o new.mkv --csv new.csv touch ran");
    child_run(0,
              "until [ -e new.mkv ] && ls -l /proc/%d/fd | grep -q socket; do sleep 0.02; done; "
              "kill -USR1 %d; sleep 0.1; kill -TERM %d; kill -CONT $SOUND_SERVER_PROCESS",
              run.process, run.process, run.process);
    child_finish(&run, 128 + SIGTERM);
    assert_string_equal(child_run(0, "find . -name 'new*' -o -name ran")->output, "");
}

static void a_server_that_dies_costs_only_the_sound(void **state) {
    (void)state;
    const child *run =
        child_run(0, RECORD "--audio program sh -c 'pulse-flash 0.1; " PLAY "short.wav; "
                            "kill -KILL $SOUND_SERVER_PROCESS; pulse-flash 1.5'");
    child_said(run, "the sound server has gone");
    child_said(run, "so the rest is silent");
    const struct video *video = video_decode("out.mkv");
    assert_true(video->frames > 30);
    expect_between("the picture", video->seconds, 2.5, INFINITY);
    const struct track *track = track_decode();
    expect_between("the tone", tones(track, SHORT, SHORT), 0.6, 1.1);
    expect_between("the sound", (double)track->count / TRACK_RATE, video->seconds - 0.1, INFINITY);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_programs_beep_stays_with_its_flash),
        cmocka_unit_test(the_desktop_has_every_program),
        cmocka_unit_test(childrens_streams_are_mixed_as_they_come_move_and_go),
        cmocka_unit_test(the_desktop_follows_the_default_output),
        cmocka_unit_test(a_source_that_goes_is_not_replaced),
        cmocka_unit_test(a_silent_program_is_called_so),
        cmocka_unit_test(sound_outside_the_recording_is_not_its_peak),
        cmocka_unit_test(an_unknown_source_is_refused),
        cmocka_unit_test(signals_during_the_wait_for_the_server_leave_nothing),
        cmocka_unit_test(a_server_that_dies_costs_only_the_sound),
    };
    cmocka_set_test_filter(getenv("GLTAP_TEST_ONLY"));
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
