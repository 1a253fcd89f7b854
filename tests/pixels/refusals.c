/* A request that cannot be served gets its status and a reason, and costs nothing else. */
#include "checks.h"
#include "support/objects.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WIDTH = 24, HEIGHT = 16, UNUSED_NAME = 9999, LIBRARY_SIDE = 32768 };

/* A tap, and a source that it must still capture after each refusal. */
struct trial {
    const struct test_fixture *fixture;
    gltap *tap;
    gltap_source good;
    struct reference *reference;
    bool tolerates_gl_errors;
    int faults;
};

static struct image random_image(GLenum internal, int width, int height, int layers) {
    struct image image = image_create(internal, width, height, layers);
    image_randomise(&image, 0, (size_t)width * height * layers, IMAGE_PLAIN,
                    &(struct test_random){1});
    return image;
}

static gltap_source make(const struct trial *trial, GLenum internal, int layers,
                         struct source_plan plan) {
    bool square = plan.target == GL_TEXTURE_CUBE_MAP;
    struct image image = random_image(internal, square ? HEIGHT : WIDTH, HEIGHT, layers);
    gltap_source source = source_of(trial->fixture, &plan, &image);
    free(image.texels);
    return source;
}

static GLuint make_named(const struct trial *trial, GLenum target, int layers) {
    return make(trial, GL_RGBA8, layers, (struct source_plan){.target = target}).texture;
}

static struct trial begin(const struct test_fixture *fixture, gltap_config config) {
    struct trial trial = {.fixture = fixture};
    bool depth = config.format == GLTAP_FORMAT_DEPTH32F;
    struct image image = random_image(depth ? GL_DEPTH_COMPONENT16 : GL_RGBA8, WIDTH, HEIGHT, 1);
    trial.good = texture_of(fixture, &image);
    trial.good.height = config.width ? 1 : 0;
    if (!depth || fixture->context->reads_depth)
        trial.reference = reference_create(&image, &trial.good, &config);
    free(image.texels);
    assert_ok(test_route_create(fixture->route, &config, &trial.tap));
    return trial;
}

static void end(struct trial *trial) {
    reference_destroy(trial->reference);
    test_route_close(trial->fixture->route, trial->tap, (struct test_detour){0});
    assert_int_equal(trial->faults, 0);
}

static void fault(struct trial *trial, const char *what, const char *text, const char *detail) {
    print_error("%s: %s%s\n", what, text, detail);
    trial->faults++;
}

static uint64_t submitted(gltap *tap) {
    gltap_stats stats;
    assert_ok(gltap_get_stats(tap, &stats));
    return stats.submitted;
}

static void check_still_works(struct trial *trial, const char *what) {
    if (!trial->reference)
        return;
    gltap_frame *frame = NULL;
    const char *wrong = test_capture(trial->tap, &trial->good, &frame) == GLTAP_OK
                            ? reference_difference(trial->reference, frame)
                            : gltap_last_error();
    if (wrong)
        fault(trial, what, "the next capture went wrong: ", wrong);
    free(frame);
}

/* Goes on after a fault, so that one run shows them all. */
static void refuse(struct trial *trial, gltap_status expected, const char *what,
                   gltap_source source) {
    assert_int_equal(glGetError(), GL_NO_ERROR);
    uint64_t before = submitted(trial->tap);
    gltap_frame *frame = NULL;
    gltap_status status = test_capture(trial->tap, &source, &frame);
    char reason[512];
    snprintf(reason, sizeof reason, " (%s)", gltap_last_error());
    free(frame);
    if (status != expected)
        fault(trial, what, gltap_status_name(status), status < 0 ? reason : "");
    else if (strlen(reason) < 20)
        fault(trial, what, "no reason given", reason);
    else if (submitted(trial->tap) != before)
        fault(trial, what, "counted as submitted", "");
    if (test_setting("GLTAP_TEST_VERBOSE", 0))
        printf("%s%s\n", what, reason);
    while (glGetError() != GL_NO_ERROR)
        if (!trial->tolerates_gl_errors)
            fault(trial, what, "left a GL error", "");
    check_still_works(trial, what);
}

