#include "tools/scene/samples.h"

#include <math.h>
#include <string.h>

static const double red_share = 0.2126, blue_share = 0.0722;

/* What the channels of each plane mean. Their sizes and places come from gltap_frame_layout. */
static const char *const channel_names[SAMPLES_MAX_FORMATS][3] = {
    [GLTAP_FORMAT_RGBA8] = {"RGBA"},       [GLTAP_FORMAT_BGRA8] = {"BGRA"},
    [GLTAP_FORMAT_RGB8] = {"RGB"},         [GLTAP_FORMAT_BGR8] = {"BGR"},
    [GLTAP_FORMAT_NV12] = {"Y", "UV"},     [GLTAP_FORMAT_I420] = {"Y", "U", "V"},
    [GLTAP_FORMAT_I444] = {"Y", "U", "V"}, [GLTAP_FORMAT_P010] = {"Y", "UV"},
    [GLTAP_FORMAT_RGBA16F] = {"RGBA"},     [GLTAP_FORMAT_RGBA32F] = {"RGBA"},
};

bool samples_are_colour(gltap_format format) {
    return (size_t)format < SAMPLES_MAX_FORMATS && channel_names[format][0];
}

sample_layout samples_layout(gltap_format colour_format) {
    gltap_frame frame;
    gltap_frame_layout(&(gltap_config){.format = colour_format}, 2, 2, NULL, &frame);
    sample_layout layout = {
        .plane_count = frame.plane_count,
        .sample_bytes = (size_t)frame.planes[0].sample_bytes,
        .floating = frame.planes[0].sample == GLTAP_SAMPLE_FLOAT,
    };
    for (int i = 0; i < frame.plane_count; i++) {
        layout.planes[i].channels = channel_names[colour_format][i];
        layout.planes[i].step = frame.height / frame.planes[i].rows;
        layout.planes[i].column_bytes = (size_t)frame.planes[i].channels * layout.sample_bytes;
    }
    return layout;
}

static bool is_yuv(const sample_layout *layout) {
    return layout->planes[0].channels[0] == 'Y';
}

/* A channel of a colour, on the scale of 8-bit codes. */
static double channel_of(char channel, const double colour[3]) {
    const double red = colour[0], green = colour[1], blue = colour[2];
    const double luma = red_share * red + (1 - red_share - blue_share) * green + blue_share * blue;
    switch (channel) {
    case 'R':
        return 255 * red;
    case 'G':
        return 255 * green;
    case 'B':
        return 255 * blue;
    case 'Y':
        return 16 + 219 * luma;
    case 'U':
        return 128 + 112 * (blue - luma) / (1 - blue_share);
    case 'V':
        return 128 + 112 * (red - luma) / (1 - red_share);
    default:
        return 255;
    }
}

/* For 0 and the positive normal halves, which is all that 8-bit colours need. */
static uint16_t half_of(float value) {
    int exponent;
    long significand = lrintf(frexpf(value, &exponent) * 2048);
    return value == 0 ? 0 : (uint16_t)((exponent + 13) * 1024 + significand);
}

static double value_of_half(uint16_t half) {
    const int exponent = half >> 10 & 31, fraction = half & 1023;
    double size = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
    return half >> 15 ? -size : size;
}

void samples_encode(const sample_layout *layout, int plane, const double colour[3], uint8_t *out) {
    for (const char *name = layout->planes[plane].channels; *name;
         name++, out += layout->sample_bytes) {
        const double code = channel_of(*name, colour);
        const float real = (float)(code / 255);
        if (layout->sample_bytes == 1) {
            *out = (uint8_t)lround(code);
        } else if (layout->sample_bytes == 2) {
            const uint16_t word =
                (uint16_t)(layout->floating ? half_of(real) : lround(4 * code) * 64);
            memcpy(out, &word, sizeof word);
        } else {
            memcpy(out, &real, sizeof real);
        }
    }
}

