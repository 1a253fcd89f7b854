#include "choices.h"

#include "reference.h"
#include "support/unit.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#define ONE_OF(random, array) ((array)[test_random_between(random, 0, TEST_COUNT(array) - 1)])

/* Small sizes find the most faults for their cost; those beside a power of two end a vector or a
 * work group. */
static int choose_side(struct test_random *random) {
    int kind = test_random_between(random, 0, 9);
    if (kind < 2)
        return test_random_between(random, 1, 5);
    if (kind < 5)
        return (4 << test_random_between(random, 1, 4)) + test_random_between(random, -1, 1);
    return test_random_between(random, 1, 100);
}

gltap_config choose_config(gltap_format format, struct test_random *random) {
    gltap_config config = {.format = format};
    config.matrix = test_random_between(random, GLTAP_MATRIX_BT709, GLTAP_MATRIX_BT2020);
    config.slot_count = test_random_between(random, 1, 3);
    if (test_random_one_in(random, 2))
        config.row_align =
            1 << test_random_between(random, 0, test_random_one_in(random, 3) ? 12 : 4);
    config.stretch = test_random_one_in(random, 3);
    config.full_range = test_random_one_in(random, 2);
    config.bottom_up = test_random_one_in(random, 3);
    config.keep_alpha = test_random_one_in(random, 2);
    config.unpremultiply = config.keep_alpha && test_random_one_in(random, 2);
    config.delta_transfer = test_random_one_in(random, 6);
    config.no_thread = test_random_one_in(random, 4);
    config.get_proc = test_random_one_in(random, 4) ? test_get_proc : NULL;
    int scaling = test_random_between(random, 0, 10);
    if (scaling < 3)
        config.width = choose_side(random);
    if (scaling > 0 && scaling < 4)
        config.height = choose_side(random);
    return config;
}

gltap_part choose_part(struct test_random *random) {
    gltap_part part = {.format = test_random_between(random, 0, GLTAP_FORMAT_RAW)};
    if (!test_random_one_in(random, 5))
        return part;
    part.format = GLTAP_FORMAT_DEPTH32F;
    part.depth_near = (float)pow(10, 6 * test_random_unit(random) - 4);
    const float far[] = {INFINITY, FLT_MAX, part.depth_near * 1.001F, part.depth_near * 1000,
                         part.depth_near * 1e7F};
    part.depth_far = ONE_OF(random, far);
    part.depth_reversed = test_random_one_in(random, 2);
    return part;
}

static const struct texel_format *choose_format(gltap_format frame, bool multisampled,
                                                struct test_random *random) {
    static const GLenum usual[] = {GL_RGBA8,
                                   GL_RGBA8,
                                   GL_SRGB8_ALPHA8,
                                   GL_RGB10_A2,
                                   GL_RGBA16F,
                                   GL_DEPTH24_STENCIL8,
                                   GL_DEPTH32F_STENCIL8,
                                   GL_STENCIL_INDEX8};
    bool refused = test_random_one_in(random, 25);
    bool any = !test_random_one_in(random, 3);
    for (;;) {
        const struct texel_format *format =
            any ? &texel_formats[test_random_between(random, 0, texel_format_count - 1)]
                : texel_format_of(ONE_OF(random, usual));
        if (refused || reference_allows(format, multisampled, frame))
            return format;
    }
}

static void choose_window(const struct test_context *context, gltap_format frame,
                          struct choice *choice, struct test_random *random) {
    const struct test_context_options *window = &context->options;
    GLenum internal = GL_RGBA8;
    GLenum attachment = 0;
    bool raw = frame == GLTAP_FORMAT_RAW;
    if (frame == GLTAP_FORMAT_DEPTH32F || (raw && test_random_one_in(random, 2))) {
        internal = window->stencil_bits ? GL_DEPTH24_STENCIL8 : GL_DEPTH_COMPONENT24;
        attachment = raw || test_random_one_in(random, 2) ? GL_DEPTH : 0;
        if (raw && window->stencil_bits && test_random_one_in(random, 2))
            attachment = GL_STENCIL;
    } else if (window->platform == TEST_GLX && !context->gles && test_random_one_in(random, 3)) {
        attachment = GL_FRONT;
    }
    choice->plan.request.attachment = attachment;
    choice->multisampled = window->samples > 0;
    choice->image = image_create(internal, window->width, window->height, 1);
}

