/* A row of the frame's colours, scaled and between its bars, as RGBA floats or bytes. */
#include "core/cpu/conversion.h"
#include "core/cpu/numbers.h"

static void paint_bar(float *row, int begin, int end) {
    static const float black[4] = {0, 0, 0, 1};
    for (int x = begin; x < end; x++)
        memcpy(row + 4 * (size_t)x, black, sizeof black);
}

void gltap_cpu_float_row(struct conversion *conversion, float *to, int y) {
    const struct recipe *recipe = conversion->recipe;
    const struct rectangle *picture = &recipe->picture;
    if (!picture_has_row(picture, y)) {
        paint_bar(to, 0, recipe->frame.width);
        return;
    }
    paint_bar(to, 0, picture->x);
    paint_bar(to, picture->x + picture->width, recipe->frame.width);
    float *inside = to + 4 * (size_t)picture->x;
    if (recipe_scales(recipe))
        gltap_cpu_scale_row(conversion, inside, y - picture->y);
    else
        gltap_cpu_decode(conversion, inside, source_row(conversion, y - picture->y));
}

const uint8_t *gltap_cpu_byte_row(struct conversion *conversion, uint8_t *buffer, int y) {
    const struct recipe *recipe = conversion->recipe;
    if (source_is_bytes(&recipe->source) && !recipe_resizes(recipe))
        return source_row(conversion, y);
    gltap_cpu_float_row(conversion, conversion->scratch.floats[0], y);
    conversion->kernels->floats_to_bytes(buffer, conversion->scratch.floats[0],
                                         4 * (size_t)recipe->frame.width);
    return buffer;
}
