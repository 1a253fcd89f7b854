#include "core/snapshot/pass.h"

#include <string.h>

/* The least that GL allows in each dimension. */
enum { MAX_GROUPS = 65535 };

struct parameters gltap_frame_parameters(const struct recipe *recipe,
                                         const struct pack_output *output) {
    const gltap_frame *frame = &recipe->frame;
    const struct rectangle *picture = &recipe->picture;
    struct parameters parameters = {
        .picture = {picture->x, picture->y, picture->width, picture->height},
        .frame_size = {frame->width, frame->height, frame->layers},
        .bottom_up = frame->bottom_up,
        .first_word = (GLint)(output->target.offset % STORAGE_ALIGNMENT / WORD_BYTES),
        .trailer_word = (GLint)(trailer_offset(frame->size) / WORD_BYTES),
        .serial = (GLint)output->serial,
        .opaque = recipe->opaque,
        .mirrored = output->mirrored,
    };
    for (int index = 0; index < frame->plane_count; index++) {
        const gltap_plane *plane = &frame->planes[index];
        memcpy(parameters.planes[index],
               (GLint[]){(GLint)recipe->plane_offsets[index], (GLint)plane->stride,
                         (GLint)plane->row_bytes, plane->rows},
               sizeof parameters.planes[index]);
    }
    memcpy(parameters.yuv, recipe->yuv, sizeof parameters.yuv);
    if (recipe_is_metric(recipe)) {
        const struct camera *camera = &recipe->camera;
        parameters.near_plane = camera->near_plane;
        parameters.far_plane = camera->far_plane;
        parameters.near_over_far = camera->near_plane / camera->far_plane;
        parameters.depth_reversed = camera->reversed;
    }
    return parameters;
}

void gltap_set_input(struct parameters *parameters, const struct pixels *input) {
    parameters->top_down = input->top_down;
    parameters->source_size[0] = input->width;
    parameters->source_size[1] = input->height;
    parameters->source_stride = (GLint)input->stride;
    parameters->last_channel_mask = (GLint)input->last_channel_mask;
    /* A channel that the source lacks reads as 0 or 1, which one bit holds. */
    for (int channel = 0; channel < 4; channel++)
        parameters->bits[channel] = input->bits[channel] ? input->bits[channel] : 1;
}

void gltap_dispatch(struct guard *guard, GLuint program, const struct parameters *parameters,
                    size_t columns, size_t rows) {
    GLint words[sizeof *parameters / sizeof(GLint)];
    memcpy(words, parameters, sizeof words);
    gltap_guard_program(guard, program);
    guard->gl->Uniform4iv(0, sizeof words / sizeof *words / 4, words);
    size_t bands = (rows + GROUP_HEIGHT - 1) / GROUP_HEIGHT;
    size_t stacks = bands / MAX_GROUPS + 1;
    guard->gl->DispatchCompute((GLuint)((columns + GROUP_WIDTH - 1) / GROUP_WIDTH),
                               (GLuint)((bands + stacks - 1) / stacks), (GLuint)stacks);
}
