/* delta_transfer: the same frames as whole transfers give, and a true count of bytes. */
#include "rig.h"
#include "support/objects.h"
#include "support/random.h"

#include <stdlib.h>
#include <string.h>

enum { STEPS = 150, SLOTS = 3, WORD = 16, MAX_SIDE = 64 };

static uint64_t seed;

static struct run {
    struct rig *rig;
    struct test_random random;
    gltap *whole; /* the same config, less delta_transfer */
    struct test_detour whole_detour;
    gltap_frame *expected[STEPS]; /* by index */
    const gltap_frame *held[SLOTS];
} run;

static bool sends_deltas(const struct test_route *route) {
    return route->method == GLTAP_METHOD_PERSISTENT && route->gpu;
}

/* Few colours, black among them, so that a place often goes back to what some slot once had. */
static void fill(int x, int y, int width, int height) {
    static uint8_t pixels[MAX_SIDE * MAX_SIDE * 4];
    memset(pixels, 85 * test_random_between(&run.random, 0, 2), sizeof pixels);
    glTexSubImage2D(GL_TEXTURE_2D, 0, x, y, width, height, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
}

static void edit_picture(void) {
    const struct scene *scene = &run.rig->scene;
    int x = test_random_between(&run.random, 0, scene->width - 1);
    int y = test_random_between(&run.random, 0, scene->height - 1);
    int kind = test_random_between(&run.random, 0, 9);
    if (kind == 0)
        scene_paint(scene, test_random_next(&run.random) % 2);
    else if (kind == 1)
        fill(0, 0, scene->width, scene->height);
    else if (kind < 5)
        fill(x, y, 1, 1);
    else if (kind < 8)
        fill(x, y, scene->width - x, 1 + (scene->height - y - 1) / 2);
}

static void resize(void) {
    /* The first two have the same number of pixels. */
    static const int sizes[][2] = {{48, 20}, {20, 48}, {64, 64}, {37, 23}, {1, 1}};
    const int *size = sizes[test_random_between(&run.random, 0, TEST_COUNT(sizes) - 1)];
    scene_resize(&run.rig->scene, size[0], size[1]);
    fill(0, 0, size[0], size[1]);
}

static void begin(struct rig *rig, gltap_config config, int variant) {
    static const gltap_format formats[] = {GLTAP_FORMAT_RGBA8, GLTAP_FORMAT_NV12,
                                           GLTAP_FORMAT_RGB8};
    run = (struct run){.rig = rig, .random = {seed + (uint64_t)variant}};
    config.format = formats[variant];
    config.row_align = variant == 2 ? 64 : 0;
    config.keep_alpha = true;
    assert_ok(test_route_create(rig->route, &config, &run.whole));
    config.delta_transfer = true;
    config.slot_count = SLOTS;
    config.get_proc = shim_get_proc;
    rig_open(rig, &config);
    resize();
}

/* False if the frame found no slot. */
static bool submit_as_it_is(bool fails) {
    struct rig *rig = run.rig;
    const gltap_source source = {.texture = rig->scene.texture};
    assert_ok(test_capture(run.whole, &source, &run.expected[rig->serial++]));
    shim.discard = fails;
    gltap_status status = gltap_submit(rig->tap, &source);
    shim.discard = false;
    assert_status(status == GLTAP_DROPPED ? GLTAP_OK : status, GLTAP_OK);
    return status == GLTAP_OK;
}

static bool submit(bool fails) {
    edit_picture();
    return submit_as_it_is(fails);
}

/* A deleted program sends the frame by way of the CPU, behind the back of the slot's mirror. */
static void submit_without_shaders(void) {
    glDeleteProgram(test_program(NULL, "void main() {}"));
    run.rig->detour.on_cpu += submit(false);
    run.whole_detour.on_cpu++;
    glUseProgram(0);
}

static void check(const gltap_frame *frame) {
    assert_in_range(frame->index, 0, run.rig->serial - 1);
    const gltap_frame *expected = run.expected[frame->index];
    gltap_frame *copy = test_frame_copy(frame);
    bool same = copy && copy->width == expected->width && copy->size == expected->size &&
                !memcmp(copy->data, expected->data, copy->size);
    free(copy);
    if (!same)
        fail_msg("frame %d differs from a whole transfer's", (int)frame->index);
}

static void let_go(const gltap_frame **held) {
    if (!*held)
        return;
    check(*held);
    assert_ok(gltap_release(run.rig->tap, *held));
    *held = NULL;
}

static void end(void) {
    for (int slot = 0; slot < SLOTS; slot++)
        let_go(&run.held[slot]);
    rig_close(run.rig);
    test_route_close(run.rig->route, run.whole, run.whole_detour);
    for (int index = 0; index < STEPS; index++)
        free(run.expected[index]);
}

static void take_some(void) {
    const gltap_frame **held = &run.held[test_random_between(&run.random, 0, SLOTS - 1)];
    let_go(held);
    if (test_random_one_in(&run.random, 2))
        assert_ok(gltap_flush(run.rig->tap));
    bool latest = test_random_one_in(&run.random, 5);
    if ((latest ? gltap_acquire_latest : gltap_acquire)(run.rig->tap, 0, held) == GLTAP_OK)
        check(*held);
    if (!test_random_one_in(&run.random, 3))
        let_go(held);
}

static void frames_are_whole_through_drops_resizes_holds_and_failures(void **state) {
    struct rig *rig = rig_start(state);
    /* The other routes have only to ignore the setting. */
    int steps = sends_deltas(rig->route) ? STEPS : STEPS / 5;
    for (int variant = 0; variant < 3; variant++) {
        begin(rig, (gltap_config){.when_full = variant % 2}, variant);
        for (int step = 0; step < steps; step++) {
            if (test_random_one_in(&run.random, 15))
                resize();
            int fate = sends_deltas(rig->route) ? test_random_between(&run.random, 0, 9) : 2;
            if (fate == 0)
                submit_without_shaders();
            else
                submit(fate == 1);
            for (int takes = test_random_between(&run.random, 0, 2); takes > 0; takes--)
                take_some();
        }
        gltap_stats stats = rig_stats(rig);
        assert_true(stats.delivered > 0);
        assert_true(!sends_deltas(rig->route) || stats.failed > 0);
        end();
    }
}

/* Sends `count` frames of one picture, and holds them all, so that each takes a slot of its own. */
static void send_still(int side, int count) {
    static const uint8_t black[MAX_SIDE * MAX_SIDE * 4]; /* as new memory most often is */
    struct rig *rig = run.rig;
    scene_resize(&rig->scene, side, side);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, side, side, GL_RGBA, GL_UNSIGNED_BYTE, black);
    for (int slot = 0; slot < count; slot++) {
        submit_as_it_is(false);
        assert_ok(gltap_acquire(rig->tap, TEST_PATIENCE_NS, &run.held[slot]));
    }
    for (int slot = 0; slot < count; slot++)
        let_go(&run.held[slot]);
}

