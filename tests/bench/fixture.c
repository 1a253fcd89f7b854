#include "fixture.h"

#include "tools/bench/advice.h"

#include <string.h>

static const struct {
    const char *name;
    double added_ms, rate, call_ms, latency_ms;
} made_up[] = {
    {"auto", 0.03, 9500, 0.02, 0.12},        {"cuda-shared", 0.03, 9500, 0.02, 0.12},
    {"persistent", 0.2, 9000, 0.03, 0.14},   {"pbo-copy", 0.6, 1500, 0.03, 0.9},
    {"readpixels", 2.5, 2000, 0.5, 0.5},     {"bare-readpixels", 2.4, 2100, 0.45, 0.45},
    {"libplacebo", 0.62, 9100, 0.03, 0.13},  {"memcpy-pageable", NAN, 2500, 0.4, 0.4},
    {"memcpy-pinned", NAN, 10000, 0.1, 0.1},
};

struct row *fixture_row(struct results *results, const char *name) {
    int index = 0;
    while (index < results->row_count && strcmp(results->rows[index].name, name) != 0)
        index++;
    assert_true(index < results->row_count);
    return &results->rows[index];
}

static void fill_log(frame_log *log, double call_ms, double latency_ms) {
    for (log->count = 0; log->count < FIXTURE_FRAMES; log->count++) {
        const int k = log->count;
        log->frames[k] = (frame_time){k, k * INT64_C(16000000), llround(call_ms * 1e6),
                                      llround(latency_ms * (1000 + k) * 1e3), false};
    }
}

int fixture_create(void **state) {
    struct settings settings = {.width = 1000,
                                .height = 1000,
                                .format_count = 1,
                                .frames = FIXTURE_FRAMES,
                                .slot_count = 4,
                                .load_ms = 3,
                                .changed_percent = 100};
    for (int i = 0; method_at(i); i++)
        settings.methods[i] = !method_at(i)->needs_window;
    struct results *results = results_create(&settings);
    assert_non_null(results);
    results->rounds = results->rounds_planned = 3;
    results->scene_ms = (series){3, {3.1, 3.0, 2.9}};
    results->scene_cpu_ms = (series){3, {0.1, 0.1, 0.1}};
    results->cuda_start = (footprint){400, 100, 500};

    for (size_t i = 0; i < TEST_COUNT(made_up); i++) {
        struct row *filled = fixture_row(results, made_up[i].name);
        const double added = made_up[i].added_ms, rate = made_up[i].rate;
        fill_log(&filled->paced, made_up[i].call_ms, made_up[i].latency_ms);
        if (!isnan(added)) {
            filled->added_ms = (series){3, {1.1 * added, 0.9 * added, added}};
            fill_log(&filled->busy, made_up[i].call_ms, -1);
        }
        filled->frames_per_second = (series){3, {rate, 0.98 * rate, 1.01 * rate}};
        filled->cpu_ms = (series){3, {0.4, 0.5, 0.9}};
        filled->frame_bytes = 4000000;
        filled->unpaced_frames = 50;
        filled->unpaced_bytes = 50 * filled->frame_bytes;
        filled->start = (footprint){20, 16, 8};
    }
    fixture_row(results, "auto")->method_used = method_named("cuda-shared");
    fixture_row(results, "cuda-map")->state = ROW_UNAVAILABLE;
    *state = results;
    return 0;
}

void fixture_conclude(struct results *results) {
    results_compute_figures(results);
    advice_add(results);
}

int fixture_destroy(void **state) {
    results_destroy(*state);
    return 0;
}