static int choose_layer_count(GLenum target, struct test_random *random) {
    switch (target) {
    case GL_TEXTURE_CUBE_MAP:
        return 6;
    case GL_TEXTURE_CUBE_MAP_ARRAY:
        return 6 * test_random_between(random, 1, 2);
    case GL_TEXTURE_2D_ARRAY:
    case GL_TEXTURE_3D:
    case GL_TEXTURE_2D_MULTISAMPLE_ARRAY:
        return test_random_between(random, 1, 4);
    default:
        return 1;
    }
}

static struct image choose_image(const struct texel_format *format, const struct source_plan *plan,
                                 const gltap_config *config, struct test_random *random) {
    int layers = choose_layer_count(plan->target, random);
    int width = choose_side(random);
    int height = choose_side(random);
    if (layers >= 6) {
        height = width = (width + 1) / 2;
    } else if (!plan->level && test_random_one_in(random, 30)) {
        width = test_random_between(random, 250, 1400);
        height += config->height ? width / 8 : 0;
    } else if (!plan->level && test_random_one_in(random, 60)) {
        height = test_random_between(random, 250, 1100);
        width += config->width ? height / 8 : 0;
    } else if (!plan->level && config->width && config->height && test_random_one_in(random, 4)) {
        /* Whole ratios, and a picture that fits as it is, tend to have paths of their own. */
        int ratio = test_random_between(random, 1, 4);
        width = config->width * ratio;
        height =
            ratio == 1 ? test_random_between(random, 1, config->height) : config->height * ratio;
    }
    return image_create(format->internal, width, height, layers);
}

static void choose_texture_state(struct source_plan *plan, struct test_random *random) {
    plan->storage = test_random_between(random, SOURCE_MUTABLE, SOURCE_LONE_LEVEL);
    plan->swizzled = test_random_one_in(random, 5);
    if (plan->samples)
        return;
    plan->filtered = test_random_one_in(random, 4);
    plan->skips_decode = test_random_one_in(random, 5);
    if (plan->target == GL_TEXTURE_RECTANGLE)
        return;
    plan->level = test_random_one_in(random, 3) ? test_random_between(random, 1, 3) : 0;
    plan->base_level = test_random_one_in(random, 5) ? test_random_between(random, 1, 3) : 0;
}

static GLenum choose_attachment(const struct texel_format *format, gltap_format frame,
                                struct test_random *random) {
    bool raw = frame == GLTAP_FORMAT_RAW;
    bool by_default = test_random_one_in(random, 2);
    if (format->kind == TEXEL_STENCIL || (raw && texel_has_stencil(format) && by_default))
        return GL_STENCIL_ATTACHMENT;
    if (!texel_has_depth(format))
        return by_default && frame != GLTAP_FORMAT_DEPTH32F
                   ? 0
                   : GL_COLOR_ATTACHMENT0 + test_random_between(random, 0, 3);
    if (by_default && frame == GLTAP_FORMAT_DEPTH32F)
        return 0;
    return texel_has_stencil(format) && test_random_one_in(random, 2) ? GL_DEPTH_STENCIL_ATTACHMENT
                                                                      : GL_DEPTH_ATTACHMENT;
}

static void choose_naming(struct choice *choice, gltap_format frame, struct test_random *random) {
    struct source_plan *plan = &choice->plan;
    const struct image *image = &choice->image;
    plan->request.layer = test_random_between(random, 0, image->layers - 1);
    if (test_random_one_in(random, 3)) {
        bool layered = image->layers > 1 && test_random_one_in(random, 3);
        plan->naming = layered ? SOURCE_BY_LAYERED : SOURCE_BY_ATTACHMENT;
        plan->request.attachment = choose_attachment(image->format, frame, random);
        if (layered)
            plan->request.layer = 0;
        else if (!plan->samples && test_random_one_in(random, 2))
            plan->neighbour_side = test_random_one_in(random, 3) ? choose_side(random) : 128;
    } else if (plan->target == GL_TEXTURE_CUBE_MAP && test_random_one_in(random, 2)) {
        plan->naming = SOURCE_BY_FACE;
    } else {
        plan->request.layers = test_random_between(random, 0, image->layers - plan->request.layer);
    }
}

