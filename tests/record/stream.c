/* Streams with no real server: URLs, UDP, servers that refuse or never answer, secrets and memory.
 */
#include "faults/usage.h"
#include "loopback.h"
#include "show.h"

#include <fcntl.h>
#include <libavformat/avio.h>
#include <libavutil/log.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

static void refuse(const char *path, gltap_record_config config, const char *cause) {
    gltap_writer *writer;
    judge_error(gltap_writer_open(path, &config, &writer), GLTAP_ERR_ARGUMENT, cause);
    assert_null(strstr(gltap_last_error(), "SECRET"));
    assert_int_equal(path ? judge_file_size(path) : -1, -1);
}

static void bad_urls_are_refused_and_not_quoted(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"SECRET", "must begin with rtmp://"},
        {"", "must begin with"},
        {"file:SECRET.mp4", "must begin with"},
        {"http://127.0.0.1/SECRET", "must begin with"},
        {"rtmp:///SECRET", "rtmp://HOST/APP/KEY"},
        {"rtmp://SECRET@127.0.0.1", "rtmp://HOST/APP/KEY"},
        {"rtmp://127.0.0.1/a\nb/SECRET", "rtmp://HOST/APP/KEY"},
        {"rtsp://me:SECRET/2@127.0.0.1/a", "%2F"},
        {"srt://127.0.0.1?passphrase=SECRET", "srt://HOST:PORT"},
        {"udp://127.0.0.1:70000", "udp://HOST:PORT"},
    };
    for (size_t i = 0; i < TEST_COUNT(cases); i++)
        refuse("a.mp4", (gltap_record_config){.stream_url = cases[i][0]}, cases[i][1]);
    char long_url[1100];
    snprintf(long_url, sizeof long_url, "rtmp://127.0.0.1/%01000d", 0);
    refuse(NULL, (gltap_record_config){.stream_url = long_url}, "the limit is 1000");

    const char *url = "rtmp://127.0.0.1/live/SECRET";
    refuse(url, (gltap_record_config){0}, "--stream");
    refuse("a.y4m", (gltap_record_config){.stream_url = url}, "cannot be y4m");
    refuse("a.mkv", (gltap_record_config){.stream_url = url, .lossless = true}, "lossless");
    judge_skip_without_ffmpeg();
    refuse("a.webm", (gltap_record_config){.stream_url = url}, "rtmp cannot carry");
    refuse(NULL, (gltap_record_config){.stream_url = url, .encoder = "mjpeg"}, "record H.264");
}

static void a_path_stays_a_path(void **state) {
    (void)state;
    assert_int_equal(mkdir("udp:", 0700), 0);
    struct clip clip;
    show_open(&clip, "udp://a.mp4", (gltap_record_config){0}, 16);
    show_write(&clip, 3);
    judge_error(gltap_writer_check_stream(clip.writer), GLTAP_ERR_STATE, "no stream");
    assert_ok(clip_close(&clip));
    assert_int_equal(judge_rgba("udp:/a.mp4").count, 3);
}

static void await_sending(const struct clip *clip, uint64_t frames) {
    for (gltap_record_stats stats = show_stats(clip);
         stats.stream_sent + stats.stream_dropped < frames; stats = show_stats(clip))
        usleep(1000);
}

static void take_datagrams(int receiver, FILE *file) {
    char bytes[2048];
    for (ssize_t size; (size = recv(receiver, bytes, sizeof bytes, MSG_DONTWAIT)) > 0;) {
        assert_true(size <= 1316 && size % 188 == 0);
        fwrite(bytes, 1, (size_t)size, file);
    }
}

static void udp_carries_the_files_frames_and_sound(void **state) {
    (void)state;
    int port, first;
    const int receiver = loopback_bind(SOCK_DGRAM, &port);
    const gltap_record_config config = {.stream_url = loopback_url(" UDP://127.0.0.1:%d\n", port)};
    struct clip clip;
    show_open(&clip, "both.mkv", config, 32);
    FILE *file = fopen("udp.ts", "wb");
    for (int frames = 1; frames <= 90; frames++) {
        show_write(&clip, 1);
        await_sending(&clip, frames > 40 ? (uint64_t)frames - 40 : 0);
        take_datagrams(receiver, file);
    }
    assert_ok(clip_close(&clip));
    take_datagrams(receiver, file);
    fclose(file);
    close(receiver);
    assert_int_equal(clip.stats.stream_sent, 90);
    assert_int_equal(clip.stats.stream_dropped, 0);
    assert_int_equal(show_judge("udp.ts", &first), 90);
    assert_int_equal(show_judge("both.mkv", &first), 90);
}

