/* Whatever state the application leaves, frames have a clean run's bytes and the state stays. */
#include "hostile.h"
#include "jpeg/jfif.h"

#include <stdlib.h>
#include <string.h>

enum { RGBA, RGB, VIDEO, FLOATS, DEPTH, RAW, TAPS };
enum { MAX_SHOTS = 16 };

static const gltap_config configs[TAPS] = {
    [RGBA] = {.keep_alpha = true},
    [RGB] = {.format = GLTAP_FORMAT_RGB8},
    [VIDEO] = {.format = GLTAP_FORMAT_NV12, .width = 20, .height = 20},
    [FLOATS] = {.format = GLTAP_FORMAT_RGBA32F},
    [DEPTH] = {.format = GLTAP_FORMAT_DEPTH32F},
    [RAW] = {.format = GLTAP_FORMAT_RAW},
};

/* Each tap has at least two, so that a slot's stale contents are never the right answer. */
struct shot {
    int tap;
    const char *name;
    gltap_source source;
    gltap_frame *clean; /* NULL if this context cannot read the source at all */
};

static struct session {
    struct rig *rig;
    struct stage stage;
    gltap *taps[TAPS]; /* NULL for those that a thinned run leaves out */
    struct test_detour detours[TAPS];
    struct shot shots[MAX_SHOTS];
    int faults;
} session;

static void list_shots(void) {
    const struct stage *stage = &session.stage;
    const struct shot shots[MAX_SHOTS] = {
        {RGBA, "a texture", {.texture = stage->plain}, NULL},
        {RGBA, "an sRGB texture", {.texture = stage->srgb}, NULL},
        {RGBA, "colour 0", {.framebuffer = stage->framebuffer}, NULL},
        {RGBA,
         "colour 1",
         {.framebuffer = stage->framebuffer, .attachment = GL_COLOR_ATTACHMENT1},
         NULL},
        {RGBA, "a multisampled framebuffer", {.framebuffer = stage->multisampled}, NULL},
        {RGBA, "the window", {0}, NULL},
        {RGB, "a crop", {.texture = stage->plain, .x = 2, .y = 3}, NULL},
        {RGB, "a renderbuffer", {.texture = stage->renderbuffer, .target = GL_RENDERBUFFER}, NULL},
        {VIDEO, "a texture", {.texture = stage->plain}, NULL},
        {VIDEO, "the window", {0}, NULL},
        {FLOATS, "floats", {.texture = stage->floats}, NULL},
        {FLOATS, "a crop of floats", {.texture = stage->floats, .x = 1}, NULL},
        {DEPTH, "a depth texture", {.texture = stage->depth_stencil}, NULL},
        {DEPTH, "a depth attachment", {.framebuffer = stage->framebuffer, .y = 1}, NULL},
        {RAW, "integers", {.texture = stage->integers}, NULL},
        {RAW, "depth and stencil", {.texture = stage->depth_stencil}, NULL},
    };
    memcpy(session.shots, shots, sizeof shots);
}

/* A run with JPEGs has one tap, which takes the RGBA tap's shots. */
static int tap_count(void) {
    return rig_has_jpeg() ? 1 : TAPS;
}

static gltap_config config_of(int tap) {
    return rig_has_jpeg() ? (gltap_config){.format = GLTAP_FORMAT_JPEG} : configs[tap];
}

static void open_taps(void) {
    for (int tap = 0; tap < tap_count(); tap += scaled_step()) {
        gltap_config config = config_of(tap);
        config.no_thread = session.rig->no_thread;
        session.detours[tap] = (struct test_detour){.no_thread = config.no_thread};
        assert_ok(test_route_create(session.rig->route, &config, &session.taps[tap]));
    }
}

static void close_taps(void) {
    for (int tap = 0; tap < TAPS; tap++)
        test_route_close(session.rig->route, session.taps[tap], session.detours[tap]);
}

/* GLES reads depth, stencil and floats only with extensions. */
static bool is_promised(const struct shot *shot) {
    const struct test_context *context = session.rig->context;
    if (shot->tap == DEPTH)
        return context->reads_depth;
    if (shot->source.texture == session.stage.depth_stencil)
        return context->reads_depth_stencil;
    return shot->tap != FLOATS || !context->gles || test_has_extension("GL_EXT_color_buffer_float");
}

/* A program that cannot be switched away from sends the frame to the CPU. Nothing else may. */
static void excuse_pinned_frames(const struct hostile_state *hostile, int tap) {
    gltap_stats stats;
    assert_ok(gltap_get_stats(session.taps[tap], &stats));
    if (hostile->pins_program)
        session.detours[tap].on_cpu = stats.converted_on_cpu;
}

static void begin(void **state) {
    session = (struct session){.rig = rig_start(state)};
    stage_create(&session.stage, session.rig);
    list_shots();
    struct dump *before = dump_take(&session.stage.objects);
    open_taps();
    for (struct shot *shot = session.shots; shot < session.shots + MAX_SHOTS; shot++) {
        if (!session.taps[shot->tap])
            continue;
        gltap_status status = test_capture(session.taps[shot->tap], &shot->source, &shot->clean);
        if (status != GLTAP_ERR_UNSUPPORTED || is_promised(shot))
            assert_ok(status);
    }
    assert_true(scene_matches(session.shots[0].clean));
    assert_int_equal(glGetError(), GL_NO_ERROR);
    assert_int_equal(dump_count_changes(before, &session.stage.objects), 0);
    free(before);
}