#define REFUSE(trial, ...)                                                                         \
    refuse(trial, GLTAP_ERR_ARGUMENT, #__VA_ARGS__, (gltap_source){__VA_ARGS__})

static void formats_that_cannot_hold_the_source(void **state) {
    static const GLenum internals[] = {GL_RGBA8,         GL_RGBA16F,           GL_R32UI,
                                       GL_RGBA8I,        GL_DEPTH_COMPONENT16, GL_DEPTH24_STENCIL8,
                                       GL_STENCIL_INDEX8};
    static const struct source_plan multisampled = {.target = GL_RENDERBUFFER, .samples = 4};
    static const struct source_plan plain = {.target = GL_RENDERBUFFER};
    for (gltap_format format = 0; format <= GLTAP_FORMAT_RAW; format++) {
        struct trial trial = begin(*state, (gltap_config){.format = format});
        for (size_t index = 0; index < TEST_COUNT(internals); index++) {
            const struct texel_format *source = texel_format_of(internals[index]);
            char what[80];
            snprintf(what, sizeof what, "%s as %s", source->name, gltap_format_name(format));
            if (!reference_allows(source, false, format))
                refuse(&trial, GLTAP_ERR_UNSUPPORTED, what,
                       make(&trial, source->internal, 1, plain));
        }
        if (format == GLTAP_FORMAT_RAW)
            refuse(&trial, GLTAP_ERR_UNSUPPORTED, "multisampled colour as raw",
                   make(&trial, GL_RGBA8, 1, multisampled));
        end(&trial);
    }
}

static void objects_that_do_not_exist(void **state) {
    struct trial trial = begin(*state, (gltap_config){0});
    GLuint deleted = make_named(&trial, GL_TEXTURE_2D, 1);
    GLuint never_bound;
    GLuint empty;
    GLuint empty_renderbuffer;
    glGenTextures(1, &never_bound);
    glGenTextures(1, &empty);
    glBindTexture(GL_TEXTURE_2D, empty);
    glGenRenderbuffers(1, &empty_renderbuffer);
    glBindRenderbuffer(GL_RENDERBUFFER, empty_renderbuffer);
    REFUSE(&trial, .texture = UNUSED_NAME);
    REFUSE(&trial, .texture = never_bound);
    REFUSE(&trial, .texture = empty);
    REFUSE(&trial, .texture = UNUSED_NAME, .target = GL_RENDERBUFFER);
    REFUSE(&trial, .texture = empty_renderbuffer, .target = GL_RENDERBUFFER);
    REFUSE(&trial, .framebuffer = UNUSED_NAME);
    glDeleteTextures(1, &deleted);
    REFUSE(&trial, .texture = deleted);
    /* Binding a name is what makes an object of it. */
    assert_false(glIsTexture(UNUSED_NAME) || glIsTexture(never_bound));
    assert_false(glIsRenderbuffer(UNUSED_NAME) || glIsFramebuffer(UNUSED_NAME));
    end(&trial);
}

static void targets_that_are_not_the_textures(void **state) {
    struct trial trial = begin(*state, (gltap_config){0});
    GLuint flat = trial.good.texture;
    GLuint array = make_named(&trial, GL_TEXTURE_2D_ARRAY, 3);
    GLuint cube = make_named(&trial, GL_TEXTURE_CUBE_MAP, 6);
    REFUSE(&trial, .texture = flat, .target = GL_ARRAY_BUFFER);
    REFUSE(&trial, .texture = flat, .target = GL_PROXY_TEXTURE_2D);
    /* Before GL 4.4 there is no way to ask for a texture's target but to try one. */
    trial.tolerates_gl_errors = trial.fixture->context->version < 44;
    REFUSE(&trial, .texture = flat, .target = GL_TEXTURE_3D);
    REFUSE(&trial, .texture = flat, .target = GL_TEXTURE_CUBE_MAP_NEGATIVE_Y);
    REFUSE(&trial, .texture = array);
    REFUSE(&trial, .texture = array, .target = GL_TEXTURE_3D);
    REFUSE(&trial, .texture = cube, .target = GL_TEXTURE_2D_ARRAY);
    end(&trial);
}

static void levels_and_layers_that_are_not_there(void **state) {
    struct trial trial = begin(*state, (gltap_config){0});
    GLuint flat = trial.good.texture;
    GLuint array = make_named(&trial, GL_TEXTURE_2D_ARRAY, 3);
    GLuint cube = make_named(&trial, GL_TEXTURE_CUBE_MAP, 6);
    GLuint renderbuffer = make_named(&trial, GL_RENDERBUFFER, 1);
    /* Two slices at level 1, of four at level 0. */
    GLuint volume =
        make(&trial, GL_RGBA8, 2, (struct source_plan){.target = GL_TEXTURE_3D, .level = 1})
            .texture;
    REFUSE(&trial, .texture = flat, .level = -1);
    REFUSE(&trial, .texture = flat, .level = 1);
    REFUSE(&trial, .texture = flat, .level = 20);
    REFUSE(&trial, .texture = flat, .level = INT_MAX);
    REFUSE(&trial, .texture = volume, .target = GL_TEXTURE_3D, .level = 14);
    REFUSE(&trial, .texture = flat, .layer = 1);
    REFUSE(&trial, .texture = flat, .layers = 2);
    REFUSE(&trial, .texture = array, .target = GL_TEXTURE_2D_ARRAY, .layer = -1);
    REFUSE(&trial, .texture = array, .target = GL_TEXTURE_2D_ARRAY, .layers = -1);
    REFUSE(&trial, .texture = array, .target = GL_TEXTURE_2D_ARRAY, .layer = 3);
    REFUSE(&trial, .texture = array, .target = GL_TEXTURE_2D_ARRAY, .layer = 2, .layers = 2);
    REFUSE(&trial, .texture = array, .target = GL_TEXTURE_2D_ARRAY, .layers = 2049);
    REFUSE(&trial, .texture = array, .target = GL_TEXTURE_2D_ARRAY, .layer = INT_MAX, .layers = 2);
    REFUSE(&trial, .texture = array, .target = GL_TEXTURE_2D_ARRAY, .layer = 1, .layers = INT_MAX);
    REFUSE(&trial, .texture = volume, .target = GL_TEXTURE_3D, .level = 1, .layer = 2);
    REFUSE(&trial, .texture = cube, .target = GL_TEXTURE_CUBE_MAP, .layer = 6);
    REFUSE(&trial, .texture = cube, .target = GL_TEXTURE_CUBE_MAP, .layer = 4, .layers = 3);
    REFUSE(&trial, .texture = cube, .target = GL_TEXTURE_CUBE_MAP_NEGATIVE_Z, .layers = 2);
    REFUSE(&trial, .texture = renderbuffer, .target = GL_RENDERBUFFER, .level = 1);
    REFUSE(&trial, .texture = renderbuffer, .target = GL_RENDERBUFFER, .layer = 1);
    REFUSE(&trial, .level = 1);
    REFUSE(&trial, .layers = 2);
    end(&trial);
}

static void levels_of_textures_that_have_one(void **state) {
    const struct test_fixture *fixture = *state;
    if (fixture->context->gles)
        skip_because("GLES lacks some of these targets");
    struct trial trial = begin(fixture, (gltap_config){0});
    GLuint rectangle = make_named(&trial, GL_TEXTURE_RECTANGLE, 1);
    const struct source_plan plan = {.target = GL_TEXTURE_2D_MULTISAMPLE, .samples = 4};
    GLuint multisampled = make(&trial, GL_RGBA8, 1, plan).texture;
    REFUSE(&trial, .texture = rectangle, .target = GL_TEXTURE_RECTANGLE, .level = 1);
    REFUSE(&trial, .texture = multisampled, .target = GL_TEXTURE_2D_MULTISAMPLE, .level = 1);
    end(&trial);
}

static void attachments_that_are_not_there(void **state) {
    struct trial trial = begin(*state, (gltap_config){.format = GLTAP_FORMAT_RAW});
    GLuint framebuffer = test_framebuffer(trial.good.texture);
    REFUSE(&trial, .framebuffer = framebuffer, .attachment = GL_COLOR_ATTACHMENT1);
    REFUSE(&trial, .framebuffer = framebuffer, .attachment = GL_COLOR_ATTACHMENT31);
    REFUSE(&trial, .framebuffer = framebuffer, .attachment = GL_DEPTH_ATTACHMENT);
    REFUSE(&trial, .framebuffer = framebuffer, .attachment = GL_STENCIL_ATTACHMENT);
    REFUSE(&trial, .framebuffer = framebuffer, .attachment = GL_DEPTH_STENCIL_ATTACHMENT);
    REFUSE(&trial, .framebuffer = framebuffer, .attachment = GL_FRONT);
    REFUSE(&trial, .framebuffer = framebuffer, .attachment = GL_TEXTURE_2D);
    REFUSE(&trial, .framebuffer = framebuffer, .level = 1);
    REFUSE(&trial, .framebuffer = framebuffer, .layer = 1);
    /* The window has colour alone. */
    REFUSE(&trial, .attachment = GL_DEPTH);
    REFUSE(&trial, .attachment = GL_STENCIL);
    REFUSE(&trial, .attachment = GL_COLOR_ATTACHMENT1);
    REFUSE(&trial, .attachment = GL_TEXTURE_2D);
    end(&trial);
}

static void incomplete_framebuffers(void **state) {
    struct trial trial = begin(*state, (gltap_config){0});
    GLuint bare = test_framebuffer(0);
    GLuint no_area = test_framebuffer(test_texture_rgba8(0, 0, NULL));
    GLuint depth_as_colour = test_framebuffer(0);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER,
                              test_renderbuffer(GL_DEPTH_COMPONENT16, WIDTH, HEIGHT, 0));
    GLuint mixed_samples = test_framebuffer(trial.good.texture);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT1, GL_RENDERBUFFER,
                              test_renderbuffer(GL_RGBA8, WIDTH, HEIGHT, 4));
    assert_int_not_equal(glCheckFramebufferStatus(GL_FRAMEBUFFER), GL_FRAMEBUFFER_COMPLETE);
    REFUSE(&trial, .framebuffer = bare);
    REFUSE(&trial, .framebuffer = no_area);
    REFUSE(&trial, .framebuffer = depth_as_colour);
    REFUSE(&trial, .framebuffer = mixed_samples);
    end(&trial);
}