static uint16_t word_at(const uint8_t *bytes) {
    uint16_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

double samples_value(const sample_layout *layout, const uint8_t *sample) {
    if (layout->sample_bytes == 1)
        return *sample;
    if (layout->sample_bytes == 2)
        return layout->floating ? value_of_half(word_at(sample)) : word_at(sample) / 64.0;
    float real;
    memcpy(&real, sample, sizeof real);
    return real;
}

/* These two loops have no branch, so that the compiler vectorises them. Limited-range codes are
 * far enough from the ends of their type for the differences to wrap safely. */

static bool bytes_are_close(const uint8_t *got, const uint8_t *wanted, size_t size) {
    uint8_t worst = 0;
    for (size_t i = 0; i < size; i++) {
        uint8_t excess = (uint8_t)(got[i] - wanted[i] + 1);
        worst = excess > worst ? excess : worst;
    }
    return worst <= 2;
}

static bool words_are_close(const uint8_t *got, const uint8_t *wanted, size_t size) {
    uint16_t wrong = 0;
    for (size_t i = 0; i < size / 2; i++) {
        uint16_t excess = (uint16_t)(word_at(got + 2 * i) - word_at(wanted + 2 * i) + 64);
        /* Only 0, 64 and 128 leave nothing. */
        wrong |= (uint16_t)((excess & 0xff3f) | (excess & excess >> 1 & 64));
    }
    return wrong == 0;
}

bool samples_agree(const sample_layout *layout, const uint8_t *got, const uint8_t *wanted,
                   size_t size) {
    if (!is_yuv(layout))
        return memcmp(got, wanted, size) == 0;
    return layout->sample_bytes == 1 ? bytes_are_close(got, wanted, size)
                                     : words_are_close(got, wanted, size);
}

/* One channel along one row of pixels. */
typedef struct channel_row {
    const uint8_t *first;
    size_t bytes;
    int step;
} channel_row;

static channel_row find_channel(const sample_layout *layout, const gltap_frame *frame, int row,
                                char name) {
    int index = 0;
    while (!strchr(layout->planes[index].channels, name))
        index++;
    const sample_plane *plane = &layout->planes[index];
    const size_t offset =
        (size_t)(row / plane->step) * frame->planes[index].stride +
        (size_t)(strchr(plane->channels, name) - plane->channels) * layout->sample_bytes;
    return (channel_row){frame->planes[index].data + offset, plane->column_bytes, plane->step};
}

static void yuv_to_rgb(double codes[3]) {
    const double luma = (codes[0] - 16) / 219;
    const double blue = luma + (codes[1] - 128) / 112 * (1 - blue_share);
    const double red = luma + (codes[2] - 128) / 112 * (1 - red_share);
    codes[0] = 255 * red;
    codes[1] = 255 * (luma - red_share * red - blue_share * blue) / (1 - red_share - blue_share);
    codes[2] = 255 * blue;
}

void samples_decode_row(const sample_layout *layout, const gltap_frame *frame, int row,
                        uint8_t *rgb) {
    const double scale = layout->floating ? 255 : layout->sample_bytes == 2 ? 0.25 : 1;
    channel_row channels[3];
    for (int i = 0; i < 3; i++)
        channels[i] = find_channel(layout, frame, row, (is_yuv(layout) ? "YUV" : "RGB")[i]);
    for (int x = 0; x < frame->width; x++) {
        double codes[3];
        for (int i = 0; i < 3; i++) {
            size_t offset = (size_t)(x / channels[i].step) * channels[i].bytes;
            codes[i] = scale * samples_value(layout, channels[i].first + offset);
        }
        if (is_yuv(layout))
            yuv_to_rgb(codes);
        for (int i = 0; i < 3; i++)
            *rgb++ = (uint8_t)(codes[i] > 255 ? 255 : codes[i] > 0 ? codes[i] + 0.5 : 0);
    }
}
