#include "dct.h"

#include <math.h>
#include <pthread.h>

static double weights[8][8];
static int zigzag[64];

static void fill_tables(void) {
    int row = 0;
    int column = 0;
    for (int index = 0; index < 64; index++) {
        int frequency = index / 8;
        weights[frequency][index % 8] =
            (frequency ? 0.5 : sqrt(0.125)) * cos((2 * (index % 8) + 1) * frequency * M_PI / 16);
        zigzag[index] = 8 * row + column;
        /* The walk goes up and right on an even diagonal, and turns at the block's edges. */
        int *rising = (row + column) % 2 ? &row : &column;
        int *falling = rising == &row ? &column : &row;
        if (*rising == 7) {
            ++*falling;
        } else {
            ++*rising;
            *falling -= *falling > 0;
        }
    }
}

static void need_tables(void) {
    static pthread_once_t filled = PTHREAD_ONCE_INIT;
    pthread_once(&filled, fill_tables);
}

double dct_weight(int frequency, int place) {
    need_tables();
    return weights[frequency][place];
}

int dct_zigzag(int index) {
    need_tables();
    return zigzag[index];
}

static int least(int first, int second) {
    return first < second ? first : second;
}

static double channel_at(const struct jfif_picture *picture, size_t offset) {
    if (!picture->floats)
        return ((const uint8_t *)picture->pixels)[offset];
    double value = ((const float *)picture->pixels)[offset];
    return isnan(value) ? 0 : 255 * fmin(fmax(value, 0), 1);
}

static double pixel_at(const struct dct_component *component, int x, int y) {
    const struct jfif_picture *picture = component->picture;
    size_t offset =
        4 * ((size_t)least(y, picture->height - 1) * picture->width + least(x, picture->width - 1));
    double red = channel_at(picture, offset);
    double blue = channel_at(picture, offset + 2);
    double luma = 0.299 * red + 0.587 * channel_at(picture, offset + 1) + 0.114 * blue;
    if (!component->index)
        return luma - 128;
    return component->index == 1 ? (blue - luma) / 1.772 : (red - luma) / 1.402;
}

double dct_sample(const struct dct_component *component, int x, int y) {
    if (component->step == 1)
        return pixel_at(component, x, y);
    if (component->repeats_samples)
        y = least(y, (component->picture->height - 1) / 2);
    double sum = 0;
    for (int corner = 0; corner < 4; corner++)
        sum += pixel_at(component, 2 * x + corner % 2, 2 * y + corner / 2);
    return sum / 4;
}

/* Transforms each row, and writes it as a column. */
static void transform_rows(const double from[64], double to[64]) {
    for (int row = 0; row < 8; row++)
        for (int frequency = 0; frequency < 8; frequency++) {
            double sum = 0;
            for (int place = 0; place < 8; place++)
                sum += weights[frequency][place] * from[8 * row + place];
            to[8 * frequency + row] = sum;
        }
}

void dct_block(const struct dct_component *component, int column, int row,
               double coefficients[64]) {
    double samples[64];
    double half_done[64];
    need_tables();
    for (int index = 0; index < 64; index++)
        samples[index] = dct_sample(component, 8 * column + index % 8, 8 * row + index / 8);
    transform_rows(samples, half_done);
    transform_rows(half_done, coefficients);
}