static void rectangles_that_leave_the_source(void **state) {
    static const gltap_source crops[] = {
        {.x = -1},
        {.y = -1},
        {.width = -1},
        {.height = INT_MIN},
        {.x = WIDTH},
        {.y = HEIGHT},
        {.width = WIDTH + 1},
        {.y = 1, .height = HEIGHT},
        {.x = INT_MAX, .width = 2},
        {.y = 2, .height = INT_MAX},
        {.width = LIBRARY_SIDE + 1, .height = LIBRARY_SIDE + 1},
    };
    static const char *const kinds[] = {"window", "texture", "framebuffer"};
    struct trial trial = begin(*state, (gltap_config){0});
    GLuint framebuffer = test_framebuffer(trial.good.texture);
    for (size_t index = 0; index < 3 * TEST_COUNT(crops); index++) {
        gltap_source source = crops[index / 3];
        source.texture = index % 3 == 1 ? trial.good.texture : 0;
        source.framebuffer = index % 3 == 2 ? framebuffer : 0;
        char what[96];
        snprintf(what, sizeof what, "%dx%d at (%d, %d) of a %s", source.width, source.height,
                 source.x, source.y, kinds[index % 3]);
        refuse(&trial, GLTAP_ERR_ARGUMENT, what, source);
    }
    end(&trial);
}

