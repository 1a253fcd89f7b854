/* A recorder that gets its sound from another thread, as from an audio callback. */
#include "canvas.h"
#include "listen.h"

#include "support/objects.h"

#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

enum { RATE = 48000, BLOCK = 480, BLOCK_NS = 10000000, BEEP_BLOCKS = 10 };

struct player {
    gltap_recorder *recorder;
    pthread_t thread;
    _Atomic int64_t beep_ns; /* 0 until the flash */
    _Atomic int64_t until_ns;
    int64_t next_ns;
    int refused;
    sem_t go_on;
};

static gltap_status give_block(gltap_recorder *recorder, int64_t time_ns, bool beeps) {
    float samples[BLOCK];
    for (int i = 0; i < BLOCK; i++)
        samples[i] = beeps ? listen_beep((double)i / RATE) : 0;
    return gltap_record_audio(recorder,
                              &(gltap_audio){samples, BLOCK, .timed = true, .time_ns = time_ns});
}

static void *play(void *user) {
    struct player *player = user;
    for (; player->next_ns < player->until_ns; player->next_ns += BLOCK_NS) {
        const int64_t into_beep_ns = player->next_ns - player->beep_ns;
        const bool beeps = into_beep_ns >= 0 && into_beep_ns < BEEP_BLOCKS * BLOCK_NS;
        player->refused += give_block(player->recorder, player->next_ns, beeps) != GLTAP_OK;
    }
    return NULL;
}

static void note_flash(const gltap_frame *frame, void *user) {
    struct player *player = user;
    if (!frame->tag)
        return;
    /* This holds up the recorder's thread, and the sound must not wait for that. */
    player->beep_ns = frame->submit_ns;
    sem_wait(&player->go_on);
}

static void submit(gltap_recorder *recorder, uint8_t level) {
    test_clear(level, level, level, 255);
    assert_ok(gltap_record_submit(recorder, &(gltap_source){.tag = level}));
}

static uint64_t sound_written(gltap_recorder *recorder) {
    gltap_record_stats stats;
    assert_ok(gltap_record_get_stats(recorder, &stats));
    return stats.audio_written;
}

static void record_live(const char *path, const char *encoder) {
    struct player player = {0};
    sem_init(&player.go_on, 0, 0);
    const gltap_config tap = {.on_frame = note_flash, .user = &player};
    const gltap_record_config config = {
        .encoder = encoder, .tap = &tap, .audio_rate = RATE, .audio_channels = 1};
    assert_ok(gltap_record_open(path, &config, &player.recorder));
    submit(player.recorder, 0);
    usleep(100000);
    submit(player.recorder, 255);
    while (!player.beep_ns)
        usleep(1000);
    player.next_ns = player.beep_ns;
    player.until_ns = player.next_ns + 20 * BLOCK_NS;
    play(&player);

    player.until_ns += 200 * BLOCK_NS;
    pthread_create(&player.thread, NULL, play, &player);
    sem_post(&player.go_on);
    /* The window stands still from here on. */
    for (int tries = 0; tries < 6000 && sound_written(player.recorder) < RATE / 2; tries++)
        usleep(10000);
    assert_true(sound_written(player.recorder) >= RATE / 2);
    pthread_join(player.thread, NULL);
    gltap_record_stats stats;
    assert_ok(gltap_record_close(player.recorder, &stats));
    sem_destroy(&player.go_on);
    assert_int_equal(player.refused, 0);

    const struct heard *heard = listen_to(path);
    listen_in_step(heard, 1);
    const double seconds = (double)stats.duration_ns / 1e9;
    assert_true(heard->end > seconds - 0.005 && heard->end < seconds + 0.05);
}

static void sound_goes_on_while_the_window_stands_still(void **state) {
    (void)state;
    judge_skip_without_ffmpeg();
    record_live("a.mp4", NULL);
    record_live("b.mov", "mjpeg");
    record_live("c.mkv", "mjpeg");
}

/* The program runs at twice the cap, so the last frame before each pause is stretched. */
static void sound_keeps_step_with_a_cap_pauses_and_a_replay_at_once(void **state) {
    (void)state;
    judge_skip_without_ffmpeg();
    const gltap_record_config config = {.encoder = "mjpeg",
                                        .clock = GLTAP_CLOCK_OFFLINE,
                                        .use_pts = true,
                                        .rate_numerator = 50,
                                        .cap_rate = true,
                                        .audio_rate = RATE,
                                        .audio_channels = 1,
                                        .replay_ns = INT64_C(1000) * BLOCK_NS};
    gltap_recorder *recorder;
    assert_ok(gltap_record_open("all.mkv", &config, &recorder));
    for (int block = 0; block < 200; block++) {
        const bool paused = block % 20 >= 15, beeps = block >= 160 && block < 160 + BEEP_BLOCKS;
        assert_ok(gltap_record_pause(recorder, paused));
        test_clear(255 * beeps, 255 * beeps, 255 * beeps, 255);
        assert_int_equal(
            gltap_record_submit(recorder, &(gltap_source){.pts = (int64_t)block * BLOCK_NS}),
            paused ? GLTAP_SKIPPED : GLTAP_OK);
        float samples[BLOCK];
        for (int i = 0; i < BLOCK; i++)
            samples[i] = beeps ? listen_beep((double)i / RATE) : 0;
        assert_ok(gltap_record_audio(recorder, &(gltap_audio){samples, .count = BLOCK}));
    }
    assert_ok(gltap_record_leave_context(recorder)); /* which waits for the frames */
    assert_ok(gltap_record_save_replay(recorder, "replay.mkv"));
    assert_ok(gltap_record_close(recorder, NULL));
    listen_in_step(listen_to("all.mkv"), 1);
    listen_in_step(listen_to("replay.mkv"), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ON_CANVAS(sound_goes_on_while_the_window_stands_still),
        ON_CANVAS(sound_keeps_step_with_a_cap_pauses_and_a_replay_at_once),
    };
    return judge_run(tests);
}
