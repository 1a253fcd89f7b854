/* Streams to a real server, which this test starts on the loopback, stops and starts again. */
#include "faults/usage.h"
#include "loopback.h"
#include "show.h"

#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static child server;
static int rtmp_port, rtsp_port, srt_port;

static void start_server(void) {
    if (!*child_run(0, "command -v mediamtx || true")->output)
        skip_because("mediamtx is not on the PATH; `.ci/run servers` installs it");
    if (!rtmp_port) {
        const int held[] = {loopback_bind(SOCK_STREAM, &rtmp_port),
                            loopback_bind(SOCK_STREAM, &rtsp_port),
                            loopback_bind(SOCK_DGRAM, &srt_port)};
        for (size_t i = 0; i < TEST_COUNT(held); i++)
            close(held[i]);
    }
    child_run(0, "rm -rf live");
    FILE *file = fopen("server.yml", "w");
    fprintf(
        file,
        "{api: false, metrics: false, pprof: false, playback: false, hls: false, webrtc: false,\n"
        " rtspTransports: [tcp], rtspAddress: '127.0.0.1:%d', rtmpAddress: '127.0.0.1:%d',\n"
        " srtAddress: '127.0.0.1:%d', authInternalUsers: [{user: me, pass: SECRET,\n"
        " permissions: [{action: publish}]}, {user: any, permissions: [{action: read}]}],\n"
        " pathDefaults: {record: true, recordPath: './%%path/%%s-%%f', recordFormat: mpegts,\n"
        " srtPublishPassphrase: SECRET-phrase}, paths: {all_others: {}}}\n",
        rtsp_port, rtmp_port, srt_port);
    fclose(file);
    child_start(&server, "exec mediamtx server.yml");
    child_await(&server, "[SRT]");
}

static void stop_server(int signal) {
    kill(server.process, signal);
    child_finish(&server, signal == SIGKILL ? 128 + SIGKILL : 0);
    server.process = 0;
}

static int end_server(void **state) {
    (void)state;
    if (server.process)
        stop_server(SIGKILL);
    return 0;
}

static const char *url_of(const char *protocol, const char *password) {
    if (strcmp(protocol, "rtmp") == 0)
        return loopback_url("rtmp://127.0.0.1:%d/live/rtmp?user=me&pass=%s", rtmp_port, password);
    if (strcmp(protocol, "rtsp") == 0)
        return loopback_url("rtsp://me:%s@127.0.0.1:%d/live/rtsp", password, rtsp_port);
    return loopback_url("srt://127.0.0.1:%d?streamid=publish:live/"
                        "srt:me:%s&passphrase=SECRET%%2Dphrase&connect_timeout=500",
                        srt_port, password);
}

/* With reordered frames, a cut could fall between a frame and those shown before it. */
static gltap_record_config in_order(const char *url) {
    static const char *const options[] = {"g=15", "bf=0", "crf=12", NULL};
    return (gltap_record_config){.stream_url = url, .encoder_options = options};
}

/* At twice the true speed. */
static void play(struct clip *clip, int count) {
    for (; count > 0; count--) {
        show_write(clip, 1);
        usleep(1000000 / SHOW_RATE / 2);
    }
}

static void play_until(struct clip *clip, gltap_status status) {
    for (int frames = 0; gltap_writer_check_stream(clip->writer) != status; frames++) {
        assert_true(frames < 60 * SHOW_RATE);
        play(clip, 1);
    }
}

/* The server keeps what it is sent, in a file for each connection. */
static int judge_received(const char *protocol, int *first) {
    child_run(0, "mv live/%s/*.ts received.ts", protocol);
    return show_judge("received.ts", first);
}

/* Numbers repeat after 256 and beeps after 30, so only a file's own frames say where it is. */
static void judge_resumed(const char *protocol) {
    child_run(0, "mv live/%s/*.ts received.ts", protocol);
    const struct decoded decoded = judge_rgba("received.ts");
    assert_true(decoded.count >= SHOW_RATE);
    for (int frame = 0; frame < decoded.count; frame++)
        judge_number(&decoded, frame, show_number(&decoded, 0) + frame);
    child_said(judge_probe("received.ts", "stream=codec_name"), "aac");
}