/* FFmpeg logs all that it can meanwhile, to the file "log". */
static void stream_to_nobody(const char *url, int port) {
    const int level = av_log_get_level(), error_stream = dup(STDERR_FILENO);
    const int log = open("log", O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    struct clip clip;
    show_open(&clip, "refused.mp4", (gltap_record_config){.stream_url = url}, 16);
    dup2(log, STDERR_FILENO);
    av_log_set_level(AV_LOG_TRACE);
    av_log(NULL, AV_LOG_ERROR, "the application's own line\n");
    show_write(&clip, 45);
    while (gltap_writer_check_stream(clip.writer) == GLTAP_OK)
        usleep(1000);
    char *message = strdup(gltap_last_error());
    const gltap_status closed = clip_close(&clip);
    av_log_set_level(level);
    dup2(error_stream, STDERR_FILENO);
    close(error_stream);
    close(log);

    assert_ok(closed);
    assert_non_null(strstr(message, loopback_url("://127.0.0.1:%d: ", port)));
    assert_null(strstr(message, "SECRET"));
    free(message);
    child_run(0, "grep -q 'own line' log && ! grep SECRET log");
    assert_int_equal(clip.stats.stream_sent, 0);
    assert_int_equal(clip.stats.stream_dropped, 45);
    assert_int_equal(clip.stats.written, 45);
}

static void a_refusal_is_reported_without_the_secrets(void **state) {
    (void)state;
    int port;
    int bound = loopback_bind(SOCK_STREAM, &port);
    stream_to_nobody(loopback_url("rtmp://me:SECRET@127.0.0.1:%d/live/SECRET", port), port);
    stream_to_nobody(loopback_url("rtsp://me:SECRET@127.0.0.1:%d/SECRET?key=SECRET", port), port);
    assert_int_equal(judge_rgba("refused.mp4").count, 45);
    close(bound);
    if (!avio_find_protocol_name("srt://"))
        skip_because("this FFmpeg has no SRT");
    bound = loopback_bind(SOCK_DGRAM, &port);
    stream_to_nobody(loopback_url("srt://127.0.0.1:%d?streamid=SECRET&connect_timeout=100&"
                                  "passphrase=SECRET-SECRET",
                                  port),
                     port);
    close(bound);
}

static void a_server_that_never_answers_harms_neither_the_file_nor_close(void **state) {
    (void)state;
    int port, first;
    const int listener = loopback_bind(SOCK_STREAM, &port);
    assert_int_equal(listen(listener, 1), 0);
    struct clip clip;
    const gltap_record_config config = {.stream_url =
                                            loopback_url("rtmp://127.0.0.1:%d/a/b", port)};
    show_open(&clip, "silent.mp4", config, 16);
    show_write(&clip, 90);
    assert_ok(clip_close(&clip));
    close(listener);
    assert_int_equal(clip.stats.stream_dropped, 90);
    assert_int_equal(show_judge("silent.mp4", &first), 90);
}

/* Ten seconds of it are enough to fill the replay. */
static void judge_memory(const char *url, bool dead) {
    enum { FRAMES = 10 * SHOW_RATE };
    const gltap_record_config config = {.stream_url = url, .replay_ns = 2000000000};
    struct clip clip;
    show_open(&clip, NULL, config, 16);
    struct usage usages[10];
    for (int round = 0; round < 10; round++) {
        show_write(&clip, FRAMES);
        while (dead && gltap_writer_check_stream(clip.writer) == GLTAP_OK)
            usleep(1000);
        show_write(&clip, SHOW_RATE);
        await_sending(&clip, (uint64_t)(round + 1) * (FRAMES + SHOW_RATE) - 60);
        usages[round] = usage_now();
    }
    assert_ok(clip_close(&clip));
    print_message("the heap has %ld bytes, and %ld after ten times as long\n", usages[0].heap_bytes,
                  usages[9].heap_bytes);
    /* There are 7500 packets in between, and each takes 500 bytes at least. */
    assert_true(usages[9].heap_bytes < usages[0].heap_bytes + 256 * 1024);
    assert_true(usages[9].descriptors <= usages[0].descriptors + 1);
    assert_int_equal(usages[9].threads, usages[0].threads);
}

static void memory_is_the_same_after_ten_times_as_long(void **state) {
    (void)state;
    int port;
    int bound = loopback_bind(SOCK_DGRAM, &port);
    judge_memory(loopback_url("udp://127.0.0.1:%d", port), false);
    close(bound);
    bound = loopback_bind(SOCK_STREAM, &port);
    judge_memory(loopback_url("rtmp://127.0.0.1:%d/a/b", port), true);
    close(bound);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_urls_are_refused_and_not_quoted),
        cmocka_unit_test(a_path_stays_a_path),
        cmocka_unit_test(udp_carries_the_files_frames_and_sound),
        cmocka_unit_test(a_refusal_is_reported_without_the_secrets),
        cmocka_unit_test(a_server_that_never_answers_harms_neither_the_file_nor_close),
        cmocka_unit_test(memory_is_the_same_after_ten_times_as_long),
    };
    return judge_run(tests);
}