static void end(void) {
    for (int shot = 0; shot < MAX_SHOTS; shot++)
        free(session.shots[shot].clean);
    assert_int_equal(session.faults, 0);
}

static void complain(const char *state, const struct shot *shot, const char *problem) {
    print_error("with %s: %s as %s: %s\n", state, shot->name,
                gltap_format_name(config_of(shot->tap).format), problem);
    session.faults++;
}

/* A state that rules out the shader moves the conversion to the CPU, which may round otherwise. */
static bool same_bytes(const gltap_frame *clean, const gltap_frame *frame, int tolerance) {
    bool same = clean->size == frame->size;
    for (size_t at = 0; same && at < clean->size; at++)
        same = abs(clean->data[at] - frame->data[at]) <= tolerance;
    return same;
}

/* libjpeg's file is not the shader's, so of a JPEG that strayed only the scene can be judged. */
static bool is_right(const struct shot *shot, const gltap_frame *frame) {
    if (rig_has_jpeg() && jfif_is_shaders(frame) != jfif_is_shaders(shot->clean))
        return shot != session.shots || scene_matches(frame);
    return same_bytes(shot->clean, frame, shot->tap == VIDEO);
}

static void take_shots(const struct hostile_state *hostile) {
    const char *state = hostile->name;
    /* Only a shader can make a frame in CUDA's memory. */
    bool may_refuse = hostile->pins_program && session.rig->route->memory == GLTAP_MEMORY_CUDA;
    for (const struct shot *shot = session.shots; shot < session.shots + MAX_SHOTS; shot++) {
        gltap_frame *frame = NULL;
        if (!shot->clean)
            continue;
        gltap *tap = session.taps[shot->tap];
        gltap_status status = test_capture(tap, &shot->source, &frame);
        excuse_pinned_frames(hostile, shot->tap);
        const char *detour = test_route_fault(session.rig->route, tap, session.detours[shot->tap]);
        if (detour)
            complain(state, shot, detour);
        if (!frame && !(may_refuse && status == GLTAP_ERR_UNSUPPORTED))
            complain(state, shot, gltap_last_error());
        if (frame && !is_right(shot, frame))
            complain(state, shot, "the bytes differ from a clean run's");
        if (glGetError() != GL_NO_ERROR)
            complain(state, shot, "it raised a GL error");
        free(frame);
    }
}

static void compare_state(const struct dump *before, const char *state, const char *calls) {
    GLenum error = glGetError();
    if (!dump_count_changes(before, &session.stage.objects) && !error)
        return;
    print_error("with %s: %s changed the state, or raised GL error 0x%x\n", state, calls, error);
    session.faults++;
}

static void set(const struct hostile_state *hostile, bool on) {
    hostile->set(&session.stage, on);
    GLenum error = glGetError();
    if (error)
        fail_msg("turning %s %s gave GL error 0x%x", hostile->name, on ? "on" : "off", error);
}

static void try_singly(const struct hostile_state *hostile) {
    set(hostile, true);
    struct dump *before = dump_take(&session.stage.objects);
    take_shots(hostile);
    compare_state(before, hostile->name, "capturing");
    free(before);
    set(hostile, false);
}

static void each_hostile_state_singly(void **state) {
    begin(state);
    for (size_t index = 0; index < hostile_state_count; index++)
        try_singly(&hostile_states[index]);
    for (size_t index = 0; index < hostile_program_count; index++)
        try_singly(&hostile_programs[index]);
    close_taps();
    end();
}

static void live_whole_lives(const struct hostile_state *program) {
    const char *name = program->name;
    struct dump *before = dump_take(&session.stage.objects);
    open_taps();
    compare_state(before, name, "create");
    take_shots(program);
    compare_state(before, name, "capturing");
    for (int tap = 0; tap < tap_count(); tap += scaled_step()) {
        assert_true(gltap_submit(session.taps[tap], &(gltap_source){.texture = 999}) < 0);
        gltap_submit(session.taps[tap], &session.shots[0].source);
        excuse_pinned_frames(program, tap);
        assert_ok(gltap_poll(session.taps[tap]));
        assert_ok((tap % 2 ? gltap_flush : gltap_finish)(session.taps[tap]));
    }
    compare_state(before, name, "a refusal, poll, flush or finish");
    close_taps();
    compare_state(before, name, "destroy");
    free(before);
}

static void all_hostile_states_at_once(void **state) {
    begin(state);
    close_taps();
    for (size_t index = 0; index < hostile_state_count; index++)
        set(&hostile_states[index], true);
    /* The first three: a plain program, a deleted one, and one that feeds back. */
    for (size_t index = 0; index < 3; index += (size_t)scaled_step()) {
        set(&hostile_programs[index], true);
        live_whole_lives(&hostile_programs[index]);
        set(&hostile_programs[index], false);
    }
    for (size_t index = 0; index < hostile_state_count; index++)
        set(&hostile_states[index], false);
    end();
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_hostile_state_singly),
        cmocka_unit_test(all_hostile_states_at_once),
    };
    struct test_context_options options = rig_options(argc, argv);
    options.width = RIG_WIDTH;
    options.height = RIG_HEIGHT;
    return test_exit_status(rig_run(tests, NULL, &options));
}