/* Where GL does not tell an attached texture's target or layer, the source is only as large as the
 * framebuffer's smallest attachment. */
static bool hides_attachment(const struct test_context *context, GLenum target) {
    if (target == GL_RENDERBUFFER || target == GL_TEXTURE_CUBE_MAP)
        return false;
    if (context->gles)
        return context->version < 32 || target != GL_TEXTURE_2D;
    return context->version < 44 || (context->mesa && target == GL_TEXTURE_CUBE_MAP_ARRAY);
}

static void choose_object(const struct test_context *context, const gltap_config *config,
                          struct choice *choice, struct test_random *random) {
    struct source_plan *plan = &choice->plan;
    choice->multisampled = plan->target == GL_TEXTURE_2D_MULTISAMPLE ||
                           plan->target == GL_TEXTURE_2D_MULTISAMPLE_ARRAY ||
                           (plan->target == GL_RENDERBUFFER && test_random_one_in(random, 3));
    if (choice->multisampled)
        plan->samples = 2 << test_random_between(random, 0, 2);
    if (plan->target != GL_RENDERBUFFER)
        choose_texture_state(plan, random);
    const struct texel_format *format = choose_format(config->format, plan->samples, random);
    choice->image = choose_image(format, plan, config, random);
    choose_naming(choice, config->format, random);
    if (plan->neighbour_side && hides_attachment(context, plan->target))
        plan->neighbour_side +=
            choice->image.width > choice->image.height ? choice->image.width : choice->image.height;
}

/* Leaves each number at its default now and then. */
static void choose_span(int side, int *start, int *length, struct test_random *random) {
    if (!test_random_one_in(random, 4))
        *start = test_random_between(random, 0, side - 1);
    if (!test_random_one_in(random, 4))
        *length = test_random_between(random, 1, side - *start);
}

struct choice choose_source(const struct test_context *context, const gltap_config *config,
                            struct test_random *random) {
    static const GLenum targets[] = {0,
                                     GL_RENDERBUFFER,
                                     GL_RENDERBUFFER,
                                     GL_TEXTURE_2D,
                                     GL_TEXTURE_2D,
                                     GL_TEXTURE_2D,
                                     GL_TEXTURE_2D,
                                     GL_TEXTURE_RECTANGLE,
                                     GL_TEXTURE_2D_ARRAY,
                                     GL_TEXTURE_3D,
                                     GL_TEXTURE_CUBE_MAP,
                                     GL_TEXTURE_CUBE_MAP_ARRAY,
                                     GL_TEXTURE_2D_MULTISAMPLE,
                                     GL_TEXTURE_2D_MULTISAMPLE_ARRAY};
    struct choice choice = {.plan.target = ONE_OF(random, targets)};
    gltap_source *request = &choice.plan.request;
    if (choice.plan.target)
        choose_object(context, config, &choice, random);
    else
        choose_window(context, config->format, &choice, random);
    if (test_random_one_in(random, 2)) {
        choose_span(choice.image.width, &request->x, &request->width, random);
        choose_span(choice.image.height, &request->y, &request->height, random);
    }
    request->top_down = test_random_one_in(random, 3);
    request->pts = (int64_t)test_random_next(random);
    request->tag = test_random_next(random);

    /* The docs leave open what a filter makes of infinity at a weight of zero. */
    bool filters = (config->width || config->height) && config->format != GLTAP_FORMAT_RAW;
    if (choice.plan.target && choice.plan.target != GL_RENDERBUFFER && !choice.multisampled)
        choice.content = !filters && test_random_one_in(random, 4) ? IMAGE_EXTREMES : IMAGE_PRECISE;
    image_randomise(&choice.image, 0, image_size(&choice.image) / choice.image.format->bytes,
                    choice.content, random);
    return choice;
}