/* A size that holds for two frames makes the idle slots grow too. Their next frame is then of the
 * size that they last had, but their memory is new, and nothing in it may be trusted. */
static void a_slot_that_grew_while_idle_is_sent_whole(void **state) {
    enum { SMALL = 16 };
    struct rig *rig = rig_start(state);
    skip_unless(sends_deltas(rig->route), "this route sends whole frames");
    begin(rig, (gltap_config){0}, 0);
    send_still(SMALL, SLOTS);
    send_still(MAX_SIDE, 1);
    send_still(MAX_SIDE, 1);
    uint64_t before = rig_stats(rig).bytes_transferred;
    send_still(SMALL, SLOTS);
    assert_int_equal(rig_stats(rig).bytes_transferred - before, SLOTS * SMALL * SMALL * 4);
    end();
}

static size_t changed_bytes(const gltap_frame *before, const gltap_frame *now) {
    size_t changed = 0;
    for (size_t at = 0; at < now->size; at += WORD) {
        size_t length = now->size - at < WORD ? now->size - at : WORD;
        if (!before || memcmp(before->data + at, now->data + at, length) != 0)
            changed += length;
    }
    return changed;
}

/* Holding frames makes the slots take turns. A frame's address tells which slot it came in. */
static void count_bytes(struct rig *rig) {
    const uint8_t *addresses[SLOTS] = {0};
    const gltap_frame *contents[SLOTS] = {0};
    for (int step = 0; step < 30; step++) {
        const gltap_frame **held = &run.held[test_random_between(&run.random, 0, SLOTS - 1)];
        let_go(held);
        uint64_t before = rig_stats(rig).bytes_transferred;
        submit(false);
        assert_ok(gltap_acquire(rig->tap, TEST_PATIENCE_NS, held));
        int slot = 0;
        while (slot < SLOTS - 1 && addresses[slot] && addresses[slot] != (*held)->data)
            slot++;
        size_t expected = changed_bytes(contents[slot], run.expected[step]);
        /* A frame's last word may be a part of one, and crosses whole. */
        assert_in_range(rig_stats(rig).bytes_transferred - before, expected,
                        (expected + WORD - 1) / WORD * WORD);
        addresses[slot] = (*held)->data;
        contents[slot] = run.expected[step];
    }
}

static void bytes_transferred_counts_the_words_that_changed(void **state) {
    struct rig *rig = rig_start(state);
    skip_unless(sends_deltas(rig->route), "this route sends whole frames");
    for (int variant = 0; variant < 3; variant++) {
        begin(rig, (gltap_config){0}, variant);
        scene_resize(&rig->scene, variant ? RIG_WIDTH : MAX_SIDE, RIG_HEIGHT);
        scene_paint(&rig->scene, 0);
        count_bytes(rig);
        end();
    }
}

static void a_route_without_deltas_says_so_and_counts_whole_frames(void **state) {
    struct rig *rig = rig_start(state);
    skip_unless(!sends_deltas(rig->route) && rig->route->memory == GLTAP_MEMORY_HOST,
                "this route does not send whole frames to the host");
    rig_open(rig, &(gltap_config){.delta_transfer = true});
    assert_mentions(rig_stats(rig).reason, "delta");
    gltap_source source = scene_paint(&rig->scene, 0);
    for (int frame = 0; frame < 3; frame++) {
        gltap_frame *copy = NULL;
        assert_ok(test_capture(rig->tap, &source, &copy));
        free(copy);
    }
    assert_int_equal(rig_stats(rig).bytes_transferred, 3 * RIG_WIDTH * RIG_HEIGHT * 4);
    rig_close(rig);
}

static int skip_limit(const struct test_fixture *fixture) {
    if (sends_deltas(fixture->route))
        return 1;
    return fixture->route->memory == GLTAP_MEMORY_HOST ? 2 : 3;
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_are_whole_through_drops_resizes_holds_and_failures),
        cmocka_unit_test(a_slot_that_grew_while_idle_is_sent_whole),
        cmocka_unit_test(bytes_transferred_counts_the_words_that_changed),
        cmocka_unit_test(a_route_without_deltas_says_so_and_counts_whole_frames),
    };
    struct test_context_options options = rig_options(argc, argv);
    seed = test_seed();
    return test_exit_status(rig_run(tests, skip_limit, &options));
}
