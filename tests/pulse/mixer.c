/* The mixer alone, on simulated clocks. */
#include "tools/record/mixer.h"

#include "support/unit.h"

#include <math.h>
#include <stdlib.h>

#define MS INT64_C(1000000)
enum { BLOCK = MIXER_RATE / 50 };

static struct mixer mixer;
static float taken[MIXER_RATE][2];

/* A block of 20 ms, in which the left channel is `level` and the right is its negative. */
static void add_level(struct voice *voice, float level, int64_t time_ns) {
    float block[BLOCK][2];
    for (int i = 0; i < BLOCK; i++)
        block[i][0] = level, block[i][1] = -level;
    mixer_add(&mixer, voice, *block, BLOCK, time_ns);
}

static void expect_level(int64_t from_ms, int64_t to_ms, float level) {
    int64_t time_ns;
    const int frames = mixer_take(&mixer, to_ms * MS, *taken, MIXER_RATE, &time_ns);
    assert_int_equal(time_ns, from_ms * MS);
    assert_int_equal(frames, (to_ms - from_ms) * 48);
    for (int i = 0; i < frames; i++)
        assert_true(taken[i][0] == level && taken[i][1] == -level);
}

static void voices_add_up_and_gaps_are_silent(void **state) {
    (void)state;
    struct voice one = {0}, other = {0};
    mixer_begin(&mixer, 1000 * MS);
    add_level(&one, 0.25F, 1010 * MS);
    add_level(&other, 0.5F, 1020 * MS);
    add_level(&one, 0.75F, 1100 * MS);
    add_level(&other, 0.75F, 1100 * MS);
    expect_level(1000, 1010, 0);
    expect_level(1010, 1020, 0.25F);
    expect_level(1020, 1030, 0.75F);
    expect_level(1030, 1040, 0.5F);
    expect_level(1040, 1100, 0);
    expect_level(1100, 1120, 1); /* clipped */
}

static void sound_out_of_place_never_turns_up_elsewhere(void **state) {
    (void)state;
    struct voice late = {0}, early = {0};
    mixer_begin(&mixer, 0);
    add_level(&late, 0.5F, -500 * MS);
    expect_level(0, 100, 0);
    add_level(&late, 0.5F, 90 * MS);
    add_level(&late, 0.5F, 95 * MS); /* it overlaps its own sound */
    add_level(&early, 0.25F, 5000 * MS);
    expect_level(100, 115, 0.5F);
    for (int ms = 115; ms < 6000; ms += 500)
        expect_level(ms, ms + 500, 0);
}

/* Each voice has a channel to itself, in which it counts its frames, from 1 to SPAN and again. */
enum { SPAN = 1 << 16 };

struct device {
    double rate;
    struct voice voice;
    int64_t played, heard, slips;
};

static void play_until(struct device *device, int channel, double seconds) {
    for (; (double)device->played / device->rate < seconds; device->played += BLOCK) {
        float block[BLOCK][2] = {0};
        for (int i = 0; i < BLOCK; i++)
            block[i][channel] = (float)((device->played + i) % SPAN + 1) / SPAN;
        const double noise = device->played ? 1e-3 * sin((double)device->played) : 0;
        mixer_add(&mixer, &device->voice, *block, BLOCK,
                  llround(((double)device->played / device->rate + noise) * 1e9));
    }
}

static void listen_to(struct device *device, int channel, int frames, int64_t time_ns) {
    for (int i = 0; i < frames; i++) {
        const int64_t number = (int64_t)(taken[i][channel] * SPAN) - 1;
        const int64_t step = (number - device->heard % SPAN + SPAN) % SPAN;
        assert_true(number >= 0 && step <= 2);
        device->heard += step;
        device->slips += step != 1;
    }
    const double heard_at = (double)time_ns / 1e9 + (double)frames / MIXER_RATE;
    assert_true(fabs((double)device->heard / device->rate - heard_at) < 0.005);
}

/* Over five minutes, these clocks move 60 ms apart. */
static void two_clocks_keep_their_times_without_a_gap(void **state) {
    (void)state;
    struct device devices[2] = {{.rate = MIXER_RATE * (1 + 100e-6), .heard = -1},
                                {.rate = MIXER_RATE * (1 - 100e-6), .heard = -1}};
    mixer_begin(&mixer, 0);
    for (int channel = 0; channel < 2; channel++)
        play_until(&devices[channel], channel, 0.001);
    for (int64_t ms = 20; ms < 300000; ms += 20) {
        for (int channel = 0; channel < 2; channel++)
            play_until(&devices[channel], channel, (double)ms / 1e3 + 0.1);
        int64_t time_ns;
        const int frames = mixer_take(&mixer, ms * MS, *taken, MIXER_RATE, &time_ns);
        for (int channel = 0; channel < 2; channel++)
            listen_to(&devices[channel], channel, frames, time_ns);
    }
    assert_int_equal(devices[0].slips, 0);
    assert_in_range(devices[1].slips, 55 * 48, 60 * 48);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(voices_add_up_and_gaps_are_silent),
        cmocka_unit_test(sound_out_of_place_never_turns_up_elsewhere),
        cmocka_unit_test(two_clocks_keep_their_times_without_a_gap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