void choose_change(const struct choice *choice, struct test_random *random) {
    int texels = (int)(image_size(&choice->image) / choice->image.format->bytes);
    for (int runs = test_random_between(random, 0, 3); runs; runs--) {
        int first = test_random_between(random, 0, texels - 1);
        int count =
            test_random_one_in(random, 3) ? test_random_between(random, 1, texels - first) : 1;
        image_randomise(&choice->image, first, count, choice->content, random);
    }
}

const char *describe_target(GLenum target) {
    static const struct {
        GLenum target;
        const char *name;
    } names[] = {
        {GL_RENDERBUFFER, "renderbuffer"},
        {GL_TEXTURE_2D, "2D"},
        {GL_TEXTURE_RECTANGLE, "rectangle"},
        {GL_TEXTURE_2D_ARRAY, "array"},
        {GL_TEXTURE_3D, "3D"},
        {GL_TEXTURE_CUBE_MAP, "cube"},
        {GL_TEXTURE_CUBE_MAP_ARRAY, "cube-array"},
        {GL_TEXTURE_2D_MULTISAMPLE, "2D-multisample"},
        {GL_TEXTURE_2D_MULTISAMPLE_ARRAY, "array-multisample"},
    };
    for (size_t index = 0; index < TEST_COUNT(names); index++)
        if (names[index].target == target)
            return names[index].name;
    return "window";
}

/* Defaults go unsaid. */
static void say(FILE *out, const char *format, int value) {
    if (value)
        fprintf(out, format, value);
}

static void describe_source(FILE *out, const struct choice *choice) {
    static const char *const namings[] = {"", " by-face", " attached", " attached-layered"};
    static const char *const storages[] = {"", " immutable", " lone-level"};
    const struct source_plan *plan = &choice->plan;
    const gltap_source *request = &plan->request;
    fprintf(out, "%s %s %dx%dx%d%s%s", choice->image.format->name, describe_target(plan->target),
            choice->image.width, choice->image.height, choice->image.layers, namings[plan->naming],
            storages[plan->storage]);
    say(out, " attachment=0x%x", (int)request->attachment);
    say(out, " neighbour=%d", plan->neighbour_side);
    say(out, " multisampled", choice->multisampled);
    say(out, "=%d", plan->samples);
    say(out, " level=%d", plan->level);
    say(out, " base_level=%d", plan->base_level);
    say(out, " swizzled", plan->swizzled);
    say(out, " filtered", plan->filtered);
    say(out, " skips-decode", plan->skips_decode);
    say(out, " extremes", choice->content == IMAGE_EXTREMES);
    say(out, " layer=%d", request->layer);
    say(out, " layers=%d", request->layers);
    say(out, " x=%d", request->x);
    say(out, " y=%d", request->y);
    say(out, " width=%d", request->width);
    say(out, " height=%d", request->height);
    say(out, " top_down", request->top_down);
}

void describe_part(FILE *out, const struct choice *choice, const gltap_part *part) {
    describe_source(out, choice);
    fprintf(out, " -> %s", gltap_format_name(part->format));
    if (part->depth_far > 0)
        fprintf(out, " near=%.9g far=%.9g", part->depth_near, part->depth_far);
    say(out, " reversed", part->depth_reversed);
}

void describe_config(FILE *out, const gltap_config *config) {
    fprintf(out, " %s%s", gltap_matrix_name(config->matrix), config->full_range ? " full" : "");
    say(out, " width=%d", config->width);
    say(out, " height=%d", config->height);
    say(out, " stretch", config->stretch && config->width && config->height);
    say(out, " row_align=%d", config->row_align);
    say(out, " bottom_up", config->bottom_up);
    say(out, " keep_alpha", config->keep_alpha);
    say(out, " unpremultiply", config->unpremultiply);
    say(out, " delta_transfer", config->delta_transfer);
    say(out, " no_thread", config->no_thread);
    say(out, " get_proc", config->get_proc != NULL);
    say(out, " slots=%d", config->slot_count);
}
