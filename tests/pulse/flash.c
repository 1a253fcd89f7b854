/* pulse-flash SECONDS [beep]: a program to be recorded. With `beep`, it plays a beep twice a
 * second, and flashes from the moment when the sound server says that the beep is heard. A flash's
 * number is 1 plus the milliseconds since that moment, so a late or dropped frame spoils nothing.
 * The other pictures have the number 0. */
#include "hook/stage.h"

#include <err.h>
#include <math.h>
#include <pulse/simple.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { RATE = 44100, BLOCK = RATE / 100, PERIOD_BLOCKS = 50, BEEP_BLOCKS = 10, FLASH_MS = 200 };

static double now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static pa_simple *open_sound(void) {
    const pa_sample_spec format = {PA_SAMPLE_FLOAT32NE, RATE, 1};
    const pa_buffer_attr buffer = {UINT32_MAX, 15 * BLOCK * sizeof(float), UINT32_MAX,
                                   BLOCK * sizeof(float), UINT32_MAX};
    pa_simple *sound = pa_simple_new(NULL, "flash", PA_STREAM_PLAYBACK, NULL, "beep", &format, NULL,
                                     &buffer, NULL);
    if (!sound)
        errx(1, "cannot play");
    return sound;
}

/* Sets `*heard_ms` if the block begins a beep. */
static void play_block(pa_simple *sound, int block, double *heard_ms) {
    const bool beeping = block >= PERIOD_BLOCKS && block % PERIOD_BLOCKS < BEEP_BLOCKS;
    if (beeping && block % PERIOD_BLOCKS == 0) {
        const double latency_ms = (double)pa_simple_get_latency(sound, NULL) / 1e3;
        *heard_ms = now_ms() + latency_ms;
    }
    float samples[BLOCK];
    for (int i = 0; i < BLOCK; i++)
        samples[i] = beeping ? (float)(0.5 * sin(2 * M_PI * 2000 * i / RATE)) : 0;
    if (pa_simple_write(sound, samples, sizeof samples, NULL) < 0)
        errx(1, "cannot write sound");
}

int main(int argc, char **argv) {
    if (argc < 2)
        errx(2, "usage: pulse-flash SECONDS [beep]");
    stage_open("glXSwapBuffers", "usual");
    window shown = stage_make_window(64, 48);
    void *context = stage_make_context();
    stage_use(&shown, context);
    picture_draw(stage_find, shown.width, shown.height, 0);
    stage_swap(&shown);
    puts("on show");
    fflush(stdout);

    pa_simple *sound = argc > 2 ? open_sound() : NULL;
    double heard_ms = 0;
    for (int block = 0; block < strtod(argv[1], NULL) * RATE / BLOCK; block++) {
        if (sound)
            play_block(sound, block, &heard_ms);
        else
            usleep(10000);
        if (block % 2)
            continue;
        const double since_ms = now_ms() - heard_ms;
        picture_draw(stage_find, shown.width, shown.height,
                     since_ms >= 0 && since_ms < FLASH_MS ? 1 + (int)since_ms : 0);
        stage_swap(&shown);
    }
    if (sound)
        pa_simple_free(sound);
    stage_use(NULL, NULL);
    stage_destroy_context(context);
    stage_destroy_window(&shown);
    stage_close();
    return 0;
}