static void the_server_is_stopped_midway(void **state) {
    const char *protocol = *state;
    start_server();
    struct clip clip;
    show_open(&clip, "file.mp4", in_order(url_of(protocol, "SECRET")), 32);
    play(&clip, 90);
    assert_ok(gltap_writer_check_stream(clip.writer));
    assert_int_equal(show_stats(&clip).stream_dropped, 0);
    stop_server(SIGINT);
    play_until(&clip, GLTAP_ERR_IO);
    assert_null(strstr(gltap_last_error(), "SECRET"));
    play(&clip, 30);
    int first;
    assert_true(judge_received(protocol, &first) >= SHOW_RATE);
    assert_int_equal(first, 0);

    start_server();
    play_until(&clip, GLTAP_OK);
    play(&clip, 75);
    assert_ok(clip_close(&clip));
    child_await(&server, "recording stopped");
    stop_server(SIGINT);
    judge_resumed(protocol);
    assert_int_equal(clip.stats.stream_reconnects, 1);
    assert_true(clip.stats.stream_dropped >= 15);
    assert_int_equal(clip.stats.stream_sent + clip.stats.stream_dropped, clip.stats.written);
    assert_int_equal(show_judge("file.mp4", &first), clip.stats.written);
}

/* The server writes a frame only once the next has come. */
static void the_last_frames_arrive(void **state) {
    start_server();
    struct clip clip;
    show_open(&clip, NULL, in_order(url_of(*state, "SECRET")), 32);
    play(&clip, 45);
    assert_ok(clip_close(&clip));
    child_await(&server, "recording stopped");
    int first;
    assert_int_equal(clip.stats.stream_sent, 45);
    assert_in_range(judge_received(*state, &first), 44, 45);
}

/* SRT waits for the server to confirm its last packets. */
static void close_returns_while_srts_server_is_frozen(void **state) {
    (void)state;
    start_server();
    struct clip clip;
    show_open(&clip, NULL, (gltap_record_config){.stream_url = url_of("srt", "SECRET")}, 32);
    while (!show_stats(&clip).stream_sent)
        play(&clip, 1);
    kill(server.process, SIGSTOP);
    show_write(&clip, 30);
    assert_ok(clip_close(&clip));
    assert_int_equal(clip.stats.stream_sent + clip.stats.stream_dropped, clip.stats.written);
}

/* Noise at 400 kB a frame soon fills the sockets' buffers, and then the stream's own 32 MiB. */
static void a_frozen_server_costs_only_the_stream_and_close_returns(void **state) {
    (void)state;
    start_server();
    const gltap_record_config config = {.stream_url = url_of("rtmp", "SECRET"),
                                        .encoder_options =
                                            OPTIONS("preset=ultrafast", "qp=1", "g=5")};
    struct clip clip;
    show_open(&clip, "frozen.mkv", config, 400);
    while (!show_stats(&clip).stream_sent)
        play(&clip, 1);
    kill(server.process, SIGSTOP);
    clip.paint = clip_noise;
    const long before = usage_now().heap_bytes;
    for (int i = 0; i < 200; i++) {
        show_write(&clip, 1);
        assert_true(usage_now().heap_bytes - before < 48 << 20);
    }
    assert_true(show_stats(&clip).stream_dropped > 0);
    assert_ok(clip_close(&clip));
    assert_true(judge_file_size("frozen.mkv") > 64 << 20);
    assert_int_equal(judge_decode("frozen.mkv", "gray", 8).count, clip.stats.written);
}

static void a_wrong_password_is_not_repeated(void **state) {
    (void)state;
    start_server();
    struct clip clip;
    show_open(&clip, NULL, (gltap_record_config){.stream_url = url_of("rtsp", "WRONG")}, 32);
    play_until(&clip, GLTAP_ERR_IO);
    judge_error(gltap_writer_check_stream(clip.writer), GLTAP_ERR_IO, "401 Unauthorized");
    assert_null(strstr(gltap_last_error(), "WRONG"));
    assert_ok(clip_close(&clip));
    assert_int_equal(clip.stats.stream_sent, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        {"rtmp_is_stopped_midway", the_server_is_stopped_midway, NULL, end_server, "rtmp"},
        {"rtsp_is_stopped_midway", the_server_is_stopped_midway, NULL, end_server, "rtsp"},
        {"srt_is_stopped_midway", the_server_is_stopped_midway, NULL, end_server, "srt"},
        {"srt_gets_the_last_frames", the_last_frames_arrive, NULL, end_server, "srt"},
        cmocka_unit_test_teardown(close_returns_while_srts_server_is_frozen, end_server),
        cmocka_unit_test_teardown(a_frozen_server_costs_only_the_stream_and_close_returns,
                                  end_server),
        cmocka_unit_test_teardown(a_wrong_password_is_not_repeated, end_server),
    };
    return judge_run(tests);
}