static void frames_that_are_too_large_whatever_the_source(void **state) {
    static const gltap_config configs[] = {
        {.width = LIBRARY_SIDE + 1},
        {.width = 1, .height = LIBRARY_SIDE + 1},
        {.width = INT_MAX, .height = INT_MAX},
        {.width = -1},
        {.width = LIBRARY_SIDE, .height = LIBRARY_SIDE, .format = GLTAP_FORMAT_RGBA32F},
    };
    const struct test_fixture *fixture = *state;
    for (size_t index = 0; index < TEST_COUNT(configs); index++) {
        gltap *tap = NULL;
        gltap_status status = test_route_create(fixture->route, &configs[index], &tap);
        if (status == GLTAP_OK)
            status = gltap_submit(tap, NULL);
        assert_status(status, GLTAP_ERR_ARGUMENT);
        assert_true(strlen(gltap_last_error()) > 20);
        assert_ok(gltap_destroy(tap));
        assert_int_equal(glGetError(), GL_NO_ERROR);
    }
}

static void sources_that_make_the_frame_too_large(void **state) {
    struct trial trial =
        begin(*state, (gltap_config){.format = GLTAP_FORMAT_RGBA32F, .width = 2052});
    GLuint array = make_named(&trial, GL_TEXTURE_2D_ARRAY, 200);
    /* 2052x32832; then 200 layers of 2052x1368, which take 8.4 GiB. */
    REFUSE(&trial, .texture = trial.good.texture, .width = 1);
    REFUSE(&trial, .texture = array, .target = GL_TEXTURE_2D_ARRAY, .layers = 200);
    end(&trial);
}

static int skip_limit(const struct test_fixture *fixture) {
    return fixture->context->gles;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(formats_that_cannot_hold_the_source),
        cmocka_unit_test(objects_that_do_not_exist),
        cmocka_unit_test(targets_that_are_not_the_textures),
        cmocka_unit_test(levels_and_layers_that_are_not_there),
        cmocka_unit_test(levels_of_textures_that_have_one),
        cmocka_unit_test(attachments_that_are_not_there),
        cmocka_unit_test(incomplete_framebuffers),
        cmocka_unit_test(rectangles_that_leave_the_source),
        cmocka_unit_test(frames_that_are_too_large_whatever_the_source),
        cmocka_unit_test(sources_that_make_the_frame_too_large),
    };
    return run_on_gl_and_gles(tests, TEST_COUNT(tests), skip_limit,
                              (struct test_context_options){.width = WIDTH, .height = HEIGHT});
}
