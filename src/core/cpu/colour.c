/* A row of the frame's colours, scaled and between its bars, as RGBA floats or bytes. */
#include "core/cpu/conversion.h"
#include "core/cpu/numbers.h"

#include <float.h>
#include <math.h>

static void paint_bar(float *row, int begin, int end) {
    static const float black[4] = {0, 0, 0, 1};
    for (int x = begin; x < end; x++)
        memcpy(row + 4 * (size_t)x, black, sizeof black);
}

static void stored_floats(struct conversion *conversion, float *to, int y) {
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

/* Subnormal floats stay as they are, since this thread may have been told to flush them. */
static void divide_by_alpha(float *row, size_t pixels) {
    for (float *pixel = row; pixel < row + 4 * pixels; pixel += 4)
        if (pixel[3] >= FLT_MIN && pixel[3] < 1)
            for (size_t channel = 0; channel < 3; channel++)
                if (fabsf(pixel[channel]) >= FLT_MIN)
                    pixel[channel] /= pixel[3];
}

void gltap_cpu_float_row(struct conversion *conversion, float *to, int y) {
    stored_floats(conversion, to, y);
    if (conversion->recipe->unpremultiply)
        divide_by_alpha(to, (size_t)conversion->recipe->frame.width);
}

const uint8_t *gltap_cpu_byte_row(struct conversion *conversion, uint8_t *buffer, int y) {
    const struct recipe *recipe = conversion->recipe;
    const size_t width = (size_t)recipe->frame.width;
    /* Bytes are divided as whole numbers, since in floats a half could round either way. */
    const bool divides_bytes = recipe->unpremultiply &&
                               recipe->source.encoding == ENCODING_UNORM8 && !recipe_scales(recipe);
    const uint8_t *bytes = buffer;
    if (source_is_bytes(&recipe->source) && !recipe_resizes(recipe)) {
        bytes = source_row(conversion, y);
    } else {
        float *floats = conversion->scratch.floats[0];
        stored_floats(conversion, floats, y);
        if (recipe->unpremultiply && !divides_bytes)
            divide_by_alpha(floats, width);
        conversion->kernels->floats_to_bytes(buffer, floats, 4 * width);
    }
    if (!divides_bytes)
        return bytes;
    conversion->kernels->unpremultiply(buffer, bytes, width);
    return buffer;
}
